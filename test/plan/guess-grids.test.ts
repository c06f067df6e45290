import { useGuesses } from "./guess-kernels.ts";

describe("guessed grids, loops and textures", () => {
  const guesses = useGuesses();

  guesses(
    "a loop may stride over the grid",
    `
      uniform n: u32; write x: [f32];
      main(64) { for (var i = g.x; i < n; i += groups.x * 64) { x[i] *= 2; } }`,
    { guessed: ["n = 1024", "x = random(1024, -1, 1)", "run main threads 1024"] },
    { given: ["x = random(1234)", "run main workgroups 2"], guessed: ["n = 1234"] },
  );

  guesses(
    "by a uniform too",
    `
      uniform n: vec2u; write x: [f32];
      main(64) { for (var i = g.x; i < n.x; i += n.y) { x[i] *= 2; } }`,
    { guessed: ["n = [1024, 1024]", "x = random(1024, -1, 1)", "run main threads 1024"] },
  );

  guesses(
    "a grid that wraps is covered once, with cells of zero and one",
    `
      uniform s: vec2u; read c: [u32]; write n: [u32];
      fn at(x: u32, y: u32) -> u32 { return (y % s.y) * s.x + x % s.x; }
      main(8, 8) {
        var k = 0u;
        for (var j = 0u; j < 3; j++) {
          for (var i = 0u; i < 3; i++) { k += c[at(g.x + i - 1, g.y + j - 1)]; }
        }
        n[at(g.x, g.y)] = u32(k == 3);
      }`,
    { guessed: ["s = [32, 32]", "c = random([32, 32], 0, 2)", "n = zeros([32, 32])", "run main threads 32, 32"] },
    {
      given: ["s = [104,48]"],
      guessed: ["c = random([48, 104], 0, 2)", "n = zeros([48, 104])", "run main threads 104, 48"],
    },
  );

  guesses(
    "a stencil keeps a margin from its sizes",
    `
      uniform n: vec3u; read a: [f32]; write b: [f32];
      fn at(p: vec3u) -> u32 { return p.x + n.x * (p.y + n.y * p.z); }
      main(4, 4, 4) {
        if (any(g == vec3u(0)) || any(g >= n - 1)) { return; }
        b[at(g)] = a[at(g + vec3u(1, 0, 0))] + a[at(g - vec3u(0, 0, 1))] + a[at(g + vec3u(0, 0, 1))];
      }`,
    {
      guessed: [
        "n = [32, 32, 32]",
        "a = random([32, 32, 32], -1, 1)",
        "b = zeros([31, 32, 32])",
        "run main threads 31, 31, 31",
      ],
    },
    {
      given: ["a = random([5,9,14])"],
      guessed: ["n = [14, 9, 5]", "b = zeros([4, 9, 14])", "run main threads 13, 8, 4"],
    },
  );

  guesses(
    "sizes may be floats, and the ends of a range differ",
    `
      struct P { res: vec2f, lo: vec2f, hi: vec2f, it: u32 }
      uniform p: P; write o: [u32];
      main(8, 8) {
        if (f32(g.x) >= p.res.x || f32(g.y) >= p.res.y) { return; }
        let c = mix(p.lo, p.hi, vec2f(g.xy) / p.res);
        var z = vec2f();
        var i = 0u;
        for (; i < p.it && dot(z, z) < 4; i++) {
          z = vec2f(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        }
        o[g.y * u32(p.res.x) + g.x] = i;
      }`,
    {
      guessed: [
        "p = { res: [32, 32], lo: [0.25, 0.25], hi: [1, 1], it: 32 }",
        "o = zeros([32, 32])",
        "run main threads 32, 32",
      ],
    },
  );

  guesses(
    "every loop gets on",
    `
      struct P { s: u32, b: u32, n: u32, dt: f32, t: f32, st: u32 }
      uniform p: P; write o: [f32];
      main(64) {
        var c = 0.0;
        for (var i = p.s; i < p.n; i *= p.b) { c += 1; }
        for (var t = 0.0; t < p.t; t += p.dt) { c += 1; }
        for (var i = i32(p.n); i > 0; i -= i32(p.st)) { c += 1; }
        o[g.x] = c;
      }`,
    { guessed: ["p = { s: 2, b: 2, n: 32, dt: 0.5, t: 0.5, st: 1 }", "o = zeros(1024)", "run main threads 1024"] },
  );

  guesses(
    "a loop may be written as translators do",
    `
      uniform n: u32; read a: [f32]; write o: [f32];
      main(64) {
        var i = 0u;
        var s = 0.0;
        loop {
          let e = i;
          if (e < n) {} else { break; }
          { let e2 = i; s = s + a[g.x * n + e2]; }
          continuing { let e3 = i; i = (e3 + 1u); }
        }
        o[g.x] = s;
      }`,
    { guessed: ["n = 32", "a = random([1024, 32], -1, 1)", "o = zeros(1024)", "run main threads 1024"] },
  );

  guesses(
    "the gap of a scan is not zero",
    `
      uniform off: u32; read a: [u32]; write b: [u32];
      main(64) {
        if (g.x >= arrayLength(&a)) { return; }
        if (g.x >= off) { b[g.x] = a[g.x] + a[g.x - off]; } else { b[g.x] = a[g.x]; }
      }`,
    { guessed: ["off = 2", "a = random(1024, 1, 100)", "b = zeros(1024)", "run main threads 1024"] },
    {
      given: ["run main times 4 swap a b with off = 1u << pass"],
      guessed: ["a = random(1024, 1, 100)", "b = random(1024, 1, 100)", "run main threads 1024"],
    },
  );

  guesses(
    "a buffer between steps is as long as what is written to it",
    `
      uniform n: u32; read x: [f32]; write t: [f32]; write r: [f32];
      var<workgroup> sh: array<f32, 64>;
      main_a(64) {
        var v = 0.0;
        if (g.x < n) { v = x[g.x]; }
        sh[l.x] = v;
        workgroupBarrier();
        if (l.x == 0) {
          var s = 0.0;
          for (var i = 0; i < 64; i++) { s += sh[i]; }
          t[w.x] = s;
        }
      }
      main_b(1) {
        var s = 0.0;
        for (var i = 0u; i < arrayLength(&t); i++) { s += t[i]; }
        r[0] = s;
      }`,
    {
      given: ["x = random(5000)", "run main_a", "run main_b"],
      guessed: [
        "n = 5000",
        "t = random(79, -1, 1)",
        "r = zeros(1)",
        "run main_a threads 5000",
        "run main_b workgroups 1",
      ],
    },
  );

  guesses(
    "a level needs a larger texture",
    `
      uniform lv: u32; texture s: texture_2d<f32>; texture d: texture_storage_2d<rgba8unorm, write>;
      main(8, 8) {
        if (any(g.xy >= textureDimensions(d))) { return; }
        textureStore(d, g.xy, textureLoad(s, g.xy * 2, lv) + textureLoad(s, g.xy * 2 + 1, lv));
      }`,
    { guessed: ["lv = 1", "s = random([256, 256], 0, 1)", "d = zeros([64, 64])", "run main threads 64, 64"] },
  );

  guesses(
    "textures have the same layers",
    `
      texture s: texture_2d_array<f32>; texture d: texture_storage_2d_array<rgba16float, write>;
      main(8, 8) {
        let n = textureDimensions(s);
        if (any(g.xy >= n) || g.z >= textureNumLayers(s)) { return; }
        textureStore(d, g.xy, g.z, textureLoad(s, g.xy, g.z, 0));
      }`,
    { guessed: ["s = random([2, 64, 64], 0, 1)", "d = zeros([2, 64, 64])", "run main threads 64, 64, 2"] },
    { given: ["s = random([3,20,33])"], guessed: ["d = zeros([3, 20, 33])", "run main threads 33, 20, 3"] },
  );
});
