// Valid WGSL that a parser is likely to get wrong.
const lines = (text: string) => text.trim().split("\n");

const statements = lines(String.raw`
let x = select(a, b, a < b) > 0;
let x = u32(a < 2) > 0u;
let x = a < b || b > a;
let x = (a < b) == (b > a);
let x = a << 1u > b;
let x = a < b << 1u;
let x = a >> 1u < b;
let x = a < (b >> 1u);
let x = v.x < v.y; let y = v.x > v.y;
let x = array(1 < a, 2 > b);
let x = array(1. < 2., 2 > b);
let x = array(v[0] < a, b > a);
let x = array<bool, 2>(a <= b, a >= b);
let x = array<i32, 1 << 1>();
let x = array<i32, (4 >> 1)>();
let x = array<i32, 1 + 2 * 3>();
let x = array<i32, 3 & 2>();
let x = array<i32, 3 | 2>();
let x = array<i32, -(-2)>();
let x = array<i32, vec2(1, 2).y>();
let x = array<i32, vec2<i32>(1, 2)[1]>();
let x = array<i32, i32(1 == 1)>();
let x = array<i32, i32(1 <= 1)>();
const n = 2; let x = array<i32, n * n - 1>();
const n = 2; var x: array<i32, n + 1>;
const n = vec2(2); var x: array<i32, n.x>;
const n = vec2(2); var x: array<i32, n[0]>;
const n = 2; var x: array<i32, max(n, 1)>;
const n = 2; var x: array<i32, n << 1>;
var x: array<array<vec2<i32>,2>,2>=array<array<vec2<i32>,2>,2>();
var x: array<vec2<i32>, 2,>; var y: vec2<i32,>;
var x: array<(i32), 2>;
var x: vec2<(i32)>;
let x = vec2<i32>(1,2,); let y = bitcast<u32,>(a,);
let x = bitcast<vec2<u32>>(v.xy);
let x = a--b;
let x = a - -b; let y = - - a;
let x = --a;
a-- /* */ ; for (; a > 0; a -- ) {}
let x = a---b;
let x = 1--1;
let x = a*-b;
let p = &a; let x = b**p;
let p = &a; let x = b&*p;
let p = &a; let x = b/ *p;
let p = &a; let x = a*/**/b;
let p = &a; *p = 1; (*p)++; *p += 1; *&*p = 2; *(&a) = 3;
let p = &a; *p++;
let p = &v; p.x = 1; p[0]++; (*p).y--; (p).z = 1; (&v).x = 2;
(a)++; ((a)) = 1; (v).x = 1; (v.x) += 1;
a>>=1; a<<=1; a%=2; a^=1; a|=1; a&=1; a/=1;
let x = !!true; let y = ~~a; let z = -~a;
let x = 1.e2 + 1e+2f + .1e-2 + 0e0 + 0f + 00.5 + 01e1;
let x = 0x1.p1 + 0x.8p0 + 0X1P+1f + 0x1.8 + 0xf.f;
let x = 0XFu + 0u;
_ = a; _ = &a; _=1;
let _a = 1; let a_ = 2; let _1 = 3;
let 𐰓𐰏 = 1; let x = 𐰓𐰏 < a; let é = vec2<i32>();
for (;;) { break; }
for (a = 0; ; a++) { break; }
for (g(); a < 1; g()) { break; }
for (_ = 1; a < 1; _ = 2) { break; }
for (const n = 1; a < n; a += 1) {}
for (let n = 1; a < n; (a)++) {}
for (a++; a < 1; *&a = 1) {}
for (var<function> i: i32; i < 1; i++) {}
var<function,> x = 1;
loop { continuing { break if a > b; } }
loop { ; if a > b { break; } continuing { ; a++; } }
loop { break; continuing {} }
switch a { default {} }
switch a { case 1, 2, {} case default, 3,: {} }
switch a { case 1 + 1: {} case -1, (3) {} case default {} }
switch(a){case i32(1<2){}default{}}
if a < b {} else if b > a {} else {}
if(a<b){}else{;}
while a < b { break; }
{{{}}};;;
const_assert 1 < 2; const_assert(2 > 1); const_assert (1) < 2;
g(); h(1,); h(a);
return;
@diagnostic(off, derivative_uniformity) {}
@diagnostic(off, derivative_uniformity,) if true {}
if true @diagnostic(off, derivative_uniformity) {} else @diagnostic(off, derivative_uniformity) {}
@diagnostic(off, derivative_uniformity) switch a @diagnostic(off, derivative_uniformity) { default @diagnostic(off, derivative_uniformity) {} }
@diagnostic(off, derivative_uniformity) loop @diagnostic(off, derivative_uniformity) { break; continuing @diagnostic(off, derivative_uniformity) {} }
@diagnostic(off, derivative_uniformity) for (;;) @diagnostic(off, derivative_uniformity) { break; }
@diagnostic(off, derivative_uniformity) while a < b @diagnostic(off, derivative_uniformity) { break; }
let x = a /* /* < */ > */ < b;
let x = vec2 /* */ < /* > */ i32 > (1);
let array = 1; let vec2 = array < a; let f32 = 2;
let read = 1; let function = 2; let bitcast = 3; let x = bitcast < a;
let x = (v).xy.yx[0]; let y = vec2(1, 2).x; let z = (1);
let x = a < b && b > a; let y = (a < b) & (b > a);
v.xy = v.yx;
`);

const modules = lines(String.raw`
struct S { a: i32, } struct T { a: i32 };
struct S { @size(4,) @align(4,) a: i32 }
struct S { read: i32, size: i32, x: array<i32, 2>, }
alias A = array<vec2<f32>, 2>; alias B = A; const c = B();
@group(0,) @binding(0,) var<storage, read,> s: i32;
@binding(0)@group(0)var<uniform>s:vec4<f32>;
@ group (0) @ /* */ binding(0) var s: sampler;
@id(1,) override o: f32; override p = o * 2;
@must_use fn f(a: i32,) -> i32 { return a; }
fn f(p: ptr<function, array<i32, 2>,>) {}
fn f() @diagnostic(off, derivative_uniformity) {}
@diagnostic(off, a.b) fn f() {}
diagnostic(off, derivative_uniformity,); diagnostic(info, a.b);
enable f16, subgroups,; const h = 1h + 0x1p1h + 1.5e1h;
requires pointer_composite_access,;
@compute @workgroup_size(1,) fn f(@builtin(local_invocation_index,) i: u32,) {}
@vertex fn f() -> @builtin(position) @invariant vec4f { return vec4f(); }
@fragment fn f(@location(0) @interpolate(flat, either,) i: u32) { discard; }
@fragment fn f(@location(0 + 1) @interpolate(linear,) i: f32) {}
const_assert true; ; const c = 1; ;
var<private> p = 1; var<workgroup> w: atomic<u32>;
@group(0) @binding(0) var t: texture_storage_2d<r32float, read_write,>;
@group(0) @binding(0) var<storage> s: buffer; fn f() { let p = bufferView<array<u32>>(&s, 0); }
@group(0) @binding(0) var<storage> s: buffer<16>; fn f() { let x = *bufferView<u32>(&s, 0); }
@group(0) @binding(0) var<storage, read_write> s: buffer; fn f() { *bufferView<u32>(&s, 0) = 1; }
@group(0) @binding(0) var<storage, read_write> s: buffer; fn f() { bufferView<vec2u>(&s, 0).x = 1; }
@group(0) @binding(0) var<storage, read_write> s: buffer; fn f() { (*bufferView<vec2u>(&s, 0))[0]++; }
@group(0) @binding(0) var<storage, read_write> s: buffer; fn f() { bufferView<array<u32>>(&s, 0)[0] += 1; }
fn binding_array() {} fn elif() {} fn param() {} fn constants() {}
@fragment fn f() -> @builtin(frag_depth, less) f32 { return 0; } @fragment fn g() -> @builtin(frag_depth, greater,) f32 { return 0; }
fn f() -> i32 @diagnostic(off, derivative_uniformity) @diagnostic(off, a.b) { return 1; }
fn toString() {} const constructor = 1; const valueOf = 2; fn f() { toString(); }
`);

export const oddPrograms = [
  ...statements.map((body) => `fn g() {} fn h(x: i32) {} fn f() { var a = 1; var b = 2; var v = vec4(1); ${body} }`),
  ...modules,
  "",
  "// no line break",
  "const\u0085a\u200e=\u2028vec2\u200f<\u200ei32\u2029>\v(\f1);",
  "const a = array\u200e<vec2\u200e<i32>, 2>();",
  "// a comment\rconst a = 1; // another\u2028const b = a;",
];
