import { commentEnd } from "./comments.ts";
import type { Span } from "./span.ts";

/** The text of one directive, after its `//@`. */
export interface DirectiveLine extends Span {
  text: string;
}

export const marker = "//@";

// Without a blank after the marker, `//@group(0) ...` is a commented-out attribute and `//@todo` a remark.
const directiveStart =
  /^(\s|(run|copy|expect|case|print|assert|define|include|tune)\s|[_\p{XID_Start}](\[[^\]]*\]|[\p{XID_Continue}.])*\s*=)/u;

export function findDirectiveLines(text: string): DirectiveLine[] {
  const lines: DirectiveLine[] = [];
  if (!text.includes(marker)) return lines;
  const opening = /\/[/*]/g;
  for (let comment; (comment = opening.exec(text));) {
    const start = comment.index + marker.length;
    const end = (opening.lastIndex = commentEnd(text, comment.index));
    if (!text.startsWith(marker, comment.index)) continue;
    const body = text.slice(start, end);
    if (directiveStart.test(body) && body.trim()) lines.push({ start, end, text: body });
  }
  return lines;
}
