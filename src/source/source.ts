import { type DirectiveLine, findDirectiveLines } from "./directive-lines.ts";
import { indexAt, type Location, type Position, type Span } from "./span.ts";

export const maxSourceSize = 8 * 2 ** 20;

/** The name under which directives given outside the file are reported. */
const addedFile = "--directive";

/** Plain WGSL and its `//@` lines, with the way back to positions in the user's file. */
export class Source {
  readonly text: string;
  readonly directives: DirectiveLine[];
  /** Directives that end each selected case. Their spans lie past the end of `text`, a line each. */
  readonly added: DirectiveLine[] = [];
  private lineStarts?: number[];

  constructor(
    readonly file: string,
    text: string,
    added: readonly string[] = [],
  ) {
    // Editors hide a byte order mark and Tint rejects it.
    this.text = text.replace(/^\uFEFF/, "");
    this.directives = findDirectiveLines(this.text);
    let start = this.text.length + 1;
    for (const directive of added) {
      const body = directive.replace(/^\s*\/\/@/, "");
      this.added.push({ start, end: start + body.length, text: body });
      start += body.length + 1;
    }
  }

  locate(span: Span): Location {
    const outside = span.start > this.text.length;
    const starts = outside ? this.added.map((line) => line.start) : this.lines();
    const position = (offset: number): Position => {
      const index = indexAt(starts, offset);
      return { line: index + 1, column: offset - starts[index] + 1 };
    };
    return { file: outside ? addedFile : this.file, start: position(span.start), end: position(span.end) };
  }

  /** Where a span of an older version stands in this one: on the nearest line that still has the same text up to it. */
  follow(older: Source, span: Span): Span | undefined {
    if (older.text === this.text) return span;
    const lineStart = span.start - (older.locate(span).start.column - 1);
    const line = older.lineAt(span);
    const growth = this.text.length - older.text.length;
    for (const text of [line, older.text.slice(lineStart, span.end)]) {
      const near = [lineStart, lineStart + growth].find((at) => at >= 0 && this.text.startsWith(text, at));
      const found = near ?? this.text.indexOf(text, Math.max(0, lineStart - Math.abs(growth)));
      if (found >= 0) return { start: found + span.start - lineStart, end: found + span.end - lineStart };
    }
  }

  /** The whole line that a span starts on. */
  lineAt(span: Span): string {
    if (span.start > this.text.length) return this.added[this.locate(span).start.line - 1].text;
    const starts = this.lines();
    const index = indexAt(starts, span.start);
    return this.text.slice(starts[index], starts[index + 1]).trimEnd();
  }

  private lines(): number[] {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    return this.lineStarts;
  }
}
