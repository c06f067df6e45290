import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/paths.js";
import { Shader } from "../src/lab/shader.ts";
import { useLab } from "./harness/lab.ts";

const folder = join(root, "examples");

const mutations = [
  { what: "barrier", pattern: /\w+Barrier\(\);/g, replacement: "", codes: ["race", "order-dependent"] },
  // Each guard is one `if` on one line.
  {
    what: "guard",
    pattern: /if \(.*(arrayLength|textureDimensions|size|lane <).*\)(?= \{)/g,
    replacement: "if (SKIPS)",
    codes: ["out-of-bounds"],
  },
];

describe("the examples", () => {
  const lab = useLab();

  /** The diagnostics of all cases, other than advice for host code. */
  async function diagnosticsOf(text, options) {
    const shader = new Shader("example.wgsl", text);
    const diagnostics = [];
    for (const selected of shader.cases.all) {
      const result = await lab.run(shader, selected, { timeout: 20_000, ...options });
      assert.equal(result.status, "finished", result.diagnostics[0]?.message);
      assert.ok(result.verdicts.length > 0, `${selected.name} expects nothing`);
      diagnostics.push(...result.diagnostics.filter(({ code }) => code !== "padding"));
      result.release();
    }
    return diagnostics;
  }

  for (const file of readdirSync(folder).filter((name) => name.endsWith(".wgsl"))) {
    const text = readFileSync(join(folder, file), "utf8");
    const checked = { engine: "cpu", checks: true };

    it(`${file} passes on the GPU`, async () => assert.deepEqual(await diagnosticsOf(text, { engine: "gpu" }), []));
    it(`${file} passes on the CPU, with no finding`, async () =>
      assert.deepEqual(await diagnosticsOf(text, checked), []));

    for (const { what, pattern, replacement, codes } of mutations) {
      for (const { 0: removed, index } of text.matchAll(pattern)) {
        const [before, after] = [text.slice(0, index), text.slice(index + removed.length)];
        it(`${file} is caught without the ${what} on line ${before.split("\n").length}`, async () => {
          const mutant = before + replacement.replace("SKIPS", String(!after.startsWith(" { return"))) + after;
          const found = await diagnosticsOf(mutant, checked);
          assert.ok(
            found.some((finding) => codes.includes(finding.code) && finding.severity !== "info"),
            found.map(({ message }) => message).join("\n"),
          );
        });
      }
    }
  }
});
