import assert from "node:assert/strict";
import { parse } from "../../src/wgsl/parser.ts";

const grouped = (node, text) =>
  node.kind === "binary-expression"
    ? `(${grouped(node.left, text)} ${node.operator.value} ${grouped(node.right, text)})`
    : text.slice(node.start, node.end);

describe("operator precedence", () => {
  for (const expected of [
    "(i < ((a * b) + c))",
    "(i == (((a * b) + c) - (d / e)))",
    "((a < b) && ((c + d) < e))",
    "((a || (((b * c) + d) >= ((e * f) - g))) || h)",
    "(a && ((b << c) != d))",
    "(((a - (b * c)) - d) < e)",
  ]) {
    it(expected, () => {
      const text = `const x = ${expected.replace(/[()]/g, "")};`;
      assert.equal(grouped(parse(text).nodes[0].init, text), expected);
    });
  }
});
