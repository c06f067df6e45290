// The entry point of the thread that holds the CPU engine.
import { parentPort } from "node:worker_threads";
import { CpuEngine } from "../../cpu/engine.ts";
import { serve } from "../../plan/serve.ts";

const port = parentPort!;
serve(
  { post: (message) => port.postMessage(message), listen: (receive) => port.on("message", receive) },
  (client) => new CpuEngine(client),
);
