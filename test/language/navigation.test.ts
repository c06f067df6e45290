import assert from "node:assert/strict";
import { definition } from "../../src/language/definition.ts";
import { outline, type OutlineSymbol } from "../../src/language/outline.ts";
import { references } from "../../src/language/references.ts";
import { analyze } from "../../src/wgsl/module.ts";
import { atCursor, edited } from "./marker.ts";

describe("definition", () => {
  /** `«name»` is the range expected, if there is one. */
  function check(snippet: string): void {
    const { module, offset } = atCursor(snippet.replace(/[«»]/g, ""));
    const span = definition(module, offset);
    const marked = edited(module.text, span ? [{ span, text: `«${module.textOf(span)}»` }] : []);
    assert.equal(marked, snippet.replace("$", ""));
  }

  it("finds a later declaration", () => check("fn f() { $g(); } fn «g»() {}"));
  it("works just after a name", () => check("const «n» = 1; const m = n$+1;"));
  it("skips a name that is being declared", () => check("const «dt» = 1; fn f() { let dt = $dt; }"));
  it("prefers the inner name", () => check("const a = 1; fn f(«a»: i32) { _ = $a; }"));
  it("looks into templates", () => check("struct «S» { a: f32 } var<private> v: array<$S, 2>;"));
  it("looks into attributes", () => check("override «n» = 1; @compute @workgroup_size($n) fn f() {}"));
  it("finds a member through a pointer", () =>
    check("struct T { a: f32 } struct S { «a»: f32 } fn f(p: ptr<function, S>) { p.$a = 1; }"));
  it("has none for a swizzle", () => check("fn f(v: vec2f) { _ = v.$x; }"));
  it("has none for a built-in", () => check("const a = $abs(1);"));
  it("has none in a comment", () => check("const a = 1; const b = a /* $a */;"));
});

describe("references", () => {
  /** `«d:name»`, `«r:name»`, `«w:name»` and `«t:name»` are the ranges and kinds expected. */
  function check(snippet: string): void {
    const { module, offset } = atCursor(snippet.replace(/«.:|»/g, ""));
    const marks = references(module, offset).map(({ span, kind }) => ({
      span,
      text: `«${kind[0]}:${module.textOf(span)}»`,
    }));
    assert.equal(edited(module.text, marks), snippet.replace("$", ""));
  }

  it("tells a local's reads from its writes", () =>
    check("fn f() { var «d:$a» = 1; «w:a» = «r:a»; «w:a»++; «w:a» += 2; { let a = «r:a»; _ = a; } }"));
  it("reads the index of a write", () => check("fn f(«d:$i»: u32) { var a: array<u32, 2>; a[«r:i»] = «r:i»; }"));
  it("takes a measure for neither", () =>
    check("var<storage> «d:$x»: array<u32>; fn f() { _ = «r:x»[arrayLength(&«t:x»)]; }"));
  it("knows atomics", () =>
    check(`var<workgroup> «d:n»: atomic<u32>;
      fn f() { atomicStore(&«w:$n», atomicLoad(&«r:n»)); atomicAdd(&«w:n», 1u); }`));
  it("knows textures", () =>
    check(`var «d:$t»: texture_storage_2d<r32uint, read_write>;
      fn f() { textureStore(«w:t», textureDimensions(«t:t»), textureLoad(«r:t», vec2u())); }`));
  it("follows a pointer into callees", () =>
    check(`fn f() { var «d:$a» = 1; outer(&«w:a», &«r:a»); }
      fn outer(p: ptr<function, i32>, q: ptr<function, i32>) { inner(q, p); }
      fn inner(p: ptr<function, i32>, q: ptr<function, i32>) { *q = *p; }`));
  it("follows a pointer through let", () =>
    check("fn f() { var «d:$a» = 1; let p = &«w:a»; let q = p; let r = &«r:a»; *q = *r; }"));
  it("keeps the members of two structs apart", () =>
    check(`struct S { «d:$v»: vec2f } struct T { v: f32, s: S }
      fn f() { var t: T; t.s.«w:v».x = t.v + S().«r:v».y; }`));
  it("finds types", () => check("struct «d:S» { a: f32 } alias A = array<«t:$S», 2>; const s = «t:S»(1);"));
  it("looks into const_assert", () => check("const «d:$n» = 1; const_assert «r:n» > 0;"));
  it("ends on recursion", () => check("fn f(«d:$p»: ptr<function, i32>) { f(«t:p»); }"));
});

describe("outline", () => {
  it("lists declarations and members", () => {
    const module = analyze(`enable f16;
      struct S { @size(8) a: f32 }
      alias A = array<S>;
      @group(0) @binding(1) var<storage> x: A;
      var<workgroup> w: u32;
      override n: u32 = 4;
      const c = 1 + 2;
      fn twice(v: f32) -> f32 { let local = 2.0; return v * local; }
      @compute @workgroup_size(n) fn main() {}`);
    const flat = (symbol: OutlineSymbol): string[] => [
      `${symbol.kind} ${module.textOf(symbol.nameSpan)}: ${symbol.detail}`,
      ...symbol.children.flatMap(flat),
    ];
    const symbols = outline(module);
    assert.deepEqual(symbols.flatMap(flat), [
      "struct S: ",
      "member a: f32",
      "alias A: array<S>",
      "binding x: @group(0) @binding(1) A",
      "variable w: workgroup u32",
      "override n: u32 = 4",
      "const c: = 1 + 2",
      "function twice: (v: f32) -> f32",
      "entry-point main: @compute",
    ]);
    assert.equal(module.textOf(symbols[0].children[0].span), "@size(8) a: f32");
    assert.equal(module.textOf(symbols[2].span), "@group(0) @binding(1) var<storage> x: A;");
  });
});
