// Shaders that between them reach every part of the generators.

export const particles = `enable f16;
struct Body { pos: vec3f, mass: f32, spin: mat3x3f, tint: vec3h }
struct World { count: atomic<u32>, bodies: array<Body> }
struct Params { dt: f32, @align(16) @size(32) gravity: vec3f, weights: array<vec3u, 2> }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<uniform> unused: vec4f;
@group(2) @binding(3) var<storage, read_write> world: World;
@id(7) override scale = 2.0;
override width = 8u;
@compute @workgroup_size(width, 2) fn step() {
  atomicAdd(&world.count, params.weights[1].z);
  world.bodies[1].pos += world.bodies[1].spin * params.gravity * params.dt * scale;
  world.bodies[1].tint *= 2;
}`;

export const textures = `
@group(0) @binding(0) var color: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var shadow: texture_depth_cube;
@group(0) @binding(3) var compare: sampler_comparison;
@group(0) @binding(4) var ids: texture_2d_array<u32>;
@group(0) @binding(5) var many: texture_multisampled_2d<f32>;
@group(0) @binding(6) var video: texture_external;
@group(0) @binding(7) var out: texture_storage_3d<rgba16float, write>;
@compute @workgroup_size(1) fn main() {
  _ = textureSampleCompareLevel(shadow, compare, vec3f(), 0); _ = ids; _ = many; _ = video;
  textureStore(out, vec3u(), textureSampleLevel(color, linear, vec2f(), 0));
}`;

export const awkwardNames = `
struct DataView { constructor: f32, toString: u32, in: i32, length: array<f32, 2>, _pad4: f32 }
struct string { box: DataView, myField: f32, my_field: f32, größe: vec2f, 数: u32, \u00e9: f32, e\u0301: f32 }
struct String { _1: string }
struct Vec { view: String, at: array<mat2x3f> }
@group(0) @binding(0) var<storage, read_write> my_data: Vec;
@group(0) @binding(1) var<storage, read_write> myData: array</* */ /* \`*/ // */
  array<i32, 2>>;
@group(0) @binding(2) var<storage, read_write> _1: f32;
override function = 1u;
@compute @workgroup_size(function) fn valueOf() { _ = &my_data; _ = &myData; _ = _1; }`;

export const halves = `enable f16;
struct Odd { a: f32, b: f16, rest: array<f16> }
struct Only { items: array<vec3h> }
@group(0) @binding(0) var<storage, read_write> odd: Odd;
@group(0) @binding(1) var<storage, read_write> only: Only;
@group(0) @binding(2) var<storage, read_write> one: f16;
@group(0) @binding(3) var<storage, read_write> list: array<f16>;
@compute @workgroup_size(1) fn main() { _ = &odd; _ = &only; _ = one; _ = &list; }`;

export const immediates = `requires immediate_address_space;
struct Push { a: u32, b: vec2u }
var<immediate> push: Push;
@group(0) @binding(0) var<storage, read_write> out: u32;
@compute @workgroup_size(1) fn main() { out = push.a + push.b.y; }`;

export const clashingSlots = `
@group(0) @binding(0) var<storage, read_write> a: array<f32>;
@group(0) @binding(0) var<uniform> b: vec4f;
@group(0) @binding(1) var<uniform> both: f32;
override n: u32;
@compute @workgroup_size(n) fn first() { a[0] = both; }
@compute @workgroup_size(1) fn second() { _ = b; }
@compute @workgroup_size(1) fn third() { _ = both; }`;

export const tieredTexture = "@group(0) @binding(0) var t: texture_storage_2d<rgba16float, read_write>;";

export const nothingBound = "@compute @workgroup_size(1) fn main() {}";
