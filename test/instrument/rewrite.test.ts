import assert from "node:assert/strict";
import { check, kernel, once, start, storage } from "../gpu/check.ts";
import { useLab } from "../harness/lab.ts";

/** `n` is 5, which the compiler cannot know, so a loop up to it is metered. */
const bindings = `@group(0) @binding(1) var<uniform> n: u32; ${storage("out", "u32")}\n//@ n = 5\n//@ out = 0\n`;
const sum = "for (var k = 0u; k < n; k++) { out += k; }";
const ids = "@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_index) index: u32";

/** Each leaves 10 in `out`. */
const shaders = {
  "our own prefix": `const lab_control = 0u; var<private> llab_fuel: u32; ${kernel} { ${sum} out += lab_control + llab_fuel; }`,
  "names beyond ASCII": `/* 🎲 */ @compute @workgroup_size(1) fn main(@builtin(workgroup_id) größe: vec3u) { ${sum} out += größe.x; }`,
  "parameters named as types": `struct Ids { @builtin(num_workgroups) all: vec3u }
    @compute @workgroup_size(1) fn main(@builtin(workgroup_index) vec3u: u32, @builtin(local_invocation_index) Ids: u32, ids: Ids) { out = 9 + ids.all.x + vec3u + Ids; }`,
  "a local that hides the return type": `fn f() -> u32 { let u32 = 10u; loop { if n > 0 { return u32; } } } ${kernel} { out = f(); }`,
  "a module's own `vec3u`, `bool`, `array` and `ptr`": `alias vec3u = f32; struct bool { x: vec3u } fn array(b: bool) -> u32 { return u32(b.x); } const ptr = 0;
    fn make() -> bool { loop { if n > 0 { return bool(); } } } ${kernel} { ${sum} out += array(make()) + ptr; }`,
  "counted loops that are empty, negative or at the end of their type": `${kernel} { for (var k = n; k < 2; k++) { out += 100; } for (var k = -i32(n); k < -3; k += 1) { out += u32(-k); }
    for (var k = ~n + 4; k < 0xffffffff; k = k + 1) { out++; } for (var k: i32; k < -i32(n); k++) { out += 100; } }`,
  "a huge bound that `break` or `return` cuts short": `fn f() { for (var k = 0u; k < ~n; k++) { out++; if k == 4 { return; } } } ${kernel} { f(); for (var k = 0u; k < ~n; k++) { out++; if k == 4 { break; } } }`,
  "bounds that change in the loop": `var<private> p = 1u; fn grow() { p = 2; } fn f(q: ptr<function, u32>) { for (var k = 0u; k < *q; k++) { *q = 2; out++; } }
    ${kernel} { var a = 1u; for (var k = 0u; k < a; k++) { a = 2; out++; } for (var k = 0u; k < p; k++) { grow(); out++; } a = 1; f(&a);
      a = 1; let r = &a; for (var k = 0u; k < *r; k++) { a = 2; out++; } for (var k = 0u; k < 4 - k - n / 9; k++) { out++; } }`,
  "a start that has an effect": `fn f() -> u32 { out += 5; return 0; } ${kernel} { for (var k = f(); k < n; k++) { out++; } }`,
  "a module's own `min` in a bound": `fn min(a: u32) -> u32 { return a; } const max = 0u; ${kernel} { for (var k = max; k < n + max; k++) { out += min(k); } }`,
  "variables that start each pass as zero": `struct S { a: array<u32, 2> } fn f() -> u32 { var c: u32; c++; return c; }
    ${kernel} { for (var k = 0u; k < n; k++) { var s: S; var v:vec2<u32>; s.a[k % 2]++; v.x += f(); out += s.a[0] + s.a[1]; for (var j: u32; j < v.x; j++) { out++; } } }`,
  "a shadowed counter": `${kernel} { for (var k = 0u; k < n; k++) { var k = k; out += k; k = 0; } }`,
  "attributes on loops and blocks": `${kernel} @diagnostic(off, derivative_uniformity) {
    @diagnostic(off, derivative_uniformity) for (var k = 0u; k < n; k++) @diagnostic(off, derivative_uniformity) { out += k; }
    @diagnostic(off, derivative_uniformity) loop @diagnostic(off, derivative_uniformity) { break; } }`,
  "braces and brackets in comments": `fn f /* ( { */ (a: u32) /* { */ { for (var k = 0u; k < a; k++) /* { */ { out += k; workgroupBarrier(); } }
    ${kernel} { @diagnostic(off, derivative_uniformity) /* { */ { f /* ( */ (n); while out < 3 @diagnostic(off, derivative_uniformity) /* { */ {} } } // }`,
  "no spaces": `fn f()->u32{loop{while(out<n*2){out++;}return 0;}}${kernel}{for(;f()>0;){}}`,
  "loops in `continuing` and `switch`": `${kernel} { loop { switch n { case 5: { while out < 4 { out++; } continue; } default: {} } continuing { while out < 10 { out++; } break if true; } } }`,
  "a function that ends in `if` and `else`": `fn f() -> array<u32, 2> { ${sum} if n > 0 { return array(0, 0); } else { return array(1, 1); } } ${kernel} { let zero = f()[0]; out += zero; }`,
  "other stages that share a function": `fn f() -> u32 { var s = 0u; for (var k = 0u; k < n; k++) { s += k; } return s; }
    @vertex fn v() -> @builtin(position) vec4f { return vec4f(f32(f())); } @fragment fn p() -> @location(0) u32 { return f(); } ${kernel} { out = f(); }`,
  "a function that no kernel calls": `fn f() { for (var k = 0u; k < n; k++) { out += k; storageBarrier(); } } fn unused() { f(); } ${kernel} { f(); }`,
  "barriers two calls deep, in a loop's header": `fn f(k: u32,) -> u32 { for (var j = 0u; j < n; j++) { workgroupBarrier(); } return k + 1; } fn g(k: u32) -> u32 { return f(f(k) - 1); }
    ${kernel} { for (var k = g(0) - 1; g(k) <= n; k = g(k)) { out += k; } }`,
  "a barrier that depends on a helper's loop": `fn f() -> u32 { var s = 0u; while s < n { s++; } return s; } ${kernel} { for (var k = 0u; k < f(); k++) { out += k; workgroupBarrier(); } }`,
  "one helper for uniform and other values": `fn f(a: u32) -> u32 { workgroupBarrier(); var s = 0u; while s < a { s++; } return s; }
    @compute @workgroup_size(1) fn main(${ids}) { out = f(index); if f(n) > group.x { workgroupBarrier(); out += 10; } }`,
  "a barrier after a loop that returns": `${kernel} { for (var k = 0u; k < n; k++) { if k > n { return; } out += k; } storageBarrier(); }`,
  "a loop that never runs": `fn f() { ${sum} workgroupBarrier(); } ${kernel} { for (var k = 0; k < 0; k++) { f(); } out = 10; }`,
  "a second kernel without loops": `@compute @workgroup_size(1) fn other() { ${sum} } ${kernel} { out = 10; }`,
  "more loops beside a barrier than a function has parameters": `fn f() { storageBarrier(); if false { ${"while n == 0 {}".repeat(260)} } } ${kernel} { f(); ${sum} }`,
}; // prettier-ignore

describe("the rewrite for a GPU", () => {
  const lab = useLab({ timeout: 20_000 });

  for (const [name, code] of Object.entries(shaders))
    it(`keeps the result with ${name}`, () => check(lab, `${bindings}${code}\n${once}`, { out: [10] }));

  it("keeps the result with CRLF", () =>
    check(lab, `${bindings}${kernel} {\n${sum}\n}\n${once}`.replaceAll("\n", "\r\n"), { out: [10] }));

  const mix = "h = h * 1664525 + 1013904223;";
  for (const [name, passes, body] of [
    ["one loop", 2_000_000, `for (var k = 0u; k < n * 400000; k++) { ${mix} }`],
    ["nested loops", 2_000_000, `for (var j = 0u; j < n * 200; j++) { var k = 0u; while k < n * 400 { ${mix} k++; } }`],
    ["barriers in a callee", 500_000, "for (var j = 0u; j < n * 20000; j++) { h = f(h); }"],
  ]) {
    it(`lets a slow run finish from its first inputs: ${name}`, async () => {
      const text = `${bindings} fn f(seed: u32) -> u32 { var h = seed; for (var k = 0u; k < n; k++) { ${mix} storageBarrier(); } return h; }
        ${kernel} { out++; var h = out; ${body} out = h; }\n${once}`;
      let expected = 1;
      for (let k = 0; k < passes; k++) expected = (Math.imul(expected, 1664525) + 1013904223) >>> 0;
      await check(lab, text, { out: [expected] });
      const { data, statistics } = await start(lab, text);
      assert.deepEqual([...(await data.scalars(data.planned.outputs[0], "after"))], [expected]);
      assert.equal(statistics.submissions, 1, "a repeated run knows its fuel");
    });
  }
});
