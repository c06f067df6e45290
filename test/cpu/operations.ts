// Every operator and built-in function on plain values, with the operands and the accuracy that the specification gives.

export interface Operation {
  /** `a`, `b`, `c` and `d` are the operands, and `S` is the scalar type. */
  expression: string;
  /** The operands' types: `T` is the scalar or a vector of it, `V` a vector, `S` the scalar; `T<u32>` has T's shape. */
  operands: string[];
  scalars: string[];
  /** For each float operand, where it lies; the last one serves the rest. Without it, edge values are tried too. */
  ranges?: [low: number, high: number][];
  /** In units of the type's epsilon, times the result's magnitude or `floor`, whichever is larger. */
  error?: number;
  floor?: number;
}

const floats = ["f32", "f16"];
const integers = ["i32", "u32"];
const numbers = [...integers, ...floats];

type Accuracy = Pick<Operation, "ranges" | "error" | "floor">;

function each(expressions: string, operands: string, scalars: string[], accuracy: Accuracy = {}): Operation[] {
  return expressions
    .split("; ")
    .map((expression) => ({ expression, operands: operands.split(" "), scalars, ...accuracy }));
}

const within = (error: number, floor: number, ...ranges: [number, number][]): Accuracy => ({ error, floor, ranges });
/** The specification allows the trigonometric functions 2^-11 or 4,096 ULP in f32. */
const rough = (...ranges: [number, number][]): Accuracy => within(4096, 1, ...ranges);
const small = within(16, 16, [-4, 4]);
const shapes = ["2x2", "3x3", "4x4", "2x3", "4x2"].map((shape) => shape.split("x"));

export const operations: Record<string, Operation[]> = {
  "integer operators": [
    ...each("a + b; a - b; a * b; a / b; a % b; a & b; a | b; a ^ b; ~a", "T T", integers),
    ...each("a << b; a >> b", "T T<u32>", integers),
    ...each("a + b; b - a; a * b; b / a; a % b", "V S", integers),
    ...each("-a; sign(a)", "T", ["i32"]),
    ...each("a / 7; a % 7; a * 2654435; 100 / a; a << T<u32>(31)", "T", integers),
  ],
  "float operators": [
    ...each("a + b; a - b; a * b", "T T", floats, within(1, 0, [-200, 200])),
    ...each("a / b", "T T", floats, within(3, 0, [-200, 200], [0.5, 90])),
    ...each("floor(a) % floor(b) + 0.5", "T T", floats, within(0, 0, [1, 6.9], [7, 7.9])),
    ...each("a % b", "T T", floats, within(8, 8, [-7.9, -6.7], [2.9, 3.3])),
    ...each("a + b; b - a; a * b; a / b", "V S", floats, within(3, 0, [1, 9])),
    ...each("-a", "T", floats),
  ],
  "comparisons and logic": [
    ...each("a == b; a != b; a < b; a <= b; a > b; a >= b; a <= a", "T T", numbers),
    ...each("!a; a == b; a != b; a & b; a | b; all(a); any(a)", "T T", ["bool"]),
    ...each("a && b; a || b", "S S", ["bool"]),
    ...each("select(a, b, c)", "T T T<bool>", [...numbers, "bool"]),
    ...each("select(a, b, c)", "V V bool", numbers),
  ],
  conversions: [
    ...each("T<i32>(a); T<u32>(a); T<bool>(a)", "T", [...numbers, "bool"]),
    ...each("T<f32>(a)", "T", [...numbers, "bool"], { error: 1 }),
    ...each("T<f16>(a)", "T", ["f32"], within(1, 0, [-60000, 60000])),
    ...each("quantizeToF16(a)", "T", ["f32"], within(2 ** 13, 0, [-60000, 60000])),
    ...each("bitcast<T<u32>>(a); bitcast<T<i32>>(a)", "T", [...integers, "f32"]),
    ...each("bitcast<T<f32>>((a & T<u32>(0xbf7fffff)) | T<u32>(0x1000000))", "T", ["u32"]),
    ...each("bitcast<u32>(a.xy); bitcast<vec2i>(a); bitcast<vec4h>(bitcast<vec2u>(a).yx)", "vec4<S>", ["f16"]),
  ],
  "integer built-ins": [
    ...each("abs(a); min(a, b); max(a, b); clamp(a, min(b, c), max(b, c))", "T T T", numbers),
    ...each("countLeadingZeros(a); countOneBits(a); countTrailingZeros(a)", "T", integers),
    ...each("firstLeadingBit(a); firstTrailingBit(a); reverseBits(a)", "T", integers),
    ...each("extractBits(a, c % 40, d % 40); insertBits(a, b, c % 40, d % 40)", "T T u32 u32", integers),
    ...each("dot(a, b)", "V V", integers),
    ...each("dot4I8Packed(a, b); dot4U8Packed(a, b)", "S S", ["u32"]),
  ],
  "float built-ins": [
    ...each(
      "ceil(a); floor(a); round(a); trunc(a); sign(a); saturate(a); step(a, b); modf(a); frexp(a)",
      "T T",
      floats,
    ),
    ...each("fract(a); degrees(a); radians(a)", "T", floats, within(2, 1, [-100, 100])),
    ...each("sin(a); cos(a); atan(a)", "T", floats, rough([-3, 3])),
    ...each("tan(a)", "T", floats, rough([-1, 1])),
    ...each("acos(a); asin(a); atanh(a)", "T", floats, rough([-0.9, 0.9])),
    ...each("atan2(a, b); atan2(b, a); atan2(a, -b)", "T T", floats, rough([-9, 9], [0.5, 9])),
    ...each("sinh(a); cosh(a); tanh(a); asinh(a); exp(a); exp2(a)", "T", floats, within(128, 1, [-3, 3])),
    ...each("acosh(a); log(a); log2(a); sqrt(a); inverseSqrt(a)", "T", floats, within(16, 1, [1.5, 200])),
    ...each("pow(a, b)", "T T", floats, within(64, 0, [0.2, 9], [-3, 3])),
    ...each("fma(a, b, c); mix(a, b, c)", "T T T", floats, small),
    ...each("mix(a, b, c)", "V V S", floats, small),
    ...each("smoothstep(a, b, c); smoothstep(b, a, c)", "T T T", floats, within(16, 1, [-4, -1], [1, 4], [-5, 5])),
    ...each("ldexp(a, b % 8)", "T T<i32>", floats, within(0, 0, [1, 90])),
  ],
  geometry: [
    ...each("length(a); distance(a, b)", "T T", floats, small),
    ...each(
      "dot(a, b); normalize(a); reflect(a, normalize(b)); faceForward(a, round(b), round(c))",
      "V V V",
      floats,
      small,
    ),
    ...each(
      "refract(normalize(a), normalize(b), c); refract(normalize(a), normalize(b), c - 0.3) * 0.5",
      "V V S",
      floats,
      within(16, 1, [-4, 4], [1, 4], [0.4, 0.8]),
    ),
    ...each("cross(a, b)", "vec3<S> vec3<S>", floats, small),
  ],
  matrices: shapes.flatMap(([columns, rows]) => [
    ...each(
      "a + b; a - b; transpose(a); a * c; c * a",
      `mat${columns}x${rows}<S> mat${columns}x${rows}<S> S`,
      ["f32"],
      small,
    ),
    ...each(
      "a * b; c * a; a * d",
      `mat${columns}x${rows}<S> vec${columns}<S> vec${rows}<S> mat3x${columns}<S>`,
      floats,
      small,
    ),
    ...each(`a[b % ${columns}][c % ${rows}]`, `mat${columns}x${rows}<S> u32 u32`, ["f32"]),
    ...(columns === rows ? each("determinant(a)", `mat${columns}x${rows}<S>`, floats, within(32, 8, [-1, 1])) : []),
  ]),
  packing: [
    // Values that are whole steps, since a GPU may round a half either way.
    ...each(
      "pack4x8snorm(round(a) / 127); pack4x8unorm(round(a) / 255)",
      "vec4<S>",
      ["f32"],
      within(0, 0, [-300, 300]),
    ),
    ...each(
      "pack2x16snorm(round(a) / 32767); pack2x16unorm(round(a) / 65535)",
      "vec2<S>",
      ["f32"],
      within(0, 0, [-7e4, 7e4]),
    ),
    ...each("pack2x16float(round(a) / 64)", "vec2<S>", ["f32"], within(0, 0, [-2000, 2000])),
    ...each("pack4xI8(a); pack4xI8Clamp(a)", "vec4<S>", ["i32"]),
    ...each("pack4xU8(a); pack4xU8Clamp(a)", "vec4<S>", ["u32"]),
    ...each("unpack4x8snorm(a); unpack4x8unorm(a); unpack2x16snorm(a); unpack2x16unorm(a)", "S", ["u32"], { error: 3 }),
    ...each("unpack4xI8(a); unpack4xU8(a); unpack2x16float((a & 0xbfffbfff) | 0x04000400)", "S", ["u32"]),
  ],
};
