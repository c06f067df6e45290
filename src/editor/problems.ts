import * as vscode from "vscode";
import { type Diagnostic, merge } from "../diagnostics/diagnostic.ts";
import { internalError } from "../diagnostics/running.ts";
import { messageOf } from "../diagnostics/wording.ts";
import type { Lab } from "../lab/lab.ts";
import type { Result } from "../lab/result.ts";
import type { Shader } from "../lab/shader.ts";
import { type Documents, isShader, toRange } from "./documents.ts";

/** Long enough to join the edits of one keystroke, such as an auto-closed bracket. */
const debounce = 10;

/** All that is known to be wrong with one version of a document. */
interface Findings {
  shader: Shader;
  checked: Diagnostic[];
  /** By the name of the case. */
  ran: Map<string, Diagnostic[]>;
}

/** Checks shaders as they are typed, and shows that and what runs have found as diagnostics. */
export class Problems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection("wgsl-lab");
  private readonly findings = new WeakMap<vscode.TextDocument, Findings>();
  /** The documents that are being checked, and whether each must be checked again. */
  private readonly checking = new Map<vscode.TextDocument, boolean>();
  private readonly checkedEmitter = new vscode.EventEmitter<vscode.TextDocument>();
  readonly onDidCheck = this.checkedEmitter.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly lab: Lab,
    private readonly documents: Documents,
  ) {
    const { workspace } = vscode;
    const checkAll = (): void => workspace.textDocuments.forEach((document) => void this.check(document));
    this.subscriptions = [
      this.collection,
      workspace.onDidOpenTextDocument((document) => this.check(document)),
      workspace.onDidChangeTextDocument(
        ({ document, contentChanges }) => contentChanges.length > 0 && this.check(document),
      ),
      workspace.onDidCloseTextDocument(({ uri }) => this.collection.delete(uri)),
      workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("wgslLab") && checkAll()),
      workspace.onDidGrantWorkspaceTrust(checkAll),
      // A data file that it reads may have changed in the meantime.
      vscode.window.onDidChangeActiveTextEditor((editor) => editor && this.check(editor.document)),
    ];
    checkAll();
  }

  /** What is shown for the document's present text. */
  of(document: vscode.TextDocument): Diagnostic[] {
    const { checked, ran } = this.findingsOf(document);
    return merge(checked, ...ran.values());
  }

  /** The case whose run led to a diagnostic. */
  caseOf(document: vscode.TextDocument, diagnostic: Diagnostic): string | undefined {
    return [...this.findingsOf(document).ran].find(([, diagnostics]) => diagnostics.includes(diagnostic))?.[0];
  }

  /** A result for an older version of the text is dropped. */
  showResult(document: vscode.TextDocument, { shader, selected, diagnostics }: Result): void {
    const findings = this.findingsOf(document);
    if (findings.shader !== shader) return;
    findings.ran.set(selected.name, diagnostics);
    this.publish(document);
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  /** One check at a time for a document, and always one of its last version. */
  private async check(document: vscode.TextDocument): Promise<void> {
    if (!isShader(document)) return;
    const busy = this.checking.has(document);
    this.checking.set(document, true);
    if (busy) return;
    while (this.checking.get(document)) {
      await new Promise((resolve) => setTimeout(resolve, debounce));
      this.checking.set(document, false);
      const findings = this.findingsOf(document);
      const { version } = document;
      findings.checked = await this.lab
        .check(findings.shader)
        .catch((thrown: unknown) => [internalError(messageOf(thrown))]);
      if (document.version !== version) continue;
      this.publish(document);
      this.checkedEmitter.fire(document);
    }
    this.checking.delete(document);
  }

  private findingsOf(document: vscode.TextDocument): Findings {
    const shader = this.documents.current(document);
    if (this.findings.get(document)?.shader !== shader)
      this.findings.set(document, { shader, checked: [], ran: new Map() });
    return this.findings.get(document)!;
  }

  private publish(document: vscode.TextDocument): void {
    if (!document.isClosed && isShader(document))
      this.collection.set(
        document.uri,
        this.of(document).map((diagnostic) => toDiagnostic(document, diagnostic)),
      );
  }
}

const severities = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
};

export function toDiagnostic(
  document: vscode.TextDocument,
  { span, message, severity, code, related }: Diagnostic,
): vscode.Diagnostic {
  return Object.assign(new vscode.Diagnostic(toRange(document, span), message, severities[severity]), {
    source: "wgsl-lab",
    code,
    tags: code === "unused-binding" ? [vscode.DiagnosticTag.Unnecessary] : undefined,
    relatedInformation: related.map(
      (note) =>
        new vscode.DiagnosticRelatedInformation(
          new vscode.Location(document.uri, toRange(document, note.span)),
          note.message,
        ),
    ),
  });
}
