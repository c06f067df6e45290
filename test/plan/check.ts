// Tiny shaders from a list of declarations, run on both engines or held against their errors.
import assert from "node:assert/strict";
import { Shader } from "../../src/lab/shader.ts";
import { useLab } from "../harness/lab.ts";

/**
 * `code` has a declaration a line: `x: TYPE` is a writable buffer or a handle, `read x: TYPE` and `uniform x: TYPE` are
 * the others. Without an entry point of its own, it gets one that uses every binding and changes nothing.
 */
export function shaderText(code: string, lines: string[]) {
  const uses: string[] = [];
  const declared = code.replace(/^\s*(read |uniform )?(\w+): (.*)$/gm, (_, space = "", name, type) => {
    const handle = /^(texture|sampler)/.test(type);
    const template = handle
      ? ""
      : { "": "<storage, read_write>", "read ": "<storage>", "uniform ": "<uniform>" }[space];
    return `@group(0) @binding(${uses.push(`_ = ${handle ? "" : "&"}${name};`) - 1}) var${template} ${name}: ${type};`;
  });
  const main = /kernel /.test(code) ? "" : `kernel main() { ${uses.join(" ")} }`;
  const text = `${declared}\n${main}`.replace(
    /kernel (\w+)\(\)/g,
    "@compute @workgroup_size(1) fn $1(@builtin(global_invocation_id) g: vec3u)",
  );
  return `${/f16|\dh\b/.test(code) ? "enable f16;\n" : ""}${text}\n${lines.map((line) => `//@ ${line}\n`).join("")}`;
}

const linesOf = (lines: string) => lines.split(/\s*;;\s*/).filter(Boolean);

export function useChecks() {
  const lab = useLab();

  async function run(code: string, lines: string, options = {}) {
    const shader = new Shader("test.wgsl", shaderText(code, linesOf(lines)));
    const result = await lab.run(shader, shader.cases.all[0], options);
    const values = {};
    for (const [id, { kind, name }] of result.data?.planned.plan.resources.entries() ?? [])
      if (kind !== "sampler") values[name] ??= [...(await result.data.scalars(id, "after"))];
    result.release();
    return { shader, result, values, errors: result.diagnostics.filter(({ severity }) => severity === "error") };
  }

  /** The case passes on both engines and ends with these scalars. `;;` parts the directives. */
  function gives(code: string, lines: string, expected = {}, options = {}) {
    it(`${lines} (${code.trim().split("\n")[0].slice(0, 50)})`, async () => {
      for (const engine of ["gpu", "cpu"]) {
        const { result, values, errors } = await run(code, lines, { engine, ...options });
        assert.deepEqual(
          errors.map(({ message }) => `${engine}: ${message}`),
          [],
        );
        assert.ok(result.ok);
        for (const name in expected)
          assert.deepEqual({ engine, [name]: values[name] }, { engine, [name]: expected[name] });
      }
    });
  }

  /** The case fails with one error, on the text between `«` and `»` in the directives, or else on `place`. */
  function refuses(code: string, lines: string, message: RegExp, { code: kind = "input", place = "" } = {}) {
    it(`refuses ${lines}`, async () => {
      const { shader, result, errors } = await run(code, lines.replace(/[«»]/g, ""), { engine: "cpu" });
      const marked = ({ span: { start, end } }) => {
        const { text } = shader.source;
        return place ? text.slice(start, end) : `${text.slice(0, start)}«${text.slice(start, end)}»${text.slice(end)}`;
      };
      assert.equal(errors.length, 1, errors.map((error) => error.message).join("\n"));
      assert.match(errors[0].message, message);
      assert.equal(marked(errors[0]), place || shaderText(code, linesOf(lines)));
      assert.deepEqual([errors[0].code, result.ok], [kind, false]);
    });
  }

  return { lab, run, gives, refuses };
}
