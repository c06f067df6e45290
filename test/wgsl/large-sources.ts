// Valid sources that grow in one direction each. All of them write `out` from the kernel `main`.
const repeat = (count: number, line: (i: number) => string) => Array.from({ length: count }, (_, i) => line(i));
const out = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;";
const main = (body: string, size = "1") => `@compute @workgroup_size(${size}) fn main() { ${body} }`;
const file = (...parts: (string | string[])[]) => [out, ...parts.flat()].join("\n");
const pointer = "ptr<storage, array<u32>, read_write>";

export const largeSources: Record<string, (n: number) => string> = {
  "call chain": (n) =>
    file(
      main("f0();"),
      repeat(n, (i) => `fn f${i}() { f${i + 1}(); }`),
      `fn f${n}() { out[0] = 1; }`,
    ),
  "diamonds that pass a pointer": (n) =>
    file(
      main("f0(&out);"),
      repeat(n, (i) => `fn f${i}(p: ${pointer}) { f${i + 1}(p); f${i + 1}(p); }`),
      `fn f${n}(p: ${pointer}) { p[0] = 1; }`,
    ),
  "constant chain": (n) =>
    file(
      main("out[0] = c0;", "c0"),
      repeat(n, (i) => `const c${i} = (c${i + 1} + c${i + 1}) / 2;`),
      `const c${n} = 1;`,
    ),
  "local constant chain": (n) =>
    file(
      main(
        `const c0 = 1; ${repeat(n, (i) => `const c${i + 1} = c${i};`).join("\n")} out[0] = *&out[c${n}]; var a: array<u32, c${n}>; let p = &a; h(p);`,
      ),
      "fn h(p: ptr<function, array<u32, 1>>) {}",
    ),
  "override chain": (n) =>
    file(
      main("out[0] = 1;", "o0"),
      repeat(n, (i) => `override o${i} = o${i + 1};`),
      `override o${n} = 1;`,
    ),
  "alias chain": (n) =>
    file(
      "var<workgroup> w: A0;",
      main("out[0] = w;"),
      repeat(n, (i) => `alias A${i} = A${i + 1};`),
      `alias A${n} = u32;`,
    ),
  "let chain": (n) =>
    file(main(`let v0 = vec2u(); ${repeat(n, (i) => `var v${i + 1} = v${i};`).join("\n")} v${n}.xy = v0; out[0] = 1;`)),
  "pointer chain": (n) =>
    file(main(`let p0 = &out; ${repeat(n, (i) => `let p${i + 1} = p${i};`).join("\n")} p${n}[0] = 1;`)),
  "entry points": (n) =>
    file(
      main("f();"),
      "fn f() { out[0] = 1; }",
      repeat(n, (i) => `@compute @workgroup_size(1) fn k${i}() { f(); }`),
    ),
  "entry points with a binding each": (n) =>
    file(
      main("out[0] = 1;"),
      repeat(n, (i) => `@group(0) @binding(1) var<storage, read_write> b${i}: u32;`),
      repeat(n, (i) => `@compute @workgroup_size(1) fn k${i}() { out[0] = b${i}; }`),
    ),
  bindings: (n) =>
    file(
      repeat(n, (i) => `@group(1) @binding(${i}) var<storage> b${i}: u32;`),
      main(repeat(n, (i) => `out[0] = b${i};`).join("\n")),
    ),
  "struct members": (n) =>
    file(
      `struct S { ${repeat(n, (i) => `m${i}: u32,`).join("\n")} } @group(0) @binding(1) var<storage> s: S;`,
      main(repeat(n, (i) => `out[0] = s.m${i};`).join("\n")),
    ),
  "comparisons in a list": (n) =>
    file(main(`let a = 1; let b = array(${repeat(n, () => "a < 2").join(", ")}); out[0] = 1;`)),
};

/** Tint bounds these: a type nests 255 deep, an expression 512 and a chain of `else if` 127. */
export const deepSources: Record<string, string> = {
  "nested structs": file(
    "@group(0) @binding(1) var<uniform> u: S0;",
    main("_ = &u; out[0] = 1;"),
    repeat(250, (i) => `struct S${i} { a: S${i + 1} }`),
    "struct S250 { a: vec4f }",
  ),
  "struct diamonds": file(
    "@group(0) @binding(1) var<uniform> u: S0;",
    main("f0(&u);"),
    repeat(26, (i) => `struct S${i} { a: S${i + 1}, b: S${i + 1} }`),
    repeat(26, (i) => `fn f${i}(p: ptr<uniform, S${i}>) { f${i + 1}(&p.a); f${i + 1}(&p.b); }`),
    "struct S26 { a: vec4u } fn f26(p: ptr<uniform, S26>) { out[0] = p.a.x; }",
  ),
  "long sum": file(main(`out[0] = ${repeat(500, () => "out[1]").join(" + ")};`)),
  "long constant sum": file(`const n = ${repeat(500, () => "1").join(" + ")} - 499;`, main("out[0] = n;", "n")),
  parentheses: file(main(`out[0] = ${"(".repeat(120)}1${")".repeat(120)};`)),
  negations: file(main(`out[0] = ${"~".repeat(120)}1u;`)),
  blocks: file(main(`${"{".repeat(120)} out[0] = 1; ${"}".repeat(120)}`)),
  "else if": file(main(`${repeat(120, (i) => `if out[0] == ${i} {} else`).join(" ")} { out[0] = 1; }`)),
};
