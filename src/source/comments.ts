/** What ends a line in WGSL: more than what ends one in an editor. */
export const lineBreak = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/;
const nextLineBreak = new RegExp(lineBreak, "g");
const blockDelimiter = /\/\*|\*\//g;

/** The offset just past the comment that opens at `start`; an unclosed one runs to the end. */
export function commentEnd(text: string, start: number): number {
  if (text[start + 1] === "/") {
    nextLineBreak.lastIndex = start;
    return nextLineBreak.exec(text)?.index ?? text.length;
  }
  blockDelimiter.lastIndex = start + 2;
  for (let depth = 1; depth > 0;) {
    const delimiter = blockDelimiter.exec(text);
    if (!delimiter) return text.length;
    depth += delimiter[0] === "/*" ? 1 : -1;
  }
  return blockDelimiter.lastIndex;
}
