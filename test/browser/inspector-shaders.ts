// Kernels whose every value can be told from its index.
const kernel = (body, size = "64") =>
  `@compute @workgroup_size(${size})\nfn main(@builtin(global_invocation_id) id: vec3u) {\n  ${body}\n}\n`;

export const shaders = {
  "table.wgsl": `struct Params { scale: f32, offset: vec3f }
override bias = 0.0;
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;
${kernel(`if (id.x < 10 || id.x >= arrayLength(&y)) { return; }
  y[id.x] = params.scale * x[id.x] + bias + params.offset.x;
  if (id.x == 700) { y[id.x] = bitcast<f32>(0x7fc00000u + id.y); }`)}
//@ params = { scale: 2, offset: [0, 0, 0] }
//@ x = range(1000)
//@ y = zeros(1000)
//@ run main over y
//@ expect y = map(_, select(2 * x[i], 0, i < 10 || i == 300))
`,
  "layers.wgsl": `@group(0) @binding(0) var image: texture_storage_2d_array<rgba8unorm, write>;
${kernel("textureStore(image, id.xy, id.z, vec4f(f32(id.x >= 8), f32(id.y >= 4), f32(id.z), 1));", "8, 8")}
//@ image = zeros([2, 8, 16])
//@ run main threads 16, 8, 2
`,
  "picture.wgsl": `@group(0) @binding(0) var<storage, read_write> gray: array<u32>;
@group(0) @binding(1) var<uniform> gain: u32;
${kernel("gray[id.x] = gain * id.x;", "6")}
//@ gain = 10
//@ gray = zeros([2, 3])
//@ run main threads 6
`,
  "bodies.wgsl": `struct Body { position: vec2f, hits: u32 }
@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
${kernel("bodies[id.x] = Body(vec2f(f32(id.x), f32(id.x * id.x)), id.x % 4);")}
//@ bodies = zeros(128)
//@ run main over bodies
`,
  "steps.wgsl": `@group(0) @binding(0) var<storage, read> old: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;
${kernel("next[id.x] = old[id.x] + 1;", "4")}
@compute @workgroup_size(4)
fn twice(@builtin(global_invocation_id) id: vec3u) { next[id.x] *= 2; }

//@ old = [10, 20, 30, 40]
//@ next = zeros(4)
//@ run main over next times 5 swap old next
//@ run twice over next
`,
  "race.wgsl": `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
${kernel("out[select(id.x, 90, id.x == 3)] = id.x;")}
//@ out = zeros(128)
//@ run main over out
`,
  "large.wgsl": counting(2 ** 24),
};

/** Each element gets its index. An invocation does a stretch of them, which a software adapter is quicker at. */
export function counting(length) {
  return `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
${kernel("for (var k = 0u; k < 64; k++) {\n    let i = 64 * id.x + k;\n    if (i < arrayLength(&out)) { out[i] = i; }\n  }")}
//@ out = zeros(${length})
//@ run main threads ${Math.ceil(length / 64)}
`;
}
