// Holds the WebGPU context. In a worker, making inputs and summaries never holds up the page.
import type { Envelope } from "../src/editor/protocol.ts";
import { GpuEngine } from "../src/gpu/engine.ts";
import { serve } from "../src/plan/serve.ts";
import { connect } from "../src/rpc.ts";
import { channelOver } from "./channel.ts";

const post = (envelope: Envelope): void => self.postMessage(envelope);

serve(channelOver(self, post, "engine"), (client) => {
  const engine = new GpuEngine(navigator.gpu, client);
  // The page reads this engine's results directly, and not by way of the extension host.
  connect(channelOver(self, post, "panel"), { query: engine.query.bind(engine) });
  return engine;
});
