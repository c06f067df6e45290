import { useLab } from "../harness/lab.ts";
import { check, kernel, once, range, storage } from "./check.ts";

const integers = ["8", "16", "32"].flatMap((bits) => [`${bits}uint`, `${bits}sint`]);
const plain = ["r", "rg", "rgba"].flatMap((channels) =>
  ["8unorm", "8snorm", "16float", "32float", ...integers].map((encoding) => channels + encoding),
);
const packed = ["rgb10a2unorm", "rgb10a2uint", "rg11b10ufloat", "rgb9e5ufloat"];
const colour = [...plain, ...packed, "rgba8unorm-srgb", "bgra8unorm", "bgra8unorm-srgb"];
const storable = [...plain.filter((format) => /^rgba|32/.test(format)), "bgra8unorm"];
const depths = ["depth16unorm", "depth24plus", "depth32float"];

const scalarOf = (format) => (format.endsWith("uint") ? "u32" : format.endsWith("sint") ? "i32" : "f32");
const channelsOf = (format) => (/^rg11|^rgb9/.test(format) ? 3 : /^rgb10/.test(format) ? 4 : format.search(/\d/));

/** Values that the format holds nearly exactly, different for each channel and for neighbouring texels. */
function texels(format, count) {
  const channels = channelsOf(format);
  return range(count * channels, (k) => {
    const n = (k * 5 + Math.floor(k / channels)) % 16;
    if (format.startsWith("rgb10a2") && k % 4 === 3) return n % 2;
    const signed = /sint|snorm|\dfloat/.test(format) ? n - 8 : n;
    return format.endsWith("int") ? signed : signed / 16;
  });
}

/** Scalars as a literal with this shape, slowest axis first. */
function nested(values, [length, ...rest]) {
  const size = values.length / length;
  const parts = range(length, (at) => values.slice(at * size, (at + 1) * size));
  return `[${parts.map((part) => (rest.length > 0 ? nested(part, rest) : size > 1 ? `[${part}]` : part))}]`;
}

describe("textures on a GPU", () => {
  const lab = useLab();

  /** Each expression reads `t`, perhaps through `s`, and must give its number. */
  function checkReads(type, contents, reads, sampler?) {
    const sampling = `@group(0) @binding(2) var s: sampler${sampler?.includes("compare") ? "_comparison" : ""};`;
    const text = `@group(0) @binding(1) var t: ${type}; ${storage("out", `array<f32, ${reads.length}>`)}
      ${sampler ? `${sampling}\n//@ s = { ${sampler} }` : ""}
      ${kernel} { ${reads.map(([expression], at) => `out[${at}] = f32(${expression});`).join("\n")} }
      ${contents}\n${once}`;
    return check(lab, text, { out: reads.map(([, value]) => value) }, { within: 0.01 });
  }
  /** Red counts the texels. */
  const counting = (shape, options = "format: r16float") => `//@ t = texture(range([${shape}]), { ${options} })`;
  /** Depth rises by a sixteenth with each texel. */
  const rising = (shape, options) => {
    const count = shape.reduce((a, b) => a * b);
    return `//@ t = texture(${nested(
      range(count, (k) => k / 16),
      shape,
    )}, { ${options} })`;
  };

  for (const format of colour) {
    it(`load ${format}`, () => {
      const [scalar, channels, values] = [scalarOf(format), channelsOf(format), texels(format, 6)];
      const text = `@group(0) @binding(1) var t: texture_2d<${scalar}>; ${storage("out", `array<vec4<${scalar}>, 6>`)}
        ${kernel} { for (var k = 0; k < 6; k++) { out[k] = textureLoad(t, vec2(k % 3, k / 3), 0); } }
        //@ t = texture(${nested(values, [2, 3])}, { format: "${format}" })\n${once}`;
      const out = range(24, (k) => (k % 4 < channels ? values[(k >> 2) * channels + (k % 4)] : Number(k % 4 === 3)));
      return check(lab, text, { out }, { within: 0.006 });
    });
  }

  for (const format of storable) {
    it(`read and write ${format} as storage`, () => {
      const [channels, values] = [channelsOf(format), texels(format, 6)];
      const text = `@group(0) @binding(0) var t: texture_storage_2d<${format}, write>;
        @group(0) @binding(1) var given: ${format[0] === "b" ? "texture_2d<f32>" : `texture_storage_2d<${format}, read>`};
        @compute @workgroup_size(3, 2) fn main(@builtin(local_invocation_id) id: vec3u) {
          textureStore(t, vec2(2, 1) - id.xy, textureLoad(given, id.xy${format[0] === "b" ? ", 0" : ""}));
        }
        //@ t = zeros([2, 3])\n//@ given = ${nested(values, [2, 3])}\n${once}`;
      const t = range(6 * channels, (k) => values[(5 - Math.floor(k / channels)) * channels + (k % channels)]);
      return check(lab, text, { t }, { within: 0.006 });
    });
  }

  for (const [dimension, shape, at, index] of [
    ["1d", [70], "67", 67],
    ["2d", [3, 70], "vec2(67, 1)", 137],
    ["2d_array", [2, 3, 5], "vec2(4, 1), 1", 24],
    ["2d_array", [1, 3, 5], "vec2(4, 1), 0", 9],
    ["3d", [2, 3, 5], "vec3(4, 1, 1)", 24],
  ]) {
    it(`update a ${dimension} storage texture of ${shape.join(" × ")} in place`, () =>
      check(
        lab,
        `@group(0) @binding(0) var t: texture_storage_${dimension}<r32uint, read_write>;
         ${kernel} { textureStore(t, ${at}, textureLoad(t, ${at}) + 1000); }
         //@ t = range([${shape}])\n//@ run main workgroups 1 times 2`,
        { t: range(shape.reduce((a, b) => a * b), (k) => (k === index ? k + 2000 : k)) }, // prettier-ignore
      ));
    it(`load a sampled ${dimension} texture of ${shape.join(" × ")}`, () =>
      checkReads(`texture_${dimension}<f32>`, counting(shape), [[`textureLoad(t, ${at}, 0).r`, index]]));
  }

  it("sample the faces of a cube, and of an array of cubes", async () => {
    const faces = ["1, 0, 0", "-1, 0, 0", "0, 1, 0", "0, -1, 0", "0, 0, 1", "0, 0, -1"];
    const reads = (layer, first) => faces.map((to, k) => [`textureSampleLevel(t, s, vec3f(${to}), ${layer}0).r`, first + k]); // prettier-ignore
    await checkReads("texture_cube<f32>", counting([6, 1, 1]), reads("", 0), "filter: nearest");
    await checkReads("texture_cube_array<f32>", counting([12, 1, 1]), reads("1, ", 6), "filter: nearest");
  });

  it("fill each mip level from the one above", async () => {
    await checkReads("texture_2d<f32>", counting([4, 4], "format: r16float, mips: 3"), [
      ["textureNumLevels(t)", 3],
      ["textureLoad(t, vec2(1, 1), 1).r", 12.5],
      ["textureLoad(t, vec2(0, 0), 2).r", 7.5],
    ]);
    const options = "format: r16float, mips: 2";
    await checkReads("texture_3d<f32>", counting([2, 2, 2], options), [["textureLoad(t, vec3(0), 1).r", 3.5]]);
    await checkReads("texture_2d_array<f32>", counting([2, 2, 2], options), [["textureLoad(t, vec2(0), 1, 1).r", 5.5]]);
  });

  for (const [sampler, x, value] of [
    ["filter: nearest", 0.45, 1],
    ["filter: linear", 0.5, 1.5],
    ['filter: nearest, address: "clamp-to-edge"', 1.3, 3],
    ["filter: nearest, address: repeat", 1.3, 1],
    ['filter: nearest, address: "mirror-repeat"', 1.3, 2],
  ]) {
    it(`sample with ${sampler}`, () =>
      checkReads("texture_2d<f32>", counting([1, 4]), [[`textureSampleLevel(t, s, vec2(${x}, 0.5), 0).r`, value]], sampler)); // prettier-ignore
  }

  it("gather from an integer texture", () =>
    checkReads("texture_2d<u32>", counting([2, 2], "format: r8uint"), [["textureGather(0, t, s, vec2(0.5)).y", 3]], "filter: nearest")); // prettier-ignore

  for (const format of depths) {
    it(`load and compare ${format}`, async () => {
      const options = `format: ${format}`;
      const compare = (depth) => `textureSampleCompareLevel(t, s, vec2(0.75), ${depth})`;
      const reads = [["textureLoad(t, vec2(1, 0), 0)", 1 / 16], [compare(0.15), 1], [compare(0.2), 0]]; // prettier-ignore
      await checkReads("texture_depth_2d", rising([2, 2], options), reads, "compare: less, filter: nearest");
      await checkReads("texture_depth_2d_array", rising([2, 2, 2], `${options}, mips: 2`), [
        ["textureLoad(t, vec2(0, 1), 1, 0)", 6 / 16],
        ["textureLoad(t, vec2(0, 0), 1, 1)", 5.5 / 16],
      ]);
      await checkReads("texture_depth_multisampled_2d", rising([2, 2], options), [["textureLoad(t, vec2(1), 3)", 3 / 16]]); // prettier-ignore
    });
  }

  it("sample depth cubes", async () => {
    const [options, sampler] = ["format: depth32float", "filter: nearest"];
    const read = (layer) => `textureSampleLevel(t, s, vec3(0, -1, 0), ${layer}0)`;
    await checkReads("texture_depth_cube", rising([6, 1, 1], options), [[read(""), 3 / 16]], sampler);
    await checkReads("texture_depth_cube_array", rising([12, 1, 1], options), [[read("1, "), 9 / 16]], sampler);
  });

  for (const format of ["r16float", "r8uint", "r16sint"]) {
    it(`give every sample of a multisampled ${format} texel its value`, () =>
      checkReads(`texture_multisampled_2d<${scalarOf(format)}>`, counting([2, 3], `format: ${format}`), [
        ["textureNumSamples(t)", 4],
        ...range(4, (sample) => [`textureLoad(t, vec2(1, 1), ${sample}).r`, 4]),
      ]));
  }

  it("stand in for an external texture", () =>
    checkReads(
      "texture_external",
      `//@ t = ${nested(
        range(8, (k) => k / 8),
        [1, 2],
      )}`,
      [["textureLoad(t, vec2(1, 0)).g", 5 / 8], ["textureSampleBaseClampToEdge(t, s, vec2(0.5)).r", 2 / 8]], // prettier-ignore
      "filter: linear",
    ));

  for (const passes of [2, 3]) {
    it(`ping-pong ${passes} times, and copy the result`, () =>
      check(
        lab,
        `@group(0) @binding(0) var a: texture_2d<u32>; @group(0) @binding(1) var b: texture_storage_2d<r32uint, write>;
         @group(0) @binding(2) var c: texture_storage_2d<r32uint, write>;
         @compute @workgroup_size(2, 2) fn main(@builtin(local_invocation_id) id: vec3u) {
           textureStore(b, id.xy, textureLoad(a, id.xy, 0) * 2);
         }
         //@ a = range([2, 2])\n//@ b = zeros([2, 2])\n//@ c = zeros([2, 2])
         //@ run main workgroups 1 times ${passes} swap a b\n//@ copy b to c`,
        { b: range(4, (k) => k << passes), c: range(4, (k) => k << passes) },
      ));
  }
});
