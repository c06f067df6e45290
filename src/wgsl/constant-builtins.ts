// The constant built-ins that `wesl` types but does not evaluate, as far as sizes and counts are written with them.
import * as wesl from "wesl/core";
import * as bits from "./bits.ts";

type Lanewise = (operands: number[], signed: boolean) => number;

const lanewise = new Map<string, Lanewise>([
  ["countOneBits", ([word]) => bits.countOneBits(word)],
  ["countLeadingZeros", ([word]) => Math.clz32(word)],
  ["countTrailingZeros", ([word]) => bits.countTrailingZeros(word)],
  ["firstLeadingBit", ([word]) => bits.firstLeadingBit(word)],
  ["firstTrailingBit", ([word]) => bits.firstTrailingBit(word)],
  ["reverseBits", ([word]) => bits.reverseBits(word)],
  ["extractBits", ([word, offset, count], signed) => bits.extractBits(word, offset, count, signed)],
  ["insertBits", ([word, inserted, offset, count]) => bits.insertBits(word, inserted, offset, count)],
]);

const words = { f32: Float32Array, i32: Int32Array, u32: Uint32Array };
type Word = keyof typeof words;

export function missingBuiltin(
  name: string,
  operands: wesl.ConstValue[],
  result: wesl.Type,
): wesl.ConstValue | undefined {
  const type = wesl.concretize(result);
  const lane = wesl.elemScalar(type);
  if (!lane || !(lane.scalar in words) || operands.length === 0) return undefined;
  const Result = words[lane.scalar as Word];
  const operate = lanewise.get(name);
  const from = wesl.elemScalar(wesl.concretize(operands[0].type))?.scalar ?? "";
  if (!operate && !(name === "bitcast" && from in words)) return undefined;

  const laneAt = (index: number): wesl.ScalarValue => {
    const numbers = operands.map((operand) => {
      const scalar = operand.kind === "scalar" ? operand : operand.elements[index];
      return (scalar && wesl.scalarToNumber(scalar)) ?? NaN;
    });
    const [value] = operate
      ? Result.of(operate(numbers, lane.scalar === "i32"))
      : new Result(words[from as Word].of(numbers[0]).buffer);
    return { kind: "scalar", type: lane, value };
  };
  if (type.kind !== "vector") return laneAt(0);
  return { kind: "composite", type, elements: Array.from({ length: type.size }, (_, index) => laneAt(index)) };
}
