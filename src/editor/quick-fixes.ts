import * as vscode from "vscode";
import type { Fix } from "../diagnostics/diagnostic.ts";
import { boundsGuards } from "../language/bounds-guards.ts";
import { type Documents, toEdit, toSpan } from "./documents.ts";
import { runLonger } from "./lenses.ts";
import { type Problems, toDiagnostic } from "./problems.ts";

export function quickFixes(documents: Documents, problems: Problems): vscode.CodeActionProvider {
  return {
    provideCodeActions(document, range) {
      const span = toSpan(document, range);
      const actions = new Map<string, vscode.CodeAction>();
      const offer = (title: string, parts: Partial<vscode.CodeAction>): void => {
        const plain = title.replaceAll("`", "");
        if (!actions.has(plain))
          actions.set(plain, Object.assign(new vscode.CodeAction(plain, vscode.CodeActionKind.QuickFix), parts));
      };
      const edit = ({ edits }: Fix): vscode.WorkspaceEdit => toEdit(document, edits);

      for (const diagnostic of problems.of(document)) {
        if (diagnostic.span.start > span.end || diagnostic.span.end < span.start) continue;
        const diagnostics = [toDiagnostic(document, diagnostic)];
        for (const fix of diagnostic.fixes)
          offer(fix.title, { diagnostics, edit: edit(fix), isPreferred: diagnostic.fixes.length === 1 });
        const slow = diagnostic.code === "endless-loop" && problems.caseOf(document, diagnostic);
        if (slow) offer("Run longer", { diagnostics, command: runLonger(document, slow) });
      }
      for (const fix of boundsGuards(documents.current(document).module, span)) offer(fix.title, { edit: edit(fix) });
      return [...actions.values()];
    },
  };
}
