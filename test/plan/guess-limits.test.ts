import assert from "node:assert/strict";
import { planOf, shaderOf, useGuesses } from "./guess-kernels.ts";

describe("guesses for odd kernels", () => {
  const guesses = useGuesses();

  guesses(
    "overrides take the roles of uniforms",
    `override SIZE: u32; override n: u32; override on: bool; write y: [f32];
      @compute @workgroup_size(SIZE) fn main(@builtin(global_invocation_id) g: vec3u) { if (g.x < n && !on) { y[g.x] = 1; } }`,
    { guessed: ["SIZE = 64", "y = zeros(1024)", "n = 1024", "on = false", "run main threads 1024"] },
  );
  guesses(
    "matrices in nested arrays",
    "uniform m: array<array<mat2x4f, 2>, 3>; write y: vec4f; main(1) { y = m[2][1] * vec2f(1); }",
    { guessed: ["m = fill(_, [1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0])", "y = 0", "run main workgroups 1"] },
  );
  guesses("an atomic that is only cleared", "write n: atomic<u32>; main(1) { atomicSub(&n, atomicLoad(&n)); }", {
    guessed: ["n = 1", "run main workgroups 1"],
  });
  guesses(
    "a value that comes through a function with branches",
    `uniform n: u32; write y: [f32];
      fn size() -> u32 { if (n == 0) { return 1; } return n; }
      main(64) { let count = size(); if (g.x < count) { y[g.x] = 1; } }`,
    { guessed: ["n = 1024", "y = zeros(1024)", "run main threads 1024"] },
  );
  guesses(
    "a job with much work in each invocation is small",
    "write y: [f32]; main(8) { for (var i = 0; i < 100000; i++) { y[g.x] += 1; } }",
    { guessed: ["y = random(64, -1, 1)", "run main threads 64"] },
  );

  const repeat = (count, text) => Array.from({ length: count }, (_, at) => text(at)).join("\n");
  const calls = (depth, body) =>
    `fn step0(v: u32) -> u32 { return y[v % n]; } ${repeat(depth, (at) => `fn step${at + 1}(v: u32) -> u32 { return ${body(`step${at}`)}; }`)}`;
  for (const [title, functions, body] of [
    ["calls that double", calls(60, (inner) => `${inner}(v) + ${inner}(v + 1)`), "v = step60(v);"],
    ["deep calls", calls(2000, (inner) => `${inner}(v + 1)`), "v = step2000(v);"],
    ["terms that double", "", repeat(500, () => "v = v + v; v = v * n + v; y[v] = v;")],
    [
      "conditions that double",
      "",
      `var b = v < n; ${repeat(500, () => "b = (b && b) || (b && v < n);")} if (!b) { return; }`,
    ],
    ["many guards", "", repeat(2000, (at) => `if (g.x + ${at} >= n) { return; } y[g.x + ${at}] = 1;`)],
    [
      "nested loops",
      "",
      `${repeat(30, (at) => `for (var i${at} = 0u; i${at} < n; i${at}++) { v += i${at};`)} ${"}".repeat(30)}`,
    ],
  ]) {
    it(`a kernel with ${title} gets a small plan`, () => {
      const { plan } = planOf(
        shaderOf(`uniform n: u32; write y: [u32]; ${functions} main(64) { var v = g.x; ${body} y[g.x] = v; }`),
      );
      assert.deepEqual(plan.resources.map(({ name }) => name).sort(), ["n", "y"]);
      assert.ok(plan.resources.every(({ type }) => type.size <= 2 ** 22));
    });
  }
});
