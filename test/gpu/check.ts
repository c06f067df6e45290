import assert from "node:assert/strict";
import { Shader } from "../../src/lab/shader.ts";
import { brief, outputsOf } from "../harness/lab.ts";

export const kernel = "@compute @workgroup_size(1) fn main()";
export const once = "//@ run main workgroups 1";

export const range = (length, value = (index) => index) => Array.from({ length }, (_, index) => value(index));

export const storage = (name, type, binding = 0, group = 0) =>
  `@group(${group}) @binding(${binding}) var<storage, read_write> ${name}: ${type};`;

export function start(lab, text, options = {}) {
  const shader = typeof text === "string" ? new Shader("test.wgsl", text) : text;
  return lab.run(shader, shader.cases.all[0], options);
}

/** Runs a shader, which must give the outputs that are named these scalars. */
export async function check(lab, text, expected, { within = 0, ...options } = {}) {
  const outputs = await outputsOf(lab, text, options);
  for (const [name, values] of Object.entries<number[]>(expected)) {
    const rounded = outputs[name].map((value, at) => (Math.abs(value - values[at]) <= within ? values[at] : value));
    assert.deepEqual(rounded, values, name);
  }
}

/** Runs a shader, which must fail with no result. Returns its one error, as `code: the text under it` and in full. */
export async function failure(lab, text, options = {}) {
  const result = await start(lab, text, options);
  assert.equal(result.status, "failed");
  assert.equal(result.data, undefined);
  const errors = result.diagnostics.filter(({ severity }) => severity === "error");
  assert.equal(errors.length, 1, JSON.stringify(errors));
  return { ...errors[0], result, place: brief(result.shader, errors)[0].replace("error ", "") };
}

export function checkNextRun(lab) {
  return check(lab, `${storage("out", "u32")} ${kernel} { out += 2; }\n//@ out = 40\n${once}`, { out: [42] });
}

export async function adapterOf(lab) {
  return (await start(lab, `${kernel} {}`)).adapter;
}
