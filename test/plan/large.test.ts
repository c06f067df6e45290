// Work that grew with the square of these sizes would not end within a test's time.
import assert from "node:assert/strict";
import { Shader } from "../../src/lab/shader.ts";
import { shaderText, useChecks } from "./check.ts";

const code = "x: array<u32>\nuniform k: u32\nkernel main() { x[g.x] += k; }";
const many = (length: number, line: (index: number) => string) => Array.from({ length }, (_, index) => line(index));

describe("large cases", () => {
  const { lab, run } = useChecks();

  async function valuesOf(lines: string[]) {
    const { values, errors } = await run(code, ["k = 1", ...lines].join(";;"), { engine: "cpu", timeout: 20_000 });
    assert.deepEqual(errors, []);
    return values.x;
  }

  it("takes a list of 100,000 numbers", async () => {
    const x = await valuesOf([`x = [${many(100_000, String)}]`, "run main over x"]);
    assert.deepEqual([x.length, x.at(-1)], [100_000, 100_000]);
  });

  it("takes 5,000 steps, each with an expectation", async () => {
    const steps = many(5000, (step) => `run main with k = 2 ;; expect x = ${2 * step + 2}`);
    assert.deepEqual(await valuesOf(["x = [0]", ...steps]), [10_000]);
  });

  it("plans 1,000 cases", async () => {
    const lines = many(1000, (index) => `case ${index}\n//@ x = [${index}]\n//@ expect x = [${index + 1}]`);
    const shader = new Shader("test.wgsl", shaderText(code, ["k = 1", ...lines]));
    assert.deepEqual(await lab.check(shader), []);
    const result = await lab.run(shader, shader.cases.all[999], { engine: "cpu" });
    assert.deepEqual([result.ok, ...(await result.data.scalars(result.planned.outputs[0], "after"))], [true, 1000]);
  });

  it("counts the states that expectations keep against the memory", async () => {
    const steps = many(100, () => "run main threads 1 ;; expect x[0] = 0");
    const { errors } = await run(code, ["x = zeros(30000000)", ...steps].join(";;"));
    assert.deepEqual(
      errors.map((error) => error.code),
      ["limit"],
    );
  });
});
