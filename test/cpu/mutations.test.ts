import assert from "node:assert/strict";
import { kernels } from "../bench/cpu-kernels.ts";
import { lineOf } from "./check.ts";
import { run } from "./run.ts";

/** With a length that is no multiple of the workgroup size, so that the guards matter. */
const ragged = (text: string) => text.replaceAll("65536", "1000");

const mutations = [
  { what: "barrier", pattern: /\w+Barrier\(\);/g, codes: ["race", "order-dependent"] },
  { what: "guard", pattern: /if \((g\.x < arrayLength\(&\w+\)|l < 16u)\)/g, codes: ["out-of-bounds"] },
];

describe("a correct kernel with one thing taken out", () => {
  for (const [name, text] of Object.entries(kernels).map(([name, text]) => [name, ragged(text)])) {
    for (const { what, pattern, codes } of mutations) {
      for (const { 0: removed, index } of text.matchAll(pattern)) {
        it(`${name} without the ${what} on line ${lineOf(text, index)}`, async () => {
          assert.deepEqual((await run(text)).outcome.diagnostics, []);
          const { diagnostics } = (await run(text.slice(0, index) + text.slice(index + removed.length))).outcome;
          assert.ok(diagnostics.some(({ code, severity }) => codes.includes(code) && severity !== "info"));
        });
      }
    }
  }
});
