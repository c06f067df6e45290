import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeResource, fileNameFor } from "../../src/lab/save.ts";
import { Shader } from "../../src/lab/shader.ts";
import { useFolders } from "../cli/cli.ts";
import { useLab } from "../harness/lab.ts";
import { shaderText } from "./check.ts";

describe("files in directives", () => {
  const lab = useLab({ engine: "cpu" });
  const folderWith = useFolders();

  async function run(folder: string, code: string, lines: string[]) {
    const shader = new Shader(join(folder, "a.wgsl"), shaderText(code, lines), { roots: [folder] });
    const result = await lab.run(shader, shader.cases.all[0]);
    assert.deepEqual(
      result.diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message),
      [],
    );
    return result.data;
  }

  const all = ["npy", "csv", "tsv", "json", "bin"];
  for (const [code, value, formats] of [
    ["x: array<f16>", "[0.1, NaN, -Infinity]", all],
    ["x: array<vec3f>", "random([2, 3])", all],
    ["x: T\nstruct E { m: mat2x3f, id: u32 }\nstruct T { n: atomic<i32>, e: array<E> }", "random(3)", all],
    ["x: texture_storage_2d<rgba8unorm, write>", "random([2, 3])", ["npy", "json", "png"]],
    ["x: texture_storage_3d<r32sint, write>", "random([2, 3, 4], -9, 9)", ["npy", "json"]],
  ] as const) {
    it(`loads back what it saves of ${code.split("\n")[0]}`, async () => {
      const folder = folderWith({});
      const data = await run(folder, code, [`x = ${value}`]);
      for (const format of formats) {
        writeFileSync(join(folder, `x.${format}`), await encodeResource(data, 0, "after", format));
        const loaded = await run(folder, code, [`x = file("x.${format}")`, `expect x = file("x.${format}") within 0`]);
        assert.deepEqual(await loaded.scalars(0, "after"), await data.scalars(0, "after"), format);
      }
    });
  }

  it("reads a file wherever a value can stand, and again once it changes", async () => {
    const code = "t: T\nstruct T { n: u32, items: array<u32> }";
    const folder = folderWith({ "in/a.csv": "1\n2\n" });
    const lines = [String.raw`t = [7, file("in\a.csv")]`];
    assert.deepEqual([...(await (await run(folder, code, lines)).scalars(0, "after"))], [7, 1, 2]);
    writeFileSync(join(folder, "in/a.csv"), "3\n4\n5\n");
    assert.deepEqual([...(await (await run(folder, code, lines)).scalars(0, "after"))], [7, 3, 4, 5]);
  });

  it("makes file names that stay in their folder", () => {
    assert.deepEqual(["../a b", "größe: 1", "..."].map(fileNameFor), ["a-b", "größe-1", "case"]);
  });
});
