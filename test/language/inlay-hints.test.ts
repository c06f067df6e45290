import assert from "node:assert/strict";
import { inlayHints } from "../../src/language/inlay-hints.ts";
import { analyze } from "../../src/wgsl/module.ts";
import { edited } from "./marker.ts";

/** `«label»` stands where a hint is expected. */
function check(snippet: string, end = Infinity): void {
  const text = snippet.replace(/«.*?»/g, "");
  const hints = inlayHints(analyze(text), { start: 0, end });
  const marks = hints.map(({ offset, label }) => ({ span: { start: offset, end: offset }, text: `«${label}»` }));
  assert.equal(edited(text, marks), snippet);
}

describe("inlay hints", () => {
  it("show layout and access", () =>
    check(`struct P {
        a: f32,«offset 0, size 4, padding 12»
        b: vec3f«offset 16, size 12, padding 4»
      }«size 32, align 16»
      @group(0) @binding(0) var<storage, read_write> x: array<P>;«written»«stride 32»
      @group(0) @binding(1) var<storage> y: array<f32>;«read»
      @group(0) @binding(2) var<storage> z: array<f32>;«unused»
      @group(0) @binding(3) var<uniform> u: f32;
      @compute @workgroup_size(1) fn main() { x[0].a = y[0] * u; }`));

  it("show a tail's stride", () =>
    check(`struct L {
        n: u32,«offset 0, size 4, padding 12» // how many
        v: array<vec3f>«offset 16, stride 16»
      };«min size 32, align 16»
      @group(0) @binding(0) var<storage> l: L;`));

  it("cover workgroup memory, and keep out of a one-line struct", () =>
    check("struct S { a: u32 }«size 4, align 4» var<workgroup> w: array<S, 2>;"));
  it("leave other structs alone", () => check("struct S { a: u32 } var<private> p: S;"));
  it("call nothing unused in broken code", () =>
    check("@group(0) @binding(0) var<storage> x: f32; @compute @workgroup_size(1) fn main() { _ = x + ; }"));
  it("keep to the range asked for", () =>
    check("struct S { a: u32,«offset 0, size 4»\n b: u32\n } var<workgroup> w: S;", 20));
});
