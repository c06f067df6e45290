/** What the expressions below may use. */
export const declarations = `enable f16;
  struct P { a: u32, b: vec2f } alias V = vec3u; alias U = u32;
  const p = P(3, vec2(1.5, 2)); const m = mat2x2f(1, 2, 3, 4); const n = mat3x2(1, 2, 3, 4, 5, 6);
  const table = array(3, 5, 7); const big = 1 << 40;`;

/** Const-expressions whose value converts to a u32: every operator and every const built-in function. */
export const constantExpressions = String.raw`
7 / 2 * 2; -7 % 4 + 9; big >> 37; (1 << 33) / (1 << 30); ~-5; 0xffffffffu + 3u; 5u - 7u; 6 ^ 3; 6 & 3; 6 | 3; -8i >> 1u
1 << 4u; (1 << 35u) >> 33u; 7.5 % 2.0 * 4; 0x1.8p3; 0x1p4f; 0x10; 1e2; 3h * 2; 16777217f; 1 + 2.5; 0x1f; 0x1e
true && !false; false || 1 < 2; true & false; true | false; true != false; bool(2); u32(3.9); i32(-3.9); u32(-1i); f32(true)
u32(5e9); u32(-1.0); i32(3e9f); u32(4294967295); f16(2049); u32(); vec3u().x; P().a; array<u32, 2>()[1]; mat2x2f()[0][0]
p.a; p.b.y; table[1]; table[p.a - 1]; V(1, 2, 3).zy.x; U(4); vec4(vec2(1, 2), 3, 4).b; vec3(2)[2]; vec2u(vec2f(2.5, 3)).x
(vec2(1, 2) * 3).y; (7 % vec2(4, 5)).x; (vec2(1u, 2) << vec2(2u, 3)).y; (-vec2(1, -2)).y; (vec2(1, 2) < vec2(2, 1)).x
(m * m)[1][0]; (m * vec2f(1, 2)).y; (vec2f(1, 2) * m).y; (m + m)[0].y; (m - m * 0.5)[1].y; (2 * m)[1].x; (m * n)[2].y
(n * vec3(1, 2, 3)).x; (vec2(1, 2) * n).z; mat2x2(vec2(1, 2), vec2(3, 4))[1].x; mat2x2h(m)[1].y; transpose(n)[1].z; -determinant(m)
array(vec2(1, 2), vec2(3u, 4))[0].y; array<P, 1>(p)[0].a; array(1, 2.5)[1] * 2; array(table, table)[1][2]
abs(-3); min(3, 4u); max(3, 4.5); clamp(9, 1, 5); sign(-2) + 3; select(1, 2, true); select(vec2(1), vec2(2), vec2(true, false)).x
all(vec2(true, false)); any(vec2(true, false)); dot(vec2(1, 2), vec2(3, 4)); dot(vec2u(1, 2), vec2(3, 4)); length(vec2(3, 4)); length(-3.0)
distance(vec2(0, 0), vec2(3, 4)); normalize(vec2(3, 4)).x * 11; cross(vec3(1, 0, 0), vec3(0, 2, 0)).z; reflect(vec2(1, -2), vec2(0, 1)).y
refract(vec2(0, -1), vec2(0, 1), 0.5).y * -8; faceForward(vec2(2, 3), vec2(1, 0), vec2(-1, 0)).y
ceil(2.1); floor(2.9); round(2.5); trunc(2.9); fract(2.75) * 8; sqrt(64); inverseSqrt(0.25); pow(2, 5); exp2(4); log2(1024); log2(8f)
exp(2); log(100); ceil(log2(1000.0)); fma(2, 3, 4); mix(2, 10, 0.5); step(1, 2); smoothstep(0, 2, 1) * 8; saturate(3); ldexp(3, 2)
sin(1) * 99; cos(1) * 99; tan(1) * 99; asin(0.5) * 99; acos(0.5) * 99; atan(1) * 99; atan2(1, 2) * 99; degrees(1); radians(999)
sinh(2); cosh(2); tanh(1) * 99; asinh(99); acosh(99); atanh(0.5) * 99; quantizeToF16(2049); frexp(48.0).exp; frexp(48f).fract * 8; modf(3.5).whole
countOneBits(255); countLeadingZeros(255u); countTrailingZeros(64); firstLeadingBit(100u); firstLeadingBit(-100); firstTrailingBit(48)
reverseBits(0x10000000u); extractBits(0xabcdu, 4, 8); extractBits(0xf0, 4, 4); insertBits(0u, 3, 4, 2); countOneBits(vec2(7u, 15)).y
bitcast<u32>(1f); bitcast<u32>(1.0); bitcast<u32>(-1); bitcast<u32>(0xffffffff); bitcast<i32>(7u); bitcast<f32>(0x41000000); bitcast<U>(2i)
bitcast<vec2u>(vec2f(1, 2)).y; bitcast<u32>(vec2h(1, 2)); bitcast<vec2h>(0x44004000u).y; bitcast<vec2u>(vec4h(1, 2, 3, 4)).y; bitcast<f16>(3h)
bitcast<vec4h>(vec2(0u, 0x44004000)).z; bitcast<vec2h>(vec2h(1, 2)).y
dot4U8Packed(0x01020304, 0xff010101); dot4I8Packed(0x01020304, 0xff010101)
pack4xU8(vec4(1, 2, 3, 260)); pack4xI8(vec4(1, -2, 3, 4)); pack4xU8Clamp(vec4(1, 2, 300, 4)); pack4xI8Clamp(vec4(-200, 200, 3, 4))
pack4x8unorm(vec4(0.5, 1, 2, -1)); pack4x8snorm(vec4(0.5, -0.5, 2, -2)); pack2x16unorm(vec2(0.5, 0.25)); pack2x16snorm(vec2(-0.5, 1)); pack2x16float(vec2(1, -2.5))
unpack4xU8(0x01ff0304).z; unpack4xI8(0x01ff0304).z; unpack4x8unorm(0x80ff).y * 999; unpack4x8snorm(0x8040).y * -999
unpack2x16unorm(0x8000ffff).y * 999; unpack2x16snorm(0x4000ffff).y * 999; unpack2x16float(0x44004000).y
`
  .trim()
  .split(/; |\n/);
