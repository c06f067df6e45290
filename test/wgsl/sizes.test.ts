import assert from "node:assert/strict";
import type { StructType } from "../../src/wgsl/data-type.ts";
import { analyze } from "../../src/wgsl/module.ts";
import { constantExpressions, declarations } from "./constant-expressions.ts";
import { useTint } from "./tint.ts";

const main = (body = "", size = "1") => `@compute @workgroup_size(${size}) fn main() { ${body} }`;

describe("sizes", () => {
  const tint = useTint();

  it("gives every const-expression the value that Tint gives it", async () => {
    for (const expression of constantExpressions) {
      const text = `${declarations} const result = u32(${expression});`;
      const module = analyze(text);
      const value = module.constants.valueOf(module.names.globals.get("result"));
      assert.ok(value?.kind === "scalar", expression);
      assert.equal(await tint.compileError(`${text} const_assert result == ${value.value};`), undefined, expression);
    }
  });

  it("lays out members whose size, alignment and count are expressions", () => {
    const { layout } = analyze(`const n = countOneBits(7u); alias A = array<vec3f, n - 1>;
      struct S { a: f32, @align(1 << 5) b: f32, @size(n * 4) c: f32, d: A, e: mat3x3f }
      var<private> s: S;`).variable("s");
    const offsets = (layout as StructType).fields.map(({ offset }) => offset);
    assert.deepEqual([offsets, layout.size, layout.align], [[0, 32, 36, 48, 80], 128, 32]);
  });

  describe("of a workgroup", () => {
    const text = `override side = 4u; override wide = side > 4; @id(7) override scale = 1.5; override n = u32(scale * 2) * side;
      var<workgroup> tile: array<vec3f, n>; var<workgroup> flag: u32; var<workgroup> unused: array<f32, 999>;
      ${main("tile[0].x = f32(flag);", "side, select(1u, 2u, wide), firstTrailingBit(side)")}`;
    const check = (overrides, size, memory) => {
      const [kernel] = analyze(text).kernels;
      const values = new Map<string, number>(Object.entries(overrides));
      assert.deepEqual(kernel.workgroupSize(values), size);
      assert.deepEqual(
        kernel.workgroupMemory(values).map((use) => use.size),
        memory,
      );
    };
    it("follow the overrides' defaults", () => check({}, [4, 1, 2], [192, 16]));
    it("follow given values", () => check({ side: 8, scale: 1 }, [8, 2, 3], [256, 16]));
    it("take a given value over a default that is an expression", () => check({ wide: 1, n: 1 }, [4, 2, 2], [16, 16]));
    it("are unknown where an override has no value", () => {
      const [kernel] = analyze(`override n: u32; ${main("", "2, n")}`).kernels;
      assert.deepEqual(kernel.workgroupSize(), [2, undefined, 1]);
    });
  });

  describe("of a binding, at the least", () => {
    const types = `enable f16; override at = 32u;
      struct Head { a: vec4f, rest: array<u32> } struct Tail { a: u32, rest: array<vec3f> }
      struct Inner { m: mat2x2f } struct Outer { @align(32) inner: Inner }
      fn far(p: ptr<storage, buffer>) { _ = *bufferView<vec4u>(p, 16); }`;
    for (const [type, body, size] of [
      ["vec3f", "", 12],
      ["array<vec3f>", "", 16],
      ["Head", "", 32],
      ["Tail", "", 32],
      ["array<Outer, 2>", "", 64],
      ["mat3x3h", "", 24],
      ["buffer<48>", "", 48],
      ["buffer", "_ = bufferLength(&b);", 4],
      ["buffer", "_ = *bufferView<u32>(&b, 0); _ = *bufferView<vec3f>(&b, 0);", 12],
      ["buffer", "_ = *bufferView<vec4u>(&b, 32);", 16],
      ["buffer", "_ = *bufferView<vec4u>(&b, at);", 16],
      ["buffer", "_ = bufferView<Head>(&b, 16).a;", 20],
      ["buffer", "_ = bufferView<Tail>(&b, 0).a;", 32],
      ["buffer", "_ = bufferArrayView<array<vec2u>>(&b, 16, 64)[0];", 8],
      ["buffer", "let p = &b; far(p);", 16],
    ] as const) {
      it(`${type} ${body}`, async () => {
        const text = `${types} @group(0) @binding(0) var<storage> b: ${type}; ${main(`_ = &b; ${body}`)}`;
        const [kernel] = analyze(text).kernels;
        assert.equal(kernel.minimumSize(kernel.bindings[0].variable), size);
        assert.deepEqual([await tint.binds(text, size - 4), await tint.binds(text, size)], [false, true]);
      });
    }
  });
});
