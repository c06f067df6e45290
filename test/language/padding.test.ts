import assert from "node:assert/strict";
import { analyze } from "../../src/wgsl/module.ts";
import { paddingOf, totalPadding } from "../../src/wgsl/padding.ts";

/** The snippet declares `T`. Each gap is given as `kind offset+size`. */
function check(snippet: string, total: number, ...gaps: string[]): void {
  const type = analyze(`${snippet} var<storage> v: T;`).variable("v")!.layout!;
  assert.deepEqual(
    paddingOf(type).map(({ kind, offset, size }) => `${kind} ${offset}+${size}`),
    gaps,
  );
  assert.equal(totalPadding(type), total);
}

describe("padding", () => {
  it("lies between members and at the end", () =>
    check("struct T { a: f32, b: vec3f }", 16, "member 4+12", "end 28+4"));
  it("includes what @size adds", () => check("struct T { @size(12) a: f32 }", 8, "end 4+8"));
  it("follows every column", () => check("alias T = mat2x3f;", 8, "stride 12+4"));
  it("adds up through arrays", () => check("struct T { a: array<mat2x3f, 3> }", 24));
  it("does not follow a runtime-sized array", () => check("struct T { a: vec4f, b: array<f32> }", 0));
});
