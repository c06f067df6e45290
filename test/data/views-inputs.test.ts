import assert from "node:assert/strict";
import { inputsOf, setInput } from "../../src/lab/set-input.ts";
import { Shader } from "../../src/lab/shader.ts";

const code = `struct P { a: f32, n: u32 }
override gain = 1.0;
@group(0) @binding(0) var<uniform> p: P;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(1) fn main() { y[p.n] = p.a * gain; }
`;

/** Sets an input of the last case, and expects these lines to follow the code. */
function check(lines, key, value, expected) {
  const shader = new Shader("test.wgsl", code + lines);
  const edits = setInput(shader, shader.cases.all.at(-1), key, value).toSorted((a, b) => b.span.start - a.span.start);
  const edited = edits.reduce(
    (all, { span, text }) => all.slice(0, span.start) + text + all.slice(span.end),
    code + lines,
  );
  assert.equal(edited, code + expected);
}

describe("the inspector's inputs", () => {
  it("lists what holds after all lines, and what is open", () => {
    const shader = new Shader(
      "test.wgsl",
      `${code}//@ y[1] = 2\n//@ y = random([4, 2], -1, 1)\n//@ p = { n: 3 }\n//@ run main threads 8`,
    );
    const inputs = inputsOf(shader, shader.cases.all[0]);
    assert.deepEqual(
      inputs.map(({ label, text }) => `${label}: ${text}`),
      ["p.a: ", "p.n: 3", "y: random([4, 2], -1, 1)", "gain: ", "run main: threads 8"],
    );
    assert.deepEqual(inputs[2].call, { generator: "random", length: "[4, 2]", rest: "-1, 1" });
  });

  it("changes a value where it stands", () => {
    check("//@ p = { a: 1, n: 2 }\n", "p.n", "7", "//@ p = { a: 1, n: 7 }\n");
    check("//@ p.a = 1\n//@ p.a = 2\n", "p.a", "3", "//@ p.a = 1\n//@ p.a = 3\n");
    check("//@ run main threads 4\n", "step 1", "over y times 2", "//@ run main over y times 2\n");
    check("//@ run main\n", "step 1", "threads 9", "//@ run main threads 9\n");
  });

  it("adds a line beside the case's other inputs", () => {
    check("", "gain", "2", "\n//@ gain = 2\n");
    check("//@ run main\n", "gain", "2", "//@ gain = 2\n//@ run main\n");
    check("//@ p.a = 1\r\n//@ run main\r\n", "p.n", "2", "//@ p.a = 1\r\n//@ p.n = 2\r\n//@ run main\r\n");
    check("//@ p.a = 1\n//@ case a\n//@ case b", "p.n", "2", "//@ p.a = 1\n//@ case a\n//@ case b\n//@ p.n = 2");
  });

  it("puts a whole buffer before a line that sets a part of it", () => {
    check("//@ y[1] = 5\n", "y", "zeros(8)", "//@ y = zeros(8)\n//@ y[1] = 5\n");
  });

  it("removes the line of a value that is cleared", () => {
    check("//@ gain = 2\n//@ run main\n", "gain", " ", "//@ run main\n");
  });

  it("refuses what would not be one valid line", () => {
    for (const value of ["[1", "1\nfn f() {}", "1, n: 2"])
      assert.throws(() => check("//@ p = { a: 1 }", "p.a", value, ""), { name: "Error" });
  });
});
