import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { accessOf, describeAccess, sitesAt } from "../../src/wgsl/access.ts";
import { analyze } from "../../src/wgsl/module.ts";
import { useTint } from "./tint.ts";

describe("access inference", () => {
  const tint = useTint();

  describe("gives Tint's answers for", () => {
    const rows = readFileSync(new URL("../cases/access.jsonl", import.meta.url), "utf8")
      .trim()
      .split("\n");
    for (const { name, source, entries } of rows.map((row) => JSON.parse(row))) {
      it(name, () => {
        const module = analyze(source);
        assert.deepEqual(module.syntax.errors, []);
        const found = module.kernels.map((kernel) => {
          const bindings = kernel.bindings.map(({ variable, writes }) => {
            const slot = `${variable.slot.group}:${variable.slot.binding}`;
            // Tint has no answer where the mode cannot be changed.
            const known = "writes" in (entries[kernel.name].bindings[slot] ?? {});
            return [slot, { minSize: kernel.minimumSize(variable), ...(known && { writes }) }];
          });
          return [kernel.name, { workgroupSize: kernel.workgroupSize(), bindings: Object.fromEntries(bindings) }];
        });
        assert.deepEqual(Object.fromEntries(found), entries);
      });
    }
  });

  const prelude = `struct Pair { a: u32, b: u32 }
    struct State { one: Pair, other: Pair, count: atomic<u32>, items: array<Pair> }
    @group(0) @binding(0) var<storage, read_write> s: State;
    @group(0) @binding(1) var image: texture_storage_2d<r32uint, read_write>;
    @group(0) @binding(2) var photo: texture_2d<f32>;
    @group(0) @binding(3) var smoothly: sampler;
    @group(0) @binding(4) var<storage, read_write> raw: buffer;
    var<workgroup> w: Pair;
    alias P = ptr<storage, Pair, read_write>;
    fn getA(p: P) -> u32 { return p.a; }
    fn setB(p: P) { let q = &(*p).b; *q = 1; }
    fn copy(to: P, n: u32) { to.a = getA(to) + n; setB(to); }
    fn ignore(p: P) {}
    fn size(p: ptr<storage, State, read_write>) -> u32 { return arrayLength(&p.items); }
    fn paint(t: texture_storage_2d<r32uint, read_write>) { textureStore(t, vec2(0), vec4u()); }
    fn look(t: texture_2d<f32>, by: sampler) { _ = textureSampleLevel(t, by, vec2f(), 0); }`;
  const leaves = ["s.one.a", "s.one.b", "s.other.a", "s.other.b", "s.count", "s.items.a", "s.items.b", "w.a", "w.b"];

  /** `expected` has every leaf that is not unused, and any other place of interest. */
  function check(body: string, expected: Record<string, string>) {
    it(body, async () => {
      const text = `${prelude} @compute @workgroup_size(1) fn main() { ${body} }`;
      assert.equal(await tint.compileError(text), undefined);
      const { uses } = analyze(text).kernel("main");
      for (const place of [...leaves, "image", "photo", "raw", ...Object.keys(expected)]) {
        const [, name, path] = /(\w+)(.*)/.exec(place);
        const sites = uses.find(({ variable }) => variable.name === name)?.sites ?? [];
        assert.equal(describeAccess(accessOf(sitesAt(sites, path))), expected[place] ?? "unused", place);
      }
    });
  }

  const both = "read and written";
  check("s.one.a = s.other.b;", { "s.one.a": "written", "s.other.b": "read", s: both });
  check("s.one = w;", { "s.one.a": "written", "s.one.b": "written", "w.a": "read", "w.b": "read" });
  check("s.items[s.one.a].b += 1; w.a--;", { "s.one.a": "read", "s.items.b": both, "w.a": both });
  check("let p = &s.items[w.a]; let q = &p.b; *q = 1;", { "w.a": "read", "s.items.b": "written" });
  check("let p = &s.one; _ = p; ignore(p);", { s: "unused" });
  check("var v = s.one; v.a = 1; let p = &v; p.b = 2;", { "s.one.a": "read", "s.one.b": "read" });
  check("copy(&s.other, w.a);", { "w.a": "read", "s.other.a": "read and written", "s.other.b": "written" });
  check("setB(&s.one); _ = getA(&s.items[0]);", { "s.one.b": "written", "s.items.a": "read" });
  check("_ = size(&s);", { s: "only measured", "s.items": "only measured" });
  check("_ = atomicLoad(&s.count);", { "s.count": "read atomically" });
  check("let p = &s.count; atomicStore(p, w.b);", { "s.count": "written atomically", "w.b": "read" });
  check("atomicMax(&s.count, 1);", { "s.count": `${both} atomically` });
  check("_ = workgroupUniformLoad(&w.a);", { "w.a": "read" });
  check("loop { let p = &s.one; continuing { p.a = 1; break if w.b > 0; } }", { "s.one.a": "written", "w.b": "read" });
  check("for (w.a = 0; w.b < 1; setB(&s.one)) {}", { "w.a": "written", "w.b": "read", "s.one.b": "written" });
  check("switch w.a { case 1 { s.one.a = 1; } default {} }", { "w.a": "read", "s.one.a": "written" });
  check("let s = &s.one; { let s = &w; s.a = 1; } s.b = 1;", { "w.a": "written", "s.one.b": "written" });
  check("if false { var w = Pair(); w.a = 1; } else if w.b > 0 {}", { "w.b": "read" });
  check("paint(image);", { image: "written" });
  check("let t = image; _ = textureLoad(t, vec2(0));", { image: "read" });
  check("look(photo, smoothly);", { photo: "read", smoothly: "read" });
  check("_ = textureDimensions(image); _ = textureNumLevels(photo);", {
    image: "only measured",
    photo: "only measured",
  });
  check("_ = bufferLength(&raw);", { raw: "only measured" });
  check("let p = bufferView<Pair>(&raw, w.a); setB(p);", { raw: "written", "w.a": "read" });

  it("keeps entry points apart, and finds each site", () => {
    const module = analyze(`${prelude}
      @compute @workgroup_size(1) fn first() { _ = getA(&s.one); }
      @compute @workgroup_size(1) fn second() { s.one.b++; setB(&s.other); }`);
    const sites = (name) =>
      module.kernel(name).uses[0].sites.map(({ kind, path, expression }) => [kind, path, module.textOf(expression)]);
    assert.deepEqual(sites("first"), [["read", ".one.a", "p.a"]]);
    assert.deepEqual(sites("second"), [
      ["update", ".one.b", "s.one.b"],
      ["write", ".other.b", "*q"],
    ]);
  });
});
