import assert from "node:assert/strict";
import { useChecks } from "./check.ts";

const floats = "x: array<f32>";
const pair = "x: array<f32>\ny: array<f32>";
const params = "uniform p: P\nstruct P { n: u32, v: vec3f, k: i32 }";
const particles = "p: array<P>\nstruct P { v: vec2f, id: u32 }";
const tail = "t: T\nstruct T { size: vec2u, items: array<i32> }";
const nested = "o: O\nstruct I { a: u32, m: mat2x2f }\nstruct O { first: I, rest: array<I, 2> }";

describe("values in directives", () => {
  const { run, gives, refuses } = useChecks();

  describe("literals and constants", () => {
    gives(floats, "x = [1, -2.5, .5, 1e3, 0x10, 2f, -0.0, NaN, -Infinity,]", {
      x: [1, -2.5, 0.5, 1000, 16, 2, -0, NaN, -Infinity],
    });
    gives(`${floats}\nconst N = 2u;`, "x = [N * 2, sqrt(9.0), max(1, 2), array<f32, 2>(7, 8)[1]]", { x: [4, 3, 2, 8] });
    gives("x: array<f32, 3>", "x = 1.5", { x: [1.5, 1.5, 1.5] });
    gives(floats, "x = array(1, 2, 3) // a remark", { x: [1, 2, 3] });
    gives("x: array<u32>\ny: array<i32>", "x = [4294967295] ;; y = [-2147483648]", {
      x: [2 ** 32 - 1],
      y: [-(2 ** 31)],
    });
    gives("x: array<f16>", "x = [0.1, 65504, 1h]", { x: [0.0999755859375, 65504, 1] });
    gives("x: array<atomic<u32>>\ny: atomic<i32>", "x = [1, 2] ;; y = -3", { x: [1, 2], y: [-3] });
    for (const value of ["[1, 2, 3, 4, 5, 6]", "[[1, 2, 3], [4, 5, 6]]", "[vec3f(1, 2, 3), vec3(4, 5, 6)]"]) {
      gives("x: array<vec3f>\ny: f32\nkernel main() { y = x[1].x; }", `x = ${value}`, { y: [4] });
      gives("x: mat2x3f\ny: f32\nkernel main() { y = x[1][0]; }", `x = ${value}`, { y: [4] });
    }
    gives("x: array<vec2f, 2>", "x = vec2f(1, 2)", { x: [1, 2, 1, 2] });
    gives("x: mat2x2h", "x = mat2x2f(1, 2, 3, 4)", { x: [1, 2, 3, 4] });
    for (const value of [
      "{ k: -5, n: 1, v: [2, 3, 4] }",
      "[1, 2, 3, 4, -5]",
      "[1, [2, 3, 4], -5]",
      "P(1, vec3f(2, 3, 4), -5)",
    ])
      gives(params, `p = ${value}`, { p: [1, 2, 3, 4, -5] });
    gives(particles, "p = [{ v: [1, 2], id: 3 }, [4, 5, 6]]", { p: [1, 2, 3, 4, 5, 6] });
    gives(tail, "t = { size: [1, 2], items: [3, 4, 5] }", { t: [1, 2, 3, 4, 5] });
    gives(tail, "t = [1, 2, 3, 4]", { t: [1, 2, 3, 4] });
    gives(tail.replace("vec2u", "array<u32, 2>"), "t = [[1, 2], 5]", { t: [1, 2, 5] });
    gives(tail, "t = [[7, 8], range(2)]", { t: [7, 8, 0, 1] });
    gives("x: array<vec2u>", "x = [[[1, 2]], [[3, 4]]] ;; expect x = map(_, vec2u(1, 2) + 2 * row)");
    gives("var<immediate> k: vec2u;\ny: u32\nkernel main() { y = k.x + k.y; }", "k = [3, 4]", { y: [7] });

    refuses("x: array<u32>", "x = [1, «-1»]", /-1 does not fit `u32`.*0 to 4,294,967,295/);
    refuses("x: array<i32>", "x = [«1.5», 1]", /1.5 does not fit `i32`/);
    refuses("x: array<i32>", "x = «2147483648»", /does not fit `i32`/);
    refuses("x: array<f16>", "x = [«70000»]", /does not fit `f16`.* to 65504/);
    refuses(floats, "x = [«1e39»]", /does not fit `f32`/);
    refuses(floats, "x = «[]»", /at least one element/);
    refuses(floats, "x = [1, «size»]", /`size` is not declared/);
    refuses(floats, "x = [«1 / 0»]", /divides by zero/);
    refuses(floats, "x = [[1, 2], «[3]»]", /2 elements, but this has 1/);
    refuses(floats, 'x = «"a.csv"»', /file\("a.csv"\)/);
    refuses("x: array<vec3f>", "x = «[1, 2, 3, 0]»", /Padding is never typed/);
    refuses("x: array<f32, 4>", "x = «[1, 2]»", /takes 4 scalars, but this has 2/);
    refuses(params, "p = { «N»: 1 }", /no field `N`. Use `n`, `v` or `k`/);
    refuses(params, "p = «0.5»", /does not fit `u32`/);
    refuses(params, "expect p = «{}»", /at least one field/);
    refuses(particles, "p = [«{ id: 1 }»]", /lacks `v`/);
    refuses(floats, "«X» = 1", /not a binding.*Use `x`/);
  });

  describe("targets", () => {
    gives(params, "p = 0 ;; p.v.y = 2 ;; p.v[2] = 3 ;; p.k = -1", { p: [0, 0, 2, 3, -1] });
    gives(particles, "p = zeros(2) ;; p.id = range(_) ;; p[1].v = [7, 8] ;; p.v.x = 5", { p: [5, 0, 0, 5, 8, 1] });
    gives(particles, "p = { v: [[1, 2], [3, 4]], id: 9 }", { p: [1, 2, 9, 3, 4, 9] });
    gives(nested, "o = 0 ;; o.rest[1].m[1][0] = 7 ;; o.rest.a = [1, 2]", {
      o: [0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0, 0, 7, 0],
    });
    gives(tail, "t = zeros(3) ;; t.items[2] = -1", { t: [0, 0, 0, 0, -1] });
    gives(`${floats}\nconst N = 3;`, "x = zeros(N) ;; x[N - 1] = 1", { x: [0, 0, 1] });
    gives(floats, "x[5000] = 3 ;; expect x[5000] = 3");
    gives("run: array<u32>", "run = [1, 2] ;; run[0] = 3", { run: [3, 2] });

    refuses(floats, "x = zeros(3) ;; x[«3»] = 1", /Index 3 is past the end: `x` has 3 elements/);
    refuses(floats, "x[«-1»] = 1", /whole number from 0/);
    refuses(params, "p.v[«3»] = 1", /`p.v` has 3 elements/);
    refuses(params, "p.v.«w» = 1", /no field `w`/);
    refuses(tail, "t[«0»] = 1", /Index `t.items`/);
    refuses(particles, "p.id = «[1, 2]» ;; p.v = zeros(3)", /has 2 elements, but `p` has 3/);
  });

  describe("a later line wins", () => {
    gives(floats, "x = [1, 2, 3] ;; x[7] = 1 ;; x = [4]", { x: [4] });
    gives(floats, "x = [1, 2, 3] ;; x = fill(_, 9)", { x: [9, 9, 9] });
    gives(floats, "x = [1, 2] ;; x = zeros(_)", { x: [0, 0] });
    gives(floats, "run main ;; expect x = [2] ;; x = [1] ;; x = [2]");
    gives(floats, "x = [1, 2] ;; x = map(_, x[i] * 10) ;; x[0] = x[1] + 1", { x: [21, 20] });
    gives(pair, "y = map(_, x[i]) ;; y = map(2, y[i] + 1) ;; x = [1, 2] ;; x[0] = 5", { y: [6, 3] });
    gives(pair, "y = same(x) ;; x = [1, 2] ;; y = [3]", { x: [1, 2], y: [3] });
    gives("x: vec2f", "x.x = 1 ;; x.y = 2 ;; x = { x: x.y, y: x.x }", { x: [2, 1] });
    gives("x: vec2f", "x.x = 1 ;; x = [5, x.x]", { x: [5, 1] });
    it("makes each of a chain of lines once", async () => {
      const steps = Array.from({ length: 40 }, (_, k) => `x[${k + 1}] = x[${k}] + 1`);
      const { values } = await run(floats, ["x = zeros(41)", ...steps].join(";;"));
      assert.equal(values.x[40], 40);
    });
  });

  describe("generators", () => {
    gives("x: array<vec2u>", "x = range(2)", { x: [0, 1, 2, 3] });
    gives("x: array<vec3f>", "x = fill(2, [1, 2, 3])", { x: [1, 2, 3, 1, 2, 3] });
    gives(particles, "p = fill(2, { v: 1, id: 2 })", { p: [1, 1, 2, 1, 1, 2] });
    gives(tail, "t.size = 9 ;; t = fill(2, -1)", { t: [9, 9, -1, -1] });
    gives("x: array<array<u32, 2>, 2>", "x = map([2, 2], 10 * row + col)", { x: [0, 1, 10, 11] });
    gives("x: mat2x2f", "x = range(4)", { x: [0, 1, 2, 3] });
    gives(`${floats}\nconst i = 9;\nfn twice(v: u32) -> u32 { return 2 * v; }`, "x = map(3, twice(i))", {
      x: [0, 2, 4],
    });
    gives(floats, "x = [[0, 1], [10, 11]] ;; expect x = map(4, 10 * row + col)");
    gives(particles, "p = map(2, P(vec2f(f32(i), 1), i + 5))", { p: [0, 1, 5, 1, 1, 6] });
    gives("x: array<f16>", "x = map(2, f16(i) / 4)", { x: [0, 0.25] });
    gives(`${params}\nx: array<u32, 2>\ny: array<u32>`, "p = 3 ;; x = p.n ;; y = fill(2, p.n + 1)", {
      x: [3, 3],
      y: [4, 4],
    });
    gives(`${params}\nx: array<u32>`, "x = zeros(6) ;; p = [arrayLength(&x), [1, x[0], 2], 3]", { p: [6, 1, 0, 2, 3] });
    gives(pair, "x = [1, 2] ;; y = x", { y: [1, 2] });
    gives(pair, "y = zeros(2) ;; y = x ;; expect x = y");
    gives("x: array<f32, 2>\ny: array<f32>", "x = [1, 2] ;; y = x", { y: [1, 2] });

    for (const [type, low, high] of [
      ["f32", -1, 1],
      ["f32", 1000000, 1000001],
      ["f16", 1, 2],
      ["i32", -3, 3],
      ["u32", 2 ** 32 - 2, 2 ** 32],
    ]) {
      it(`random ${type} from ${low} up to ${high} is the same on each engine`, async () => {
        const lines = `x = random(20000, ${low}, ${high})`;
        const [gpu, cpu] = [
          await run(`x: array<${type}>`, lines),
          await run(`x: array<${type}>`, lines, { engine: "cpu" }),
        ];
        const { x } = gpu.values;
        assert.deepEqual(x, cpu.values.x);
        assert.ok(
          Math.min(...x) >= low && Math.min(...x) < low + 0.01 && Math.max(...x) < high && Math.max(...x) >= high - 1,
        );
      });
    }

    refuses(floats, "x = range(0, «4»)", /to end `range\(N\)`/);
    refuses("x: array<array<f32, 400000000>>", "x = fill(4, 1)", /2 GiB/, { code: "limit", place: "x" });
    refuses("x: array<array<f32, 400000000>>", "x = [«1», [2]]", /too large to fill/);
    refuses(floats, "x = zeros(«0»)", /whole number from 1/);
    refuses(floats, "x = zeros([2, «1.5»])", /not 1.5/);
    refuses(floats, "x = zeros([«]»)", /Expected a size/);
    refuses(floats, "x = zeros(«1e12»)", /4,294,967,295/);
    refuses("x: array<f32, 4>", "x = zeros(«5»)", /takes 4 elements, but this has 5/);
    refuses(floats, "x = «random(4, 1, 1)»", /there are none/);
    refuses("x: array<u32>", "x = random(4, «-1», 1)", /does not fit `u32`/);
    refuses("x: array<f16>", "x = «range(70000)»", /69999 does not fit `f16`/);
    refuses("x: array<u32>", "x = map(2, «i32(i) - 1»)", /-1 for `i` = 0/);
    refuses("x: array<u32>", "x = map(2, «f32(i) / 2»)", /0.5 for `i` = 1/);
    refuses(pair, "x = zeros(2) ;; y = map(3, «x[i]»)", /index 2 .* has 2 elements/);
    refuses(floats, "x = map(2, «now(x)»[i])", /only `expect`/);
    refuses(pair, "x = map(2, y[i]) ;; y = map(2, «x»[i]) ;; run main threads 1", /depends on itself/);
    refuses(pair, "x = [1, 2] ;; y = zeros(3) ;; y = «x»", /3 scalars, but this has 2/);
    for (const value of ["zeros(4000000000)", "map([4000000000, 4000000000], 1.0)", "random([60000, 60000])"])
      refuses(floats, `x = ${value}`, /2 GiB/, { code: "limit", place: "x" });
  });

  describe("overrides", () => {
    const code = `y: array<f32, 3>
      @id(7) override A: u32;
      override B = 0.5;
      override ON = false;
      kernel main() { y = array(f32(A), B, f32(ON)); }`;
    gives(code, "A = 3 ;; ON = true", { y: [3, 0.5, 1] });
    gives(code, "expect y = [A, B, 0] ;; A = 1 ;; A = A + 1 ;; B = f32(A) * 2", { y: [2, 4, 0] });
    gives("override N = 2u;\nx: array<u32>", "x = range(N) ;; N = 3", { x: [0, 1, 2] });
    refuses(code, "A = -1", /-1 does not fit `u32`/, { place: "A" });
    refuses(code, "ON = 2", /does not fit `bool`/, { place: "ON" });
    refuses(code, "B = NaN", /does not fit `f32`/, { place: "B" });
    refuses(code, "A = «[1]»", /takes one u32/);
    refuses(code, "y = fill(«A», 1)", /Give it one first/);
  });

  describe("textures and samplers", () => {
    const load = (type: string, call: string) => `t: ${type}\ny: vec4f\nkernel main() { y = vec4f(${call}); }`;
    const plain = load("texture_2d<f32>", "textureLoad(t, vec2(2, 1), 0)");
    const unsigned = load("texture_2d<u32>", "textureLoad(t, vec2(0), 0)");
    gives(plain, "t = map([2, 3], vec4f(f32(col), f32(row), 9, -1))", { y: [2, 1, 9, -1] });
    gives(plain, "t = texture([[1, 2, 3], [4, 5, 6]], { format: r32float })", { y: [6, 0, 0, 1] });
    gives(plain, 't = texture(fill([2, 3], [1, 0, 1, 0]), { format: "bgra8unorm" }) ;; t[5].g = 1', {
      y: [1, 1, 1, 0],
    });
    gives(plain, "t = texture(zeros([2, 3]), { format: rg16float }) ;; t = texture(0.1, { mips: 1 })", {
      y: [0.0999755859375, 0.0999755859375, 0, 1],
    });
    gives(plain, "t = texture(fill([2, 3], 1), { format: rgba8unorm-srgb })", { y: [1, 1, 1, 1] });
    gives(unsigned, "t = texture([1023, 2, 1, 3], { format: rgb10a2uint })", { y: [1023, 2, 1, 3] });
    gives(load("texture_1d<i32>", "textureLoad(t, 1, 0)"), "t = texture([5, -128], { format: r8sint })", {
      y: [-128, 0, 0, 1],
    });
    gives(
      load("texture_3d<u32>", "vec4(textureDimensions(t), textureLoad(t, vec3(1), 0).x)"),
      "t = map([2, 3, 4], i)",
      { y: [4, 3, 2, 17] },
    );
    gives(load("texture_2d_array<f32>", "textureLoad(t, vec2(0), 2, 0)"), "t = map([3, 2, 2], i)", { y: [8, 8, 8, 8] });
    gives(load("texture_depth_2d", "textureLoad(t, vec2(1, 0), 0)"), "t = [[0, 0.25]]", {
      y: [0.25, 0.25, 0.25, 0.25],
    });
    gives(
      load("texture_2d<f32>", "textureLoad(t, vec2(0), 1)"),
      "t = texture([[1, 2], [3, 6]], { format: r32float, mips: 2 })",
      { y: [3, 0, 0, 1] },
    );
    gives(
      `s: sampler\n${load("texture_cube<f32>", "textureSampleLevel(t, s, vec3(0, 1, 0), 0)")}`,
      "t = fill([2, 2], 2)",
      { y: [2, 2, 2, 2] },
    );
    gives(
      "t: texture_storage_2d<rgba8unorm, write>\nkernel main() { textureStore(t, g.xy, vec4f(f32(g.x), f32(g.y), 0.5, 1)); }",
      "t = zeros([2, 2]) ;; run main over t ;; expect t.g = map(_, row) ;; expect t[3].b = 0.5 ;; expect t[1] = [1, 0, 0.5, 1]",
    );

    const sampled = `s: sampler\n${load("texture_2d<f32>", "textureSampleLevel(t, s, vec2(1, 0.5), 0).x")}`;
    const row = "t = texture([[0, 4]], { format: r16float })";
    gives(sampled, row, { y: [4, 4, 4, 4] });
    gives(sampled, `${row} ;; s = { address: repeat }`, { y: [2, 2, 2, 2] });
    gives(sampled, `${row} ;; s = { address: "repeat" } ;; s.filter = nearest`, { y: [0, 0, 0, 0] });
    gives(
      `s: sampler_comparison\n${load("texture_depth_2d", "textureSampleCompareLevel(t, s, vec2(0.5), 0.75)")}`,
      "t = [[0.5]] ;; s = { compare: greater-equal }",
      { y: [1, 1, 1, 1] },
    );

    gives(plain, "t = texture(_, { format: r8unorm }) ;; expect y.w = 1");
    refuses(plain, "t = «{ format: r8unorm }»", /texture\(_, /);
    refuses(plain, "expect t = «texture(_)»", /needs values/);
    refuses(sampled, "s = { filter: «cubic» }", /Use `nearest` or `linear`/);
    refuses(sampled, "s = { «compare»: less }", /not an option/);
    refuses(plain, "t = texture(0, { format: «r32uint» })", /load as u32/);
    refuses(plain, "t = texture(0, { format: «bc1-rgba-unorm» })", /not an uncompressed format/);
    refuses(plain, "t = texture(zeros([4, 4]), { mips: «4» })", /at most 3 mip levels/);
    refuses(plain, "t = «zeros([2, 2, 2])»", /\[height, width\]/);
    refuses(plain, "t = texture(«255», { format: rgba8unorm })", /255 does not fit `rgba8unorm`/);
    refuses(plain, "t = texture(«NaN», { format: rgba8unorm })", /NaN does not fit/);
    refuses(plain, "t = texture(«map([2, 3], i)», { format: r8unorm })", /2 does not fit `r8unorm`/);
    refuses(unsigned, "t = texture(«range(300)», { format: r8uint })", /299 does not fit/);
    refuses(unsigned, "t = texture(«random(16)», { format: rgb10a2uint })", /99 does not fit/);
    refuses(plain, "t = zeros([6, 4]) ;; expect t = «zeros([1, 4])»", /4 elements, but `t` has 24/);
    refuses(plain, "t = zeros([2, 3]) ;; expect t = «zeros([3, 2])»", /3 × 2.*2 × 3/);
    refuses(plain, "y = «texture(0)»", /not a texture/);
  });
});
