import assert from "node:assert/strict";
import { useLab } from "../harness/lab.ts";
import { adapterOf, check, kernel, once, range, start, storage } from "./check.ts";

describe("buffers on a GPU", () => {
  const lab = useLab();

  for (const scalar of ["f32", "i32", "u32", "f16"]) {
    it(`carry every ${scalar} type through uniform and storage buffers`, async function () {
      if (scalar === "f16" && !(await adapterOf(lab)).features.includes("shader-f16")) this.skip();
      const sizes = [2, 3, 4];
      const matrices = scalar[0] === "f" ? sizes.flatMap((c) => sizes.map((r) => [`mat${c}x${r}`, c * r])) : [];
      const shaped = [...sizes.map((n) => [`vec${n}`, n]), ...matrices];
      for (const [type, n] of [[scalar, 1], ...shaped.map(([name, n]) => [`${name}<${scalar}>`, n])]) {
        const text = `${scalar === "f16" ? "enable f16;" : ""}
          @group(0) @binding(0) var<uniform> add: ${type};
          @group(0) @binding(1) var<storage> x: array<${type}>;
          ${storage("y", `array<${type}>`, 2)}
          @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { y[i] = x[3 - i] + add; }
          //@ add = [${range(n, (k) => 100 * k)}]
          //@ x = [${range(4 * n)}]
          //@ y = zeros(4)
          ${once}`;
        await check(lab, text, { y: range(4 * n, (k) => (3 - Math.floor(k / n)) * n + 101 * (k % n)) });
      }
    });
  }

  it("lay out nested structs, with their padding and a runtime array", () =>
    check(
      lab,
      `struct Inner { a: vec3f, @size(12) b: i32, m: mat2x3f }
       struct Outer { count: u32, @align(64) fixed: array<vec2u, 2>, items: array<Inner> }
       ${storage("s", "Outer")}
       ${kernel} {
         s.count = arrayLength(&s.items); s.fixed[1].y += s.fixed[0].x;
         s.items[1] = Inner(s.items[0].a.zyx, -s.items[0].b, s.items[0].m * 2);
       }
       //@ s.fixed = [1, 2, 3, 4]
       //@ s.items = [${range(20, (k) => k + 1)}]
       ${once}`,
      { s: [2, 1, 2, 3, 5, ...range(10, (k) => k + 1), 3, 2, 1, -4, 10, 12, 14, 16, 18, 20] },
    ));

  it("hold atomics", () =>
    check(
      lab,
      `struct Totals { sum: atomic<u32>, least: atomic<i32>, bins: array<atomic<u32>> }
       ${storage("totals", "Totals")}
       @compute @workgroup_size(50) fn main(@builtin(global_invocation_id) id: vec3u) {
         atomicAdd(&totals.sum, id.x); atomicMin(&totals.least, -i32(id.x)); atomicAdd(&totals.bins[id.x % 3], 1);
       }
       //@ totals.sum = 5
       //@ totals.least = 0
       //@ totals.bins = zeros(3)
       //@ run main threads 1000`,
      { totals: [499505, -999, 334, 333, 333] },
    ));

  it("give arrayLength exactly, though they come from a pool", async () => {
    for (const length of [1, 63, 64, 65, 1023, 1000]) {
      const text = `${storage("out", "u32")} @group(0) @binding(1) var<storage> x: array<vec3f>;
        ${kernel} { out = arrayLength(&x); }\n//@ x = zeros(${length})\n${once}`;
      await check(lab, text, { out: [length] });
    }
  });

  it("keep NaN, infinities and -0 bit for bit", async () => {
    const text = `${storage("bits", "array<u32, 3>")} ${storage("floats", "array<f32, 3>", 1)}
      ${kernel} { for (var k = 0; k < 3; k++) { floats[k] = bitcast<f32>(bits[k]); } }
      //@ bits = [0x7fc00000, 0xff800000, 0x80000000]\n${once}`;
    const { data } = await start(lab, text);
    assert.deepEqual([...(await data.scalars(data.planned.outputs[0], "after"))], [NaN, -Infinity, -0]);
  });

  it("bind in several groups, with gaps in both numbers", () =>
    check(
      lab,
      `@group(1) @binding(999) var<uniform> a: u32; @group(3) @binding(7) var<storage> b: u32; ${storage("out", "u32", 2, 3)}
       ${kernel} { out = 10 * a + b; }\n//@ a = 4\n//@ b = 2\n${once}`,
      { out: [42] },
    ));

  it("set overrides of each type, by name and by id, also as the workgroup size", () =>
    check(
      lab,
      `override SIZE: u32; @id(7) override scale = 1.0; override on: bool; override shift = -1; override twice = SIZE * 2;
       ${storage("out", "array<f32>")} var<workgroup> tile: array<f32, twice>;
       @compute @workgroup_size(SIZE) fn main(@builtin(global_invocation_id) id: vec3u) {
         tile[id.x % twice] = f32(id.x) * scale;
         if on { out[id.x] = tile[id.x % twice] + f32(shift); }
       }
       //@ SIZE = 3\n//@ scale = 0.5\n//@ on = true\n//@ out = zeros(6)\n//@ run main threads 6`,
      { out: [-1, -0.5, 0, 0.5, 1, 1.5] },
    ));

  it("set immediates, for each pass", () =>
    check(
      lab,
      `struct Push { at: u32, value: vec2f } var<immediate> push: Push; ${storage("out", "array<vec2f, 3>")}
       ${kernel} { out[push.at] = push.value * f32(push.at + 1); }
       //@ push.value = [1, 2]\n//@ run main workgroups 1 times 3 with push.at = pass`,
      { out: [1, 2, 2, 4, 3, 6] },
    ));

  it("show each pass its own uniforms, in any group and on both sides of the added bindings", () =>
    check(
      lab,
      `@group(0) @binding(0) var<uniform> a: u32; @group(0) @binding(9) var<uniform> b: u32;
       @group(1) @binding(0) var<storage> c: u32; ${storage("out", "array<u32, 3>", 0, 2)}
       ${kernel} { out[a] = b + c; }
       //@ run main workgroups 1 times 3 with a = pass, b = 10u << pass, c = 100 * pass`,
      { out: [10, 120, 240] },
    ));

  // The larger grids are split, and the largest takes several submissions on a software adapter.
  for (const [passes, workgroups] of [
    [1, 1],
    [2, 1],
    [3, 1],
    [4, 1],
    [2, 66000],
    [3, 66000],
    [101, 2000],
  ]) {
    // prettier-ignore
    it(`ping-pong ${passes} times over ${workgroups} workgroups, and a later step sees the result`, () =>
      check(
        lab,
        `@group(0) @binding(0) var<storage> a: Pair; ${storage("b", "Pair", 0, 1)} ${storage("out", "vec2u", 1)}
         struct Pair { x: u32, y: u32 }
         @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
           if id.x == 0 { b.x = a.x + 1; }
           if id.x == ${workgroups - 1} { b.y = 0; while b.y < a.y + 2 { b.y++; } }
         }
         @compute @workgroup_size(1) fn last() { out = vec2(b.x, b.y) * 2; }
         //@ a = [5, 0]\n//@ run main workgroups ${workgroups} times ${passes} swap a b\n//@ run last workgroups 1`,
        { b: [5 + passes, 2 * passes], out: [10 + 2 * passes, 4 * passes] },
        { timeout: 20_000 },
      ));
  }

  it("copy and keep snapshots between the steps of one submission", async () => {
    const result = await start(
      lab,
      `${storage("a", "vec2i")} ${storage("b", "vec2i", 1)} ${kernel} { a = a * 2 + b; }
       //@ a = [1, -1]\n//@ b = [0, 0]\n${once}\n//@ expect a = [2, -2]\n//@ copy a to b
       ${once}\n//@ expect a = [6, -6]\n${once}\n//@ expect a = [14, -14]\n//@ expect b = [2, -2]`,
    );
    assert.deepEqual([result.ok, result.verdicts.length, result.statistics.submissions], [true, 4, 1]);
  });
});
