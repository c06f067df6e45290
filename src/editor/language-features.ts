// VS Code's providers over src/language.
import * as vscode from "vscode";
import { definition } from "../language/definition.ts";
import { completeDirective, hoverDirective } from "../language/directives.ts";
import { hover } from "../language/hover.ts";
import { inlayHints } from "../language/inlay-hints.ts";
import { outline, type OutlineSymbol } from "../language/outline.ts";
import { references } from "../language/references.ts";
import { type Documents, selector, toRange, toSpan } from "./documents.ts";
import { setting } from "./settings.ts";

const { SymbolKind, CompletionItemKind, DocumentHighlightKind } = vscode;

const symbolKinds: Record<OutlineSymbol["kind"], vscode.SymbolKind> = {
  "entry-point": SymbolKind.Event,
  function: SymbolKind.Function,
  binding: SymbolKind.Interface,
  variable: SymbolKind.Variable,
  override: SymbolKind.Constant,
  const: SymbolKind.Constant,
  struct: SymbolKind.Struct,
  member: SymbolKind.Field,
  alias: SymbolKind.TypeParameter,
};

const completionKinds = {
  keyword: CompletionItemKind.Keyword,
  generator: CompletionItemKind.Function,
  variable: CompletionItemKind.Variable,
  entry: CompletionItemKind.Event,
  field: CompletionItemKind.Field,
  constant: CompletionItemKind.Constant,
};

const highlightKinds = {
  declaration: DocumentHighlightKind.Text,
  text: DocumentHighlightKind.Text,
  read: DocumentHighlightKind.Read,
  write: DocumentHighlightKind.Write,
};

export function registerLanguageFeatures(documents: Documents): vscode.Disposable[] {
  const { languages } = vscode;
  const at = (document: vscode.TextDocument, position: vscode.Position) =>
    [documents.current(document).module, document.offsetAt(position)] as const;

  return [
    languages.registerHoverProvider(selector, {
      provideHover(document, position) {
        const [module, offset] = at(document, position);
        const line = documents
          .current(document)
          .source.directives.find(({ start, end }) => start <= offset && offset <= end);
        const found = line ? hoverDirective(module, line, offset) : hover(module, offset);
        return found && new vscode.Hover(new vscode.MarkdownString(found.markdown), toRange(document, found.span));
      },
    }),

    languages.registerCompletionItemProvider(
      selector,
      {
        provideCompletionItems(document, position) {
          const before = /^\s*\/\/@(\s.*)$/.exec(document.lineAt(position).text.slice(0, position.character))?.[1];
          if (before === undefined) return undefined;
          return completeDirective(documents.lastGood(document).module, before).map(
            ({ label, kind, detail, documentation, snippet }) =>
              Object.assign(new vscode.CompletionItem(label, completionKinds[kind]), {
                detail,
                documentation: documentation && new vscode.MarkdownString(documentation),
                insertText: snippet && new vscode.SnippetString(snippet),
              }),
          );
        },
      },
      // VS Code offers nothing by itself within a comment.
      ...[" ", ".", "("],
    ),

    languages.registerInlayHintsProvider(selector, {
      provideInlayHints(document, range) {
        return inlayHints(documents.current(document).module, toSpan(document, range))
          .filter(({ kind }) => setting(`inlayHints.${kind}`, true))
          .map(({ offset, label, tooltip }) =>
            Object.assign(new vscode.InlayHint(document.positionAt(offset), label), {
              paddingLeft: true,
              tooltip: tooltip && new vscode.MarkdownString(tooltip),
            }),
          );
      },
    }),

    languages.registerDocumentSymbolProvider(
      selector,
      {
        provideDocumentSymbols(document) {
          const symbol = ({ name, detail, kind, span, nameSpan, children }: OutlineSymbol): vscode.DocumentSymbol =>
            Object.assign(
              new vscode.DocumentSymbol(
                name,
                detail,
                symbolKinds[kind],
                toRange(document, span),
                toRange(document, nameSpan),
              ),
              { children: children.map(symbol) },
            );
          return outline(documents.current(document).module).map(symbol);
        },
      },
      { label: "WGSL Lab" },
    ),

    languages.registerDefinitionProvider(selector, {
      provideDefinition(document, position) {
        const span = definition(...at(document, position));
        return span && new vscode.Location(document.uri, toRange(document, span));
      },
    }),

    languages.registerReferenceProvider(selector, {
      provideReferences: (document, position, { includeDeclaration }) =>
        references(...at(document, position))
          .filter(({ kind }) => includeDeclaration || kind !== "declaration")
          .map(({ span }) => new vscode.Location(document.uri, toRange(document, span))),
    }),

    languages.registerDocumentHighlightProvider(selector, {
      provideDocumentHighlights: (document, position) =>
        references(...at(document, position)).map(
          ({ span, kind }) => new vscode.DocumentHighlight(toRange(document, span), highlightKinds[kind]),
        ),
    }),
  ];
}
