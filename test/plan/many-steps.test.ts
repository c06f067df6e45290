import assert from "node:assert/strict";
import { outputsOf, useLab } from "../harness/lab.ts";

describe("a case with many different steps", () => {
  const lab = useLab();

  it("gets a grid for each, also past those that its inputs are guessed from", async () => {
    const sizes = Array.from({ length: 150 }, (_, step) => step + 1);
    const { counts } = await outputsOf(
      lab,
      `@group(0) @binding(0) var<uniform> n: u32;
      @group(0) @binding(1) var<storage, read_write> counts: array<u32>;
      @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) g: vec3u) { if g.x < n { counts[g.x]++; } }
      //@ counts = zeros(150)
      ${sizes.map((n) => `//@ run main with n = ${n}`).join("\n")}`,
    );
    assert.deepEqual(counts, sizes.toReversed());
  });
});
