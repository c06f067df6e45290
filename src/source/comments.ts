/** What ends a line comment in WGSL: more than what ends a line in an editor. */
const lineBreak = /[\n\v\f\r\u0085\u2028\u2029]/g;
const blockDelimiter = /\/\*|\*\//g;

/** The offset just past the comment that opens at `start`; an unclosed one runs to the end. */
export function commentEnd(text: string, start: number): number {
  if (text[start + 1] === "/") {
    lineBreak.lastIndex = start;
    return lineBreak.exec(text)?.index ?? text.length;
  }
  blockDelimiter.lastIndex = start + 2;
  for (let depth = 1; depth > 0;) {
    const delimiter = blockDelimiter.exec(text);
    if (!delimiter) return text.length;
    depth += delimiter[0] === "/*" ? 1 : -1;
  }
  return blockDelimiter.lastIndex;
}
