import { useGuesses } from "./guess-kernels.ts";

describe("guessed relations", () => {
  const guesses = useGuesses();

  guesses(
    "a size holds the blocks that it is divided into",
    `
      struct P { M: u32, N: u32, K: u32 }
      uniform p: P; read q: [u32]; read sc: [f32]; read x: [f32]; write o: [f32];
      main(8, 8) {
        if (g.x >= p.N || g.y >= p.M) { return; }
        var t = 0.0;
        for (var b = 0u; b < p.K / 64; b++) {
          for (var j = 0u; j < 8; j++) {
            let wd = q[(g.x * p.K / 8) + b * 8 + j];
            for (var n = 0u; n < 8; n++) {
              t += f32((wd >> (4 * n)) & 15) * sc[g.x * (p.K / 64) + b] * x[g.y * p.K + b * 64 + j * 8 + n];
            }
          }
        }
        o[g.y * p.N + g.x] = t;
      }`,
    {
      guessed: [
        "p = { M: 32, N: 32, K: 128 }",
        "q = random(512, 0, 4294967296)",
        "sc = random([32, 2], -1, 1)",
        "x = random([32, 128], -1, 1)",
        "o = zeros([32, 32])",
        "run main threads 32, 32",
      ],
    },
  );

  guesses(
    "without a guard, a stride covers the grid",
    `
      struct P { M: u32, N: u32, K: u32 }
      uniform p: P; read a: [f32]; read b: [f32]; write c: [f32];
      main(16, 16) {
        let r = g.y * 4;
        let q = g.x * 4;
        var s: array < array<f32, 4>, 4 >;
        for (var k = 0u; k < p.K; k++) {
          for (var i = 0u; i < 4; i++) {
            for (var j = 0u; j < 4; j++) { s[i][j] += a[(r + i) * p.K + k] * b[k * p.N + q + j]; }
          }
        }
        for (var i = 0u; i < 4; i++) {
          for (var j = 0u; j < 4; j++) { c[(r + i) * p.N + q + j] = s[i][j]; }
        }
      }`,
    {
      guessed: [
        "p = { N: 128, K: 32 }",
        "a = random([128, 32], -1, 1)",
        "b = random([32, 128], -1, 1)",
        "c = zeros([128, 128])",
        "run main threads 32, 32",
      ],
    },
  );

  guesses(
    "a window moves by little",
    `
      struct P { N: u32, C: u32, H: u32, W: u32, kh: u32, kw: u32, sh: u32, sw: u32 }
      uniform p: P; read x: [f32]; write o: [f32];
      main(64) {
        let OH = (p.H - p.kh) / p.sh + 1;
        let OW = (p.W - p.kw) / p.sw + 1;
        if (g.x >= p.N * p.C * OH * OW) { return; }
        let ox = g.x % OW;
        let oy = (g.x / OW) % OH;
        let c = g.x / (OW * OH);
        var m = - 1e30;
        for (var j = 0u; j < p.kh; j++) {
          for (var i = 0u; i < p.kw; i++) {
            m = max(m, x[(c * p.H + oy * p.sh + j) * p.W + ox * p.sw + i]);
          }
        }
        o[g.x] = m;
      }`,
    {
      guessed: [
        "p = { N: 16, C: 16, H: 16, W: 16, kh: 3, kw: 3, sh: 2, sw: 2 }",
        "x = random(65519, -1, 1)",
        "o = zeros(12544)",
        "run main threads 12544",
      ],
    },
  );

  guesses(
    "a transpose swaps the shape",
    `
      uniform d: vec2u; read a: [f32]; write o: [f32];
      var<workgroup> t: array < array<f32, 17>, 16 >;
      main(16, 16) {
        if (g.x < d.x && g.y < d.y) { t[l.y][l.x] = a[g.y * d.x + g.x]; }
        workgroupBarrier();
        let x = w.y * 16 + l.x;
        let y = w.x * 16 + l.y;
        if (x < d.y && y < d.x) { o[y * d.y + x] = t[l.x][l.y]; }
      }`,
    { guessed: ["d = [32, 32]", "a = random([32, 32], -1, 1)", "o = zeros([32, 32])", "run main threads 32, 32"] },
    { given: ["a = random([20,50])"], guessed: ["d = [50, 20]", "o = zeros([50, 20])", "run main threads 64, 32"] },
  );

  guesses(
    "a guard may be a function that returns early",
    `
      uniform n: u32; write a: [f32];
      fn bump(q: ptr < storage, f32, read_write > ) { * q += 1; }
      fn ok(i: u32) -> bool { if (i >= n) { return false; } return true; }
      main(64) { if (!ok(g.x)) { return; } bump(&a[g.x]); }`,
    { guessed: ["n = 1024", "a = random(1024, -1, 1)", "run main threads 1024"] },
  );

  guesses(
    "a count fits a fixed array, and kinds are those of a switch",
    `
      struct L { p: vec4f, kind: u32 }
      struct S { n: u32, l: array<L, 8> }
      uniform s: S; write o: [f32];
      main(64) {
        var t = 0.0;
        for (var i = 0u; i < s.n; i++) {
          switch s.l[i].kind {
            case 0: { t += 1; }
            case 2: { t += s.l[i].p.x; }
            default: {}
          }
        }
        o[g.x] = t;
      }`,
    {
      guessed: [
        "s = { n: 8, l: { p: random(_, -1, 1), kind: random(_, 0, 3) } }",
        "o = zeros(1024)",
        "run main threads 1024",
      ],
    },
  );

  guesses(
    "the ends of an edge differ",
    `
      struct E { a: u32, b: u32, rest: f32 }
      read e: [E]; read pos: [vec4f]; write f: [vec4f];
      main(64) {
        if (g.x >= arrayLength(&e)) { return; }
        let d = pos[e[g.x].a].xyz - pos[e[g.x].b].xyz;
        f[g.x] = vec4f(normalize(d) * (length(d) - e[g.x].rest), 0);
      }`,
    {
      guessed: [
        "e = { a: range(1024), b: map(1024, i + 1), rest: random(1024, -1, 1) }",
        "pos = random(1025, 0.125, 1)",
        "f = zeros(1024)",
        "run main threads 1024",
      ],
    },
  );

  guesses(
    "an iteration gets numbers that it converges for",
    `
      uniform tol: f32; write a: [f32];
      main(64) {
        var x = 1.0;
        while (abs(x * x - a[g.x]) > tol) { x = (x + a[g.x] / x) / 2; }
        a[g.x] = x;
      }`,
    { guessed: ["tol = 0.5", "a = random(1024, 0.125, 1)", "run main threads 1024"] },
  );

  guesses(
    "only a counter starts from ascending data",
    `
      read a: [u32]; read b: [u32]; write o: [u32];
      main(64) {
        var x = a[g.x];
        var y = b[g.x];
        while (x != y) { if (x > y) { x -= y; } else { y -= x; } }
        o[g.x] = x;
      }`,
    { guessed: ["a = random(1024, 1, 9)", "b = random(1024, 1, 9)", "o = zeros(1024)", "run main threads 1024"] },
  );
});
