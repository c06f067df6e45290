import type { Node } from "./syntax.ts";
import { forEachChild } from "./walk.ts";

type Binary = Extract<Node, { kind: "binary-expression" }>;

/** Loosest first. Bitwise operators cannot meet any other without parentheses. */
const levels = ["|| &&", "== != < <= > >=", "<< >>", "+ -", "* / %"];
const precedence = new Map(levels.flatMap((level, rank) => level.split(" ").map((operator) => [operator, rank])));

/** wesl ends a right operand too soon where three levels meet: it reads `i < a * b + c` as `(i < a * b) + c`. */
export function mendPrecedence(roots: readonly Node[]): void {
  const binaries: Binary[] = [];
  const pending = [...roots];
  const visit = (child: Node): void => void (child.kind !== "ref" && child.kind !== "literal" && pending.push(child));
  for (let node; (node = pending.pop());) {
    if (node.kind === "binary-expression" && node.left.kind === "binary-expression") binaries.push(node);
    forEachChild(node, visit);
  }
  binaries.reverse().forEach(rotate);
}

function rotate(node: Binary): void {
  const { left } = node;
  if (left.kind !== "binary-expression") return;
  if (!(precedence.get(left.operator.value)! < precedence.get(node.operator.value)!)) return;
  const right = { ...node, left: left.right, start: left.right.start };
  rotate(right);
  Object.assign(node, { operator: left.operator, left: left.left, right });
}
