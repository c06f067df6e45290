import * as vscode from "vscode";
import type { Case } from "../plan/cases.ts";
import type { Span } from "../source/span.ts";
import type { Documents } from "./documents.ts";
import type { Runner, RunRequest } from "./runner.ts";

/** "Run" above each compute entry point and each `case` line. */
export class Lenses implements vscode.CodeLensProvider {
  private readonly emitter = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.emitter.event;
  private shown = "";

  constructor(
    private readonly documents: Documents,
    private readonly runner: Runner,
  ) {
    runner.onDidChange((document) => {
      const state = `${document.uri.toString()} ${runner.of(document)?.result.selected.name} ${this.extraFor(document)?.title}`;
      if (state !== this.shown) this.emitter.fire();
      this.shown = state;
    });
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const shader = this.documents.lastGood(document);
    const { module, cases } = shader;
    const latest = this.runner.of(document)?.result.selected.name;
    const lenses = (
      span: Span,
      fallback: Span,
      selected: Case,
      request: RunRequest,
      more: vscode.Command[] = [],
    ): vscode.CodeLens[] => {
      const range =
        this.documents.rangeNow(document, shader, span) ?? this.documents.rangeNow(document, shader, fallback);
      const run = {
        title: "Run",
        tooltip: `Run ${selected.name} on sample data, or on the inputs that //@ lines give`,
        command: "wgslLab.run",
        arguments: [document.uri, request],
      };
      const extra = selected.name === latest && this.extraFor(document);
      return range
        ? [run, ...(extra ? [extra] : []), ...more].map((command) => new vscode.CodeLens(range, command))
        : [];
    };
    const inspect = {
      title: "Inspect",
      tooltip: "Show the bindings and how they are accessed",
      command: "wgslLab.showInspector",
      arguments: [document.uri],
    };
    return [
      ...module.kernels.flatMap((kernel) => {
        const { start } = kernel.node;
        return lenses({ start, end: start + 1 }, kernel.span, cases.running(kernel)[0], { entry: kernel.name }, [
          inspect,
        ]);
      }),
      ...cases.all.flatMap((selected, index) => {
        // A case with no step of its own stands for one case an entry point.
        const first = selected.heading !== undefined && cases.all[index - 1]?.span !== selected.span;
        return first ? lenses(selected.span, selected.span, selected, { case: selected.name }) : [];
      }),
    ];
  }

  private extraFor(document: vscode.TextDocument): vscode.Command | undefined {
    const running = this.runner.of(document);
    // A quick run never reports progress, so its lens does not flicker.
    if (running?.phase === "running")
      return running.progress?.phase === "running"
        ? { title: "Cancel", command: "wgslLab.cancel", arguments: [document.uri] }
        : undefined;
    if (running?.result.status !== "failed" || !running.result.diagnostics.some(({ code }) => code === "endless-loop"))
      return undefined;
    return runLonger(document, running.result.selected.name);
  }
}

export function runLonger(document: vscode.TextDocument, name: string): vscode.Command {
  return { title: "Run longer", command: "wgslLab.run", arguments: [document.uri, { case: name, longer: true }] };
}
