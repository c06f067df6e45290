import { commentEnd } from "../source/comments.ts";

const nameEnd = /[\p{XID_Continue}\udc00-\udfff]/u;
const numberEnd = /(?<![\p{XID_Continue}])\d[\w.]*$/u;

/**
 * Decides whether the `<` just before `from` opens a template list, and returns the offset past its `>`.
 * WGSL specification, "Template list discovery", for one candidate.
 */
export function templateEnd(text: string, from: number): number | undefined {
  /** The bracket depth of each unclosed candidate; the first is the one in question. */
  const pending = [0];
  let depth = 0;
  let previous = from - 1;
  for (let at = from; at < text.length; at++) {
    const character = text[at];
    const next = text[at + 1];
    if (character <= " ") continue;
    if (character === "/" && (next === "/" || next === "*")) {
      at = commentEnd(text, at) - 1;
      continue;
    }
    switch (character) {
      case "<":
        if (next === "<" || next === "=") at++;
        else if (endsName(text, previous)) pending.push(depth);
        break;
      case ">":
        if (pending.at(-1) === depth) pending.pop();
        else if (next === "=") at++;
        if (pending.length === 0) return at + 1;
        break;
      case "(":
      case "[":
        depth++;
        break;
      case "&":
      case "|":
        if (next === character) while (pending.at(-1) === depth) pending.pop();
        break;
      case ")":
      case "]":
        while (pending.at(-1) === depth) pending.pop();
        depth--;
        break;
      case "!":
      case "=":
        if (next === "=") at++;
        else if (character === "=") return undefined;
        break;
      case ":":
        // `::` separates the parts of a WESL path.
        if (next !== ":") return undefined;
        at++;
        break;
      case ";":
      case "{":
        return undefined;
    }
    if (pending.length === 0) return undefined;
    previous = at;
  }
}

function endsName(text: string, last: number): boolean {
  return nameEnd.test(text[last]) && !numberEnd.test(text.slice(Math.max(0, last - 40), last + 1));
}
