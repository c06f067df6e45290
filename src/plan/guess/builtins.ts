// What built-in functions tell about their operands and their results.
import { scalarType } from "../../wgsl/data-type.ts";
import { type Call, calleeName } from "../../wgsl/syntax.ts";
import { viewDimensionOf } from "../binding-layout.ts";
import type { ExpressionTracer } from "./expressions.ts";
import { constantValue, type Facts, type Interval, type Operator, type Term } from "./terms.ts";
import { isStored, type Stored, type Value } from "./values.ts";

const direct: Record<string, Operator> = {
  min: "min",
  max: "max",
  abs: "abs",
  floor: "floor",
  ceil: "ceil",
  trunc: "trunc",
  round: "trunc",
  sqrt: "sqrt",
  exp: "exp",
  exp2: "exp",
  pow: "pow",
};

const results: [RegExp, Interval][] = [
  [/^(sin|cos|tanh|sign|unpack.*snorm)$/, [-1, 1]],
  [/^(fract|step|smoothstep|saturate|unpack.*unorm)$/, [0, 1]],
  [/^(count(One|Leading|Trailing)|first(Leading|Trailing)Bit)/, [0, 32]],
];

const domains: Record<string, Facts["hazards"][number]["must"][]> = {
  sqrt: ["nonnegative"],
  pow: ["nonnegative"],
  inverseSqrt: ["nonnegative", "nonzero"],
  log: ["nonnegative", "nonzero"],
  log2: ["nonnegative", "nonzero"],
  exp: ["small"],
  exp2: ["small"],
};

export function traceBuiltin(tracer: ExpressionTracer, call: Call, operands: Value[]): Value {
  const { terms, values } = tracer;
  const name = calleeName(call);
  const [first, second, third] = operands;
  const each = (operator: Operator, ...of: Value[]): Value =>
    values.lanewise(of, (...lanes) => terms.apply(operator, ...lanes));
  const sum = (of: Value): Term => values.lanes(of).reduce((a, b) => terms.apply("+", a, b), terms.constant(0));
  const length = (of: Value): Term => terms.apply("sqrt", sum(each("*", of, of)));
  if (!first) return terms.constant(0);
  if (name.startsWith("texture")) return traceTexture(tracer, call, operands);
  if (name.startsWith("atomic")) return traceAtomic(tracer, call, operands);

  if (Object.hasOwn(domains, name)) for (const must of domains[name]) tracer.hazard(first, must, call);
  if (name === "min" || name === "clamp") tracer.use(operands.at(-1)!, "limit", call, first);
  if (name === "min") tracer.use(first, "limit", call, second);
  if (name === "smoothstep") tracer.hazard(each("-", second, first), "nonzero", call);
  if (Object.hasOwn(direct, name)) return each(direct[name], ...operands);
  switch (name) {
    case "arrayLength":
    case "bufferLength":
      return isStored(first) ? size(tracer, first, 0) : values.blur([]);
    case "clamp":
      return each("min", each("max", first, second), third);
    case "select":
    case "mix":
      return values.either(first, second);
    case "fma":
      return each("+", each("*", first, second), third);
    case "all":
    case "any":
      return terms.apply(name === "all" ? "and" : "or", ...values.lanes(first), terms.constant(Number(name === "all")));
    case "dot":
      return sum(each("*", first, second));
    case "length":
      return length(first);
    case "distance":
      return length(each("-", first, second));
    case "normalize":
      tracer.hazard(length(first), "nonzero", call);
      return values.lanewise([first], (lane) => terms.fresh("opaque", [lane], [-1, 1]));
    case "cross": {
      const times = (a: number, b: number): Value => each("*", values.part(first, a % 3), values.part(second, b % 3));
      return [0, 1, 2].map((axis) => each("-", times(axis + 1, axis + 2), times(axis + 2, axis + 1)));
    }
    case "workgroupUniformLoad":
      return tracer.load(first);
    case "subgroupBroadcastFirst":
    case "subgroupBroadcast":
      return first;
    default:
      return terms.fresh(
        "opaque",
        operands.flatMap((operand) => values.lanes(operand)),
        results.find(([pattern]) => pattern.test(name))?.[1],
      );
  }
}

function size({ terms }: ExpressionTracer, { variable }: Stored, axis: number): Term {
  return terms.unknown({ kind: "size", name: `${variable.name} ${axis}`, scalar: "u32", variable, axis });
}

function traceAtomic(tracer: ExpressionTracer, call: Call, [place, operand]: Value[]): Value {
  const { terms, values } = tracer;
  const name = calleeName(call);
  if (name === "atomicLoad") return tracer.load(place);
  // These leave a zero as it is.
  const clears = /Min|And/.test(name) || (/Store|Exchange$/.test(name) && constantValue(values.scalar(operand)) === 0);
  if (isStored(place)) tracer.stored(place, operand, call, clears);
  return name === "atomicAdd" ? terms.fresh("ticket", []) : values.blur([]);
}

function traceTexture(tracer: ExpressionTracer, call: Call, operands: Value[]): Value {
  const { terms, values } = tracer;
  const name = calleeName(call);
  const texture = operands.find(isStored);
  const type = texture?.variable.type;
  if (!texture || type?.kind !== "texture") return values.blur([]);
  const dimension = viewDimensionOf(type);
  const axes = Array.from({ length: Number(dimension[0]) || 2 }, (_, axis) => axis);
  if (name === "textureDimensions")
    return axes.length > 1 ? axes.map((axis) => size(tracer, texture, axis)) : size(tracer, texture, 0);
  if (name === "textureNumLayers") return size(tracer, texture, 2);
  if (name.startsWith("textureNum")) return terms.constant(1, 4);

  if (name === "textureLoad" || name === "textureStore") {
    const layered = dimension.endsWith("array");
    const coordinates = [...axes.map((axis) => values.part(operands[1], axis)), ...(layered ? [operands[2]] : [])];
    coordinates.forEach((index, axis) =>
      tracer.index(values.scalar(index), call, { variable: texture.variable, axis }),
    );
    const last = operands[layered ? 3 : 2] as Value | undefined;
    if (last && name === "textureStore") tracer.stored(texture, last, call);
    else if (last && !type.name.includes("multisampled")) tracer.use(last, "mip", call);
  }
  const scalar =
    type.sampled?.scalar === "u32" || type.format?.endsWith("uint")
      ? "u32"
      : type.sampled?.scalar === "i32" || type.format?.endsWith("sint")
        ? "i32"
        : "f32";
  return { ...texture, type: scalarType(scalar), name: `${texture.name}[]` };
}
