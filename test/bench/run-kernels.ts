// The kernels that the GPU benchmarks run, and how they go through a lab.
import assert from "node:assert/strict";
import type { Lab } from "../../src/lab/lab.ts";
import type { Shader } from "../../src/lab/shader.ts";

export const pageSize = 4096;

/** Its bindings are in the order that TVM's runtime gives them, and `packed` is what that adds to the uniforms. */
export const saxpy = `
struct Params { a: f32, n: u32, packed: u32 }
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = id.x + id.z * groups.x * 256;
  if i < params.n { y[i] += params.a * x[i]; }
}`;

/** `x` counts and `y` starts at 1, so `y[1]` ends as 1 and the sum of all passes' `a`. */
export function saxpyCase(length: number, more = ""): string {
  return `${saxpy}
//@ x = range(${length})
//@ y = fill(${length}, 1)
//@ params = { a: 2, n: ${length}, packed: 0 }
//@ run main threads ${length} ${more}`;
}

const matrices = `
struct Sizes { m: u32, n: u32, k: u32 }
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> sizes: Sizes;`;

export const matmuls = {
  naive: `${matrices}
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= sizes.n || id.y >= sizes.m { return; }
  var sum = 0.0;
  for (var k = 0u; k < sizes.k; k++) { sum += a[id.y * sizes.k + k] * b[k * sizes.n + id.x]; }
  c[id.y * sizes.n + id.x] = sum;
}`,
  tiled: `${matrices}
var<workgroup> left: array<array<f32, 16>, 16>;
var<workgroup> right: array<array<f32, 16>, 16>;
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) at: vec3u) {
  var sum = 0.0;
  for (var tile = 0u; tile < sizes.k; tile += 16) {
    left[at.y][at.x] = a[id.y * sizes.k + tile + at.x];
    right[at.y][at.x] = b[(tile + at.y) * sizes.n + id.x];
    workgroupBarrier();
    for (var k = 0u; k < 16; k++) { sum += left[at.y][k] * right[k][at.x]; }
    workgroupBarrier();
  }
  c[id.y * sizes.n + id.x] = sum;
}`,
};

/** What a click on Run costs: the run, and the first page of its output, whose second number must be `second`. */
export async function runToFirstPage(lab: Lab, shader: Shader, second: number) {
  const result = await lab.run(shader, shader.cases.all[0]);
  assert.ok(result.ok, result.diagnostics[0]?.message);
  const page = await result.data!.bytes(result.planned!.outputs[0], "after", 0, pageSize);
  assert.equal(new Float32Array(page.buffer)[1], second);
  result.release();
  return result;
}
