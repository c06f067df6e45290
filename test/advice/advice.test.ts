import assert from "node:assert/strict";
import { isBindable } from "../../src/plan/requirements.ts";
import { analyze } from "../../src/wgsl/module.ts";
import { useTint } from "../wgsl/tint.ts";
import { bound, main, useCheck } from "./check.ts";

const texture = (format, mode) => bound(` t: texture_storage_2d<${format}, ${mode}>`) + main("_ = t;");

describe("portability", () => {
  const check = useCheck();
  const tint = useTint();
  const kernel = (builtin) => `@compute @workgroup_size(1) fn main(@builtin(${builtin}) i: u32) {}`;

  for (const [feature, text, place] of [
    ["shader-f16", "enable f16;", "f16"],
    ["subgroups", "enable subgroups;", "subgroups"],
    ["bgra8unorm-storage", texture("bgra8unorm", "write"), "t"],
    ["texture-formats-tier1", `requires texture_formats_tier1; ${texture("r8unorm", "write")}`, "t"],
  ]) {
    it(`names the feature ${feature}`, async () => {
      const [{ message }] = await check(text, `info portability: ${place}`);
      assert.ok(message.includes(`\`${feature}\``));
    });
  }

  for (const [extension, text, place] of [
    ["readonly_and_readwrite_storage_textures", texture("r32uint", "read"), "t"],
    ["readonly_and_readwrite_storage_textures", main("textureBarrier();"), "textureBarrier"],
    ["packed_4x8_integer_dot_product", main("_ = dot4U8Packed(1, 2); _ = unpack4xI8(1);"), "dot4U8Packed"],
    ["packed_4x8_integer_dot_product", "const c = unpack4xU8(1);", "unpack4xU8"],
    ["unrestricted_pointer_parameters", "fn f(p: ptr<workgroup, u32>) {}", "p: ptr<workgroup, u32>"],
    [
      "unrestricted_pointer_parameters",
      `fn f(p: ptr<function, u32>) {} ${main("var a = array(1u); f(&a[0]);")}`,
      "&a[0]",
    ],
    ["pointer_composite_access", main("var v = vec2(1); let p = &v; (*p).x = p.y;"), "p.y"],
    ["uniform_buffer_standard_layout", bound("<uniform> u: array<f32, 4>") + main("_ = &u;"), "u"],
    ["uniform_buffer_standard_layout", `struct A { x: f32 } struct B { a: A, y: f32 } ${bound("<uniform> u: B")}`, "u"],
    ["texture_and_sampler_let", bound(" s: sampler") + main("let t = s;"), "let t = s;"],
    ["texture_formats_tier1", bound(" t: texture_storage_2d<r8unorm, write>"), "t"],
    ["linear_indexing", kernel("workgroup_index"), "i"],
    ["immediate_address_space", "var<immediate> n: u32;", "n"],
    ["buffer_view", bound("<storage> b: buffer"), "b"],
    ["swizzle_assignment", main("var v = vec3(1); v.x = 1; v.xy = v.zz;"), "v.xy"],
    ["fragment_depth", "@fragment fn f() -> @builtin(frag_depth, less) f32 { return 0; }", "less"],
  ]) {
    it(`names ${extension} at ${place}, unless the file requires it`, async () => {
      const [{ message }] = await check(text, `info portability: ${place}`);
      assert.ok(message.includes(`\`${extension}\``));
      await check(`requires ${extension}; ${text}`);
    });
  }

  it("names subgroup_id", () =>
    check(`enable subgroups; ${kernel("num_subgroups")}`, "info portability: subgroups", "info portability: i"));

  it("says nothing of what every device has", async () => {
    await check(texture("rgba8unorm", "write"));
    await check(`fn pack4xU8(p: ptr<function, u32>) {} ${main("var a = 1u; let p = &a; pack4xU8(p);")}`);
    await check(`struct S { xy: f32 } ${main("var s = S(); s.xy = 1;")}`);
  });

  it("makes an error of a storage texture that no device can bind", async () => {
    const extension = "requires readonly_and_readwrite_storage_textures;";
    await check(extension + texture("rg32float", "read_write"), "error device: t", "info never-written: t");
    const formats = `r8unorm r8snorm r8uint rg8unorm rgba8unorm rgba8snorm rgba8sint bgra8unorm r16unorm r16float r16sint
      rg16float rgba16unorm rgba16uint rgba16float r32sint r32float rg32uint rgba32float rgb10a2uint rg11b10ufloat`;
    for (const format of formats.split(/\s+/)) {
      for (const mode of ["read", "write", "read_write"]) {
        const text = texture(format, mode);
        assert.equal(isBindable(analyze(text).variable("t")), !(await tint.pipelineError(text)), text);
      }
    }
  });

  describe("in compatibility mode", () => {
    const compatible = useCheck({ target: "compatibility" });
    for (const [text, place] of [
      [bound(" t: texture_cube_array<f32>") + main("_ = t;"), "t"],
      [texture("rg32float", "write"), "t"],
      [bound(" t: texture_depth_2d") + main("_ = textureLoad(t, vec2(0), 0);"), "t"],
    ]) {
      it(text, async () => {
        await check(text);
        await compatible(text, `info portability: ${place}`);
      });
    }
  });
});

describe("advice on bindings", () => {
  const check = useCheck();
  const writable = bound("<storage, read_write> b: u32");

  it("names a binding that no entry point uses", async () => {
    await check(`${writable} fn f() { b = 1; } ${main("let b = 1;")}`, "info unused-binding: b");
    await check(writable + main("if false { b = 1; }"));
    await check(`${writable} ${main()} @fragment fn other() { b = 1; }`);
    await check(`${writable} fn library() {}`);
  });

  it("names read_write that nothing writes", async () => {
    await check(writable + main("_ = b;"), "info never-written: b");
    await check(`${writable} ${main("_ = b;")} @compute @workgroup_size(1) fn other() { b++; }`);
    await check(`${writable} ${main("_ = b;")} fn uncalled() { b = 1; }`);
    await check(bound("<storage, read_write> b: atomic<u32>") + main("_ = atomicLoad(&b);"));
  });

  const holding = (members, type = "S") =>
    `struct S { ${members} } ${bound(`<storage> b: ${type}`)} ${main("_ = &b;")}`;

  it("names padding that shifts values", async () => {
    for (const [text, numbers] of [
      [holding("a: f32, v: vec3f"), /`S.v` starts at byte 16, after 12 bytes/],
      [holding("a: f32, pad: vec3f, z: f32"), /`S.pad` starts at byte 16/],
      [holding("v: vec3f", "array<S>"), /every 16 bytes, 4 of them padding/],
      [holding("m: mat3x3f"), /every 16 bytes, 4 of them padding/],
    ] as const) {
      const [{ message }] = await check(text, "info padding: b");
      assert.match(message, numbers);
    }
  });

  it("is quiet on padding that shifts nothing, or that was asked for", async () => {
    await check(holding("v: vec3f, w: f32", "array<S>"));
    await check(holding("v: vec4f, w: f32"));
    await check(holding("n: u32, _pad0: vec3u"));
    await check(holding("a: f32, @align(16) v: vec3f"));
    await check(`var<workgroup> w: array<vec3f, 4>; ${main("_ = &w;")}`);
  });

  it("speaks of a struct's padding once", () =>
    check(
      `struct S { a: f32, v: vec4f } ${bound("<storage> b: S")} ${bound("<storage> c: array<S>", 1)} ${main("_ = &b; _ = &c;")}`,
      "info padding: b",
    ));
});
