import type MagicString from "magic-string";
import type { Span } from "../source/span.ts";
import type { Module } from "../wgsl/module.ts";
import type { FunctionNode } from "../wgsl/syntax.ts";
import type { Program } from "./program.ts";
import type { Work } from "./work.ts";

/**
 * Makes each metered loop of a function pay for a pass before it starts one, and leave when it cannot.
 * The numbers of the loops go on from `headers`, to which they are added.
 */
export function meterLoops(
  code: MagicString,
  module: Module,
  node: FunctionNode,
  work: Work,
  lab: string,
  headers: Span[],
): void {
  for (const [loop, cost] of work.loops) {
    const header = module.text.slice(loop.start, loop.body.start).trimEnd();
    const id = headers.push({ start: loop.start, end: loop.start + header.length });
    // A counter that only its own loop changes is exactly as uniform as that loop, so barriers stay valid.
    const fuel = work.ownCounters ? `${lab}fuel${id}` : `${lab}fuel`;
    if (work.ownCounters) code.appendLeft(module.openingBrace(node.body) + 1, ` var ${fuel} = ${lab}control.fuel;`);
    code.appendRight(loop.start, `let ${lab}from${id} = ${fuel}; `);
    const leave = `${lab}trip(${id}u, ${lab}from${id} - ${fuel}); break;`;
    code.appendLeft(module.openingBrace(loop.body) + 1, ` if ${fuel} < ${cost}u { ${leave} } ${fuel} -= ${cost}u;`);
  }
  // A loop that only `return` used to leave can now fall through.
  if (work.loops.size > 0 && node.returnType && node.body.body.at(-1)?.kind !== "return") {
    code.appendRight(node.body.end - 1, ` return ${module.textOf(node.returnType)}(); `);
  }
}

export function meterDeclarations({ binding, type }: Program["report"], lab: string): string {
  const variable =
    type === "storage"
      ? `<storage, read_write> ${lab}report: array<u32>`
      : ` ${lab}report: texture_storage_2d<r32uint, write>`;
  const report = (word: number): string => {
    const index = `2u * ${lab}control.step + ${word}u`;
    return type === "storage"
      ? `${lab}report[${index}] = id;`
      : `textureStore(${lab}report, vec2u(${index}, 0u), vec4u(id));`;
  };
  // Of nested loops, the one to blame is the innermost that spent most of the fuel without ending once.
  return `
@group(0) @binding(${binding}) var${variable};
var<private> ${lab}fuel: u32;
var<private> ${lab}blamed: bool;
fn ${lab}trip(id: u32, spent: u32) {
  ${report(0)}
  if spent >= ${lab}control.fuel / 2u && !${lab}blamed { ${lab}blamed = true; ${report(1)} }
}
`;
}
