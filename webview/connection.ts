import type { Answer, Queries, Query } from "../src/data/query.ts";
import type { EditorFunctions, Envelope, PanelFunctions, RunView } from "../src/editor/protocol.ts";
import type { Results } from "../src/plan/engine.ts";
import type { ResourceId } from "../src/plan/plan.ts";
import { connect, type Peer } from "../src/rpc.ts";
import { channelOver } from "./channel.ts";

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };

/** The page's links: to the editor, and to the worker that holds the GPU. */
export interface Connection {
  editor: Peer<EditorFunctions>;
  query<Kind extends keyof Queries>(
    run: RunView,
    resource: ResourceId,
    query: Query<Kind> & { kind: Kind },
  ): Promise<Answer<Kind>>;
}

export async function open(functions: PanelFunctions): Promise<Connection> {
  const vscode = acquireVsCodeApi();
  const toEditor = (envelope: Envelope): void => vscode.postMessage(envelope);
  const script = await (await fetch(document.body.dataset.worker!)).text();
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  const toWorker = (envelope: Envelope): void => worker.postMessage(envelope);

  const [lab, engine] = [channelOver(window, toEditor, "engine"), channelOver(worker, toWorker, "engine")];
  lab.listen((message) => engine.post(message));
  engine.listen((message) => lab.post(message));
  const editor = connect<EditorFunctions>(channelOver(window, toEditor, "panel"), functions);
  const own = connect<Pick<Results, "query">>(channelOver(worker, toWorker, "panel"), {});
  toEditor({ link: "ready" });
  return {
    editor,
    query: (run, resource, query) =>
      (run.engine === "webview" ? own : editor).query(run.job!, resource, query as Query),
  };
}
