import * as vscode from "vscode";
import { connect, type Peer } from "../rpc.ts";
import { type Documents, isShader } from "./documents.ts";
import type { Panel } from "./panel.ts";
import type { Problems } from "./problems.ts";
import type { EditorFunctions, PanelFunctions, Place } from "./protocol.ts";
import type { Runner } from "./runner.ts";
import { runView, shaderView } from "./view.ts";

/** Keeps the panel showing the active shader, and does what the user asks for there. */
export class Inspector implements vscode.Disposable {
  /** The shader that was active last. */
  document?: vscode.TextDocument;
  private page?: Peer<PanelFunctions>;
  private scheduled = false;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly panel: Panel,
    private readonly documents: Documents,
    private readonly runner: Runner,
    problems: Problems,
  ) {
    const follow = (editor?: vscode.TextEditor): void => {
      if (editor && isShader(editor.document)) this.follow(editor.document);
    };
    const refreshIfShown = (document: vscode.TextDocument): void => void (document === this.document && this.refresh());
    this.subscriptions = [
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.refresh()),
      vscode.workspace.onDidCloseTextDocument(refreshIfShown),
      runner.onDidChange(refreshIfShown),
      problems.onDidCheck(refreshIfShown),
      panel.onDidLoad((channel) => {
        // Results that lay on an earlier page's device are gone.
        if (this.page) runner.forget();
        this.page = connect<PanelFunctions>(channel, this.functions(), ["show"]);
        this.refresh();
      }),
      panel.onDidClose(() => {
        this.page = undefined;
        runner.forget();
      }),
    ];
    follow(
      vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors.find(({ document }) => isShader(document)),
    );
  }

  follow(document: vscode.TextDocument): void {
    this.document = document;
    this.refresh();
  }

  show(document: vscode.TextDocument): void {
    this.panel.reveal();
    this.follow(document);
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  /** Changes that come together are sent as one. */
  private refresh(): void {
    if (this.scheduled || !this.page) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      if (this.document?.isClosed) this.document = undefined;
      const { document, documents } = this;
      const running = document && this.runner.of(document);
      void this.page?.show({
        trusted: vscode.workspace.isTrusted,
        shader: document && shaderView(document.uri, documents.lastGood(document), !documents.current(document).parsed),
        run: running && runView(running, documents.current(document)),
      });
    });
  }

  private functions(): EditorFunctions {
    const command = (name: string, argument?: unknown): void =>
      void vscode.commands.executeCommand(`wgslLab.${name}`, this.document?.uri, argument);
    const result = () => this.document && this.runner.of(this.document)?.result;
    return {
      run: (name, options) => command("run", { ...options, case: name }),
      cancel: () => command("cancel"),
      reveal: (place) => void this.reveal(place),
      pinInputs: () => command("pinInputs", { case: result()?.selected.name }),
      saveExpectation: (resource) => command("saveExpectation", resource),
      query: (job, resource, query) => {
        const data = result()?.data;
        if (data?.job !== job) throw new Error("These results are gone. Run again.");
        return data.query(resource, query);
      },
    };
  }

  private async reveal(place: Place): Promise<void> {
    const { document, documents } = this;
    if (!document) return;
    const shader = (place.ofRun && this.runner.of(document)?.result.shader) || documents.lastGood(document);
    const selection =
      documents.rangeNow(document, shader, place) ?? new vscode.Range(place.line - 1, 0, place.line - 1, 0);
    const viewColumn =
      vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.viewColumn ??
      vscode.ViewColumn.One;
    await vscode.window.showTextDocument(document, { viewColumn, selection });
  }
}
