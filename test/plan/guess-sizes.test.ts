import { useGuesses } from "./guess-kernels.ts";

describe("guessed sizes", () => {
  const guesses = useGuesses();

  guesses(
    "a bound on the id is the length, and an unused field is left out",
    `
      struct P { n: u32, a: f32, pad: vec2u }
      uniform p: P; read x: [f32]; write y: [f32];
      main(64) { if (g.x >= p.n) { return; } y[g.x] = p.a * x[g.x] + y[g.x]; }`,
    {
      guessed: [
        "p = { n: 1024, a: 0.5 }",
        "x = random(1024, -1, 1)",
        "y = random(1024, -1, 1)",
        "run main threads 1024",
      ],
    },
    {
      given: ["x = random(1000)"],
      guessed: ["p = { n: 1000, a: 0.5 }", "y = random(1000, -1, 1)", "run main threads 1000"],
    },
    {
      given: ["p.n = 77"],
      guessed: ["p = { a: 0.5 }", "x = random(77, -1, 1)", "y = random(77, -1, 1)", "run main threads 77"],
    },
    { given: ["x = random(1000)", "y = random(300)"], guessed: ["p = { n: 300, a: 0.5 }", "run main threads 300"] },
    {
      given: ["run main over y"],
      guessed: ["p = { n: 1024, a: 0.5 }", "x = random(1024, -1, 1)", "y = random(1024, -1, 1)"],
    },
    {
      given: ["run main workgroups 3"],
      guessed: ["p = { n: 192, a: 0.5 }", "x = random(192, -1, 1)", "y = random(192, -1, 1)"],
    },
  );

  guesses(
    "the sizes of matrices agree",
    `
      uniform d: vec3u; read a: [f32]; read b: [f32]; write c: [f32];
      main(8, 8) {
        if (g.y >= d.x || g.x >= d.z) { return; }
        var s = 0.0;
        for (var k = 0u; k < d.y; k++) { s += a[g.y * d.y + k] * b[k * d.z + g.x]; }
        c[g.y * d.z + g.x] = s;
      }`,
    {
      guessed: [
        "d = [32, 32, 32]",
        "a = random([32, 32], -1, 1)",
        "b = random([32, 32], -1, 1)",
        "c = zeros([32, 32])",
        "run main threads 32, 32",
      ],
    },
    {
      given: ["a = random([37,50])", "b = random([50,21])"],
      guessed: ["d = [37, 50, 21]", "c = zeros([37, 21])", "run main threads 21, 37"],
    },
    {
      given: ["d = [5,7,11]"],
      guessed: [
        "a = random([5, 7], -1, 1)",
        "b = random([7, 11], -1, 1)",
        "c = zeros([5, 11])",
        "run main threads 11, 5",
      ],
    },
    {
      given: ["a = random(600)"],
      guessed: ["d = [24, 24, 24]", "b = random([24, 24], -1, 1)", "c = zeros([24, 24])", "run main threads 24, 24"],
    },
    {
      given: ["run main over c"],
      guessed: [
        "d = [32, 32, 32]",
        "a = random([32, 32], -1, 1)",
        "b = random([32, 32], -1, 1)",
        "c = zeros([32, 32])",
      ],
    },
  );

  guesses(
    "tiles do not change the sizes",
    `
      struct D { M: u32, N: u32, K: u32 }
      uniform d: D; read a: [f32]; read b: [f32]; write c: [f32];
      var<workgroup> ta: array<f32, 256>;
      var<workgroup> tb: array<f32, 256>;
      main(16, 16) {
        let row = w.y * 16 + l.y;
        let col = w.x * 16 + l.x;
        var s = 0.0;
        for (var t = 0u; t < (d.K + 15) / 16; t++) {
          let ac = t * 16 + l.x;
          let br = t * 16 + l.y;
          ta[l.y * 16 + l.x] = select(0.0, a[row * d.K + ac], row < d.M && ac < d.K);
          if (br < d.K && col < d.N) { tb[l.y * 16 + l.x] = b[br * d.N + col]; } else { tb[l.y * 16 + l.x] = 0; }
          workgroupBarrier();
          for (var k = 0u; k < 16; k++) { s += ta[l.y * 16 + k] * tb[k * 16 + l.x]; }
          workgroupBarrier();
        }
        if (row < d.M && col < d.N) { c[row * d.N + col] = s; }
      }`,
    {
      guessed: [
        "d = { M: 32, N: 32, K: 32 }",
        "a = random([32, 32], -1, 1)",
        "b = random([32, 32], -1, 1)",
        "c = zeros([32, 32])",
        "run main threads 32, 32",
      ],
    },
    {
      given: ["a = random([37,50])", "b = random([50,21])"],
      guessed: ["d = { M: 37, N: 21, K: 50 }", "c = zeros([37, 21])", "run main threads 21, 37"],
    },
  );

  guesses(
    "offsets are zero, and a stride steps over a row",
    `
      struct P { rows: u32, cols: u32, so: u32, d0: u32, rs: u32 }
      uniform p: P; read x: [f32]; write y: [f32];
      var<workgroup> sh: array<f32, 64>;
      main(64) {
        if (w.x >= p.rows) { return; }
        let b = p.so + w.x * p.rs;
        var s = 0.0;
        for (var i = l.x; i < p.cols; i += 64) { s += exp(x[b + i]); }
        sh[l.x] = s;
        workgroupBarrier();
        for (var h = 32u; h > 0; h >>= 1) {
          if (l.x < h) { sh[l.x] += sh[l.x + h]; }
          workgroupBarrier();
        }
        for (var i = l.x; i < p.cols; i += 64) {
          y[p.d0 + w.x * p.cols + i] = exp(x[b + i]) / sh[0];
        }
      }`,
    {
      guessed: [
        "p = { rows: 32, cols: 32, so: 0, d0: 0, rs: 32 }",
        "x = random([32, 32], 0.125, 1)",
        "y = zeros([32, 32])",
        "run main threads 2048",
      ],
    },
    {
      given: ["x = random([7,100])"],
      guessed: ["p = { rows: 7, cols: 100, so: 0, d0: 0, rs: 100 }", "y = zeros([7, 100])", "run main threads 448"],
    },
  );

  guesses(
    "sizes may be elements of an array",
    `
      read dims: [u32]; read a: [f32]; write o: [f32];
      main(8, 8) {
        if (g.x < dims[0] && g.y < dims[1]) { o[g.x * dims[1] + g.y] = a[g.y * dims[0] + g.x]; }
      }`,
    { guessed: ["dims = [32, 32]", "a = random([32, 32], -1, 1)", "o = zeros([32, 32])", "run main threads 32, 32"] },
    { given: ["a = random([13,70])"], guessed: ["dims = [70, 13]", "o = zeros([70, 13])", "run main threads 70, 13"] },
  );

  guesses(
    "a window is small",
    `
      struct P { n: u32, k: u32 }
      uniform p: P; read x: [f32]; read f: [f32]; write o: [f32];
      main(64) {
        if (g.x >= p.n - p.k + 1) { return; }
        var s = 0.0;
        for (var j = 0u; j < p.k; j++) { s += x[g.x + j] * f[j]; }
        o[g.x] = s;
      }`,
    {
      guessed: [
        "p = { n: 1024, k: 3 }",
        "x = random(1024, -1, 1)",
        "f = random(3, -1, 1)",
        "o = zeros(1022)",
        "run main threads 1022",
      ],
    },
    {
      given: ["f = [1,2,3,4,5]"],
      guessed: ["p = { n: 1024, k: 5 }", "x = random(1024, -1, 1)", "o = zeros(1020)", "run main threads 1020"],
    },
    {
      given: ["x = random(333)", "f = [1,2,3,4,5]"],
      guessed: ["p = { n: 333, k: 5 }", "o = zeros(329)", "run main threads 329"],
    },
  );

  guesses(
    "a radius is small",
    `
      struct P { w: i32, h: i32, r: i32, sigma: f32 }
      uniform p: P; read a: [f32]; write b: [f32];
      main(8, 8) {
        let x = i32(g.x);
        let y = i32(g.y);
        if (x >= p.w || y >= p.h) { return; }
        var s = 0.0;
        var t = 0.0;
        for (var j = - p.r; j <= p.r; j++) {
          for (var i = - p.r; i <= p.r; i++) {
            let k = exp(-f32(i * i + j * j) / (2 * p.sigma * p.sigma));
            s += k * a[clamp(y + j, 0, p.h - 1) * p.w + clamp(x + i, 0, p.w - 1)];
            t += k;
          }
        }
        b[y * p.w + x] = s / t;
      }`,
    {
      guessed: [
        "p = { w: 32, h: 32, r: 3, sigma: 0.5 }",
        "a = random([32, 32], -1, 1)",
        "b = zeros([32, 32])",
        "run main threads 32, 32",
      ],
    },
    {
      given: ["a = random([19,45])"],
      guessed: ["p = { w: 45, h: 19, r: 3, sigma: 0.5 }", "b = zeros([19, 45])", "run main threads 45, 19"],
    },
  );

  guesses(
    "a guard on a flattened id leaves rows their length",
    `
      struct P { w: u32, h: u32 }
      uniform p: P; read a: [f32]; write b: [f32];
      main(8, 8) {
        let i = g.y * p.w + g.x;
        if (i >= p.w * p.h) { return; }
        b[i] = a[i] + 1;
      }`,
    {
      guessed: [
        "p = { w: 32, h: 32 }",
        "a = random([32, 32], -1, 1)",
        "b = zeros([32, 32])",
        "run main threads 32, 32",
      ],
    },
  );
});
