// The functions that compiled code calls by name, for what takes more than one JavaScript expression.
import { f16round as roundSlowly } from "@petamoriken/float16";

export {
  countOneBits,
  countTrailingZeros,
  extractBits,
  firstLeadingBit,
  firstTrailingBit,
  insertBits,
  reverseBits,
} from "../../wgsl/bits.ts";

const float = new Float32Array(1);
const word = new Int32Array(float.buffer);

export function floatBits(value: number): number {
  float[0] = value;
  return word[0];
}

export function bitsFloat(bits: number): number {
  word[0] = bits;
  return float[0];
}

export function f16round(value: number): number {
  const size = Math.abs(value);
  if (!(size >= 2 ** -14 && size <= 65504)) return value === 0 ? value : roundSlowly(value);
  // Veltkamp's splitting leaves the leading 11 bits, rounded to even, for any normal f16.
  const scaled = value * (2 ** 42 + 1);
  return scaled - (scaled - value);
}

/** The bits of a value that is already an f16. */
export function toHalf(value: number): number {
  const bits = floatBits(value);
  const [sign, size] = [(bits >>> 16) & 0x8000, bits & 0x7fffffff];
  if (size >= 0x7f800000) return sign | (size > 0x7f800000 ? 0x7e00 : 0x7c00);
  return sign | (size < 0x38800000 ? Math.abs(value) * 2 ** 24 : (size - 0x38000000) >> 13);
}

export function fromHalf(bits: number): number {
  const size = bits & 0x7fff;
  const value = size < 0x400 ? size * 2 ** -24 : bitsFloat((size << 13) + (size < 0x7c00 ? 0x38000000 : 0x70000000));
  return bits & 0x8000 ? -value : value;
}

export function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** A GPU computes `exp2(y * log2(x))`, which has no value where JavaScript's `pow` has one. */
export function power(x: number, y: number): number {
  return x < 0 || (x === 0 && y === 0) ? NaN : x ** y;
}

export function smoothstep(low: number, high: number, x: number): number {
  const ratio = (x - low) / (high - low);
  const t = ratio > 0 ? Math.min(ratio, 1) : 0;
  return t * t * (3 - 2 * t);
}

/** The power of two that leaves a significand from 0.5 up to 1. */
export function exponent(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return 0;
  const estimate = Math.floor(Math.log2(Math.abs(value))) + 1;
  const rest = Math.abs(value) / 2 ** estimate;
  return estimate + (rest >= 1 ? 1 : rest < 0.5 ? -1 : 0);
}

export function significand(value: number): number {
  return value / 2 ** exponent(value);
}
