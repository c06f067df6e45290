import { type FunctionNode, isLoop, type Node } from "../wgsl/syntax.ts";
import { forEachChild } from "../wgsl/walk.ts";
import type { Rewrite } from "./rewrite.ts";

/** Spells out the zero that a `var` in a loop starts each pass with. Without it, Dawn on Vulkan keeps the last value. */
export function zeroLoopVariables({ code }: Rewrite, { body }: FunctionNode): void {
  const visit = (node: Node, repeated: boolean): void => {
    const type = repeated && node.kind === "var" && !node.init ? node.name.typeRef : undefined;
    if (type) code.appendRight(type.end, ` = ${code.slice(type.start, type.end)}()`);
    if (node.kind.endsWith("expression")) return;
    forEachChild(node, (child) => visit(child, repeated || (isLoop(node) && child === node.body)));
  };
  visit(body, false);
}
