import type { Scalar } from "../wgsl/data-type.ts";
import { rounding } from "./scalars.ts";

/** The number with the fewest digits that the scalar type rounds to the same value: 0.1, not 0.10000000149. */
export function shortest(value: number, scalar: Scalar): number {
  if (Math.abs(value) < 2 ** 24 && Number.isInteger(value)) return value;
  const round = rounding[scalar];
  for (let digits = 1; round && digits <= 9; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (round(candidate) === value) return candidate;
  }
  return value;
}

export function formatScalar(value: number, scalar: Scalar): string {
  if (scalar === "bool") return String(value !== 0);
  return Object.is(value, -0) ? "-0" : String(shortest(value, scalar));
}
