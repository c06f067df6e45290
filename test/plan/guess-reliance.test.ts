import assert from "node:assert/strict";
import { useLab } from "../harness/lab.ts";
import { shaderOf } from "./guess-kernels.ts";

describe("a finding under guessed inputs", () => {
  const lab = useLab({ engine: "cpu", checks: true });

  function check(title: string, body: string, expected: string[], given: string[] = []) {
    it(title, async () => {
      const shader = shaderOf(
        `uniform n: u32; uniform k: u32; read keys: [u32]; write x: [f32]; write y: [f32]; write few: array<f32, 10>;
        var<workgroup> tile: array<f32, 64>;
        var<workgroup> count: atomic<u32>;
        main(64) { ${body} }`,
        given,
      );
      const result = await lab.run(shader, shader.cases.all[0], { timeout: 20_000 });
      result.release();
      const findings = result.diagnostics.filter(
        ({ code }) => !["unwritten", "unused-binding", "portability"].includes(code),
      );
      assert.deepEqual([...new Set(findings.map(({ severity, code }) => `${severity} ${code}`))], expected);
    });
  }

  describe("keeps its severity where the kernel is to blame:", () => {
    check("a missing barrier", "if (g.x < n) { tile[l.x] = x[g.x]; y[g.x] = tile[63 - l.x]; }", ["error race"]);
    check("wherever a guess makes it read", "tile[l.x] = x[g.x]; y[g.x] = tile[(l.x + n + 1) % 64];", ["error race"]);
    check("an atomic that is read too soon", "atomicAdd(&count, u32(x[g.x] > 0)); y[g.x] = f32(atomicLoad(&count));", [
      "warning order-dependent",
    ]);
    check("a sum without an atomic", "if (g.x < n) { y[0] += x[g.x]; }", ["error race"]);
    check("a shift in place", "if (g.x < n) { x[g.x] = x[g.x + 1]; }", ["error race"]);
    check("a constant index", "let at = 10; if (g.x < n) { y[g.x] = few[at]; }", ["warning out-of-bounds"]);
    check("a tile that is too small", "if (g.x < n) { y[g.x] = tile[l.x + 1]; }", ["warning out-of-bounds"]);
    check("a fixed array in the first workgroup", "few[g.x] = x[g.x];", ["warning out-of-bounds"]);
    check("an index below zero", "if (g.x < n) { y[g.x] = x[g.x - 1]; }", ["warning out-of-bounds"]);
    check("a root of the id", "y[g.x] = x[g.x] + sqrt(f32(g.x) - 1);", ["warning nan"]);
    check(
      "a missing guard on the user's array",
      "y[g.x] = f32(k);",
      ["warning out-of-bounds"],
      ["y = zeros(100)", "run main over y"],
    );
    check(
      "what `map` and `with` set is not guessed",
      "y[g.x] = x[keys[g.x] + k];",
      ["warning out-of-bounds"],
      ["x = zeros(64)", "keys = map(64, i)", "run main threads 64 times 2 with k = pass"],
    );
  });

  describe("is information where other inputs could avoid it:", () => {
    check("data that says where to store", "tile[keys[g.x] % 8] = x[g.x]; workgroupBarrier(); y[g.x] = tile[0];", [
      "info race",
    ]);
    check("a store by whoever matches", "if (keys[g.x] == 1) { y[0] = x[g.x]; }", ["info race"]);
    check("a kernel for one workgroup", "if (l.x == 0) { y[0] = x[g.x]; }", ["info race"]);
    check("a length", "if (g.x < arrayLength(&x)) { y[g.x] = x[g.x + 1]; }", ["info out-of-bounds"]);
    check("a value", "y[g.x] = acos(x[g.x] + 1);", ["info nan"]);
  });

  describe("is not made up:", () => {
    check("saxpy", "if (g.x < arrayLength(&y)) { y[g.x] += f32(k) * x[g.x]; }", []);
    check("a loop over a tile", "for (var i = 0u; i < n; i++) { y[g.x] += tile[i] + few[i]; }", []);
  });
});
