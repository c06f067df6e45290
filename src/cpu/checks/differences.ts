import { elementsOf } from "../../data/elements.ts";
import { bitsFloat } from "../../data/float-bits.ts";
import { formatScalar } from "../../data/format.ts";
import { decode, isFloat, leafAt, runsOf } from "../../data/scalars.ts";
import type { ResourceId } from "../../plan/plan.ts";
import { scalarCount } from "../../wgsl/data-type.ts";
import type { Workspace } from "../workspace.ts";

/** How one resource differs between two runs of a plan, beyond the rounding that another order of sums explains. */
export interface Difference {
  resource: ResourceId;
  element?: number;
  /** The first scalar that differs, and its two values. */
  place: string;
  values: [string, string];
  count: number;
  /** The same values stand in other places. */
  rearranged: boolean;
  /** They are integers that would be nearly equal as the bits of floats, as when a float is summed in an atomic. */
  floatBits: boolean;
}

const tolerances = { f32: 1e-4, f16: 2e-2 };

export function differencesBetween(one: Workspace, other: Workspace): Difference[] {
  return one.plan.resources.flatMap((resource, id) => {
    if (resource.kind === "sampler" || !resource.mutable) return [];
    const { type, name } = resource;
    const [bytes, otherBytes] = [one, other].map((workspace) => workspace.contents(id, "after"));
    if (sameWords(bytes, otherBytes)) return [];
    const [a, b] = [decode(type, bytes), decode(type, otherBytes)];
    let [first, count, floatBits] = [Infinity, 0, true];
    for (const { scalar, index, step, count: length } of runsOf(type)) {
      const tolerance = isFloat(scalar) ? tolerances[scalar as "f32" | "f16"] : 0;
      // A sum that nearly cancels has the rounding error of its terms, for which its neighbours stand in.
      let floor = 0;
      for (let k = 0; k < length; k++) floor += Math.abs(a[index + k * step]) / length;
      for (let k = 0, at = index; k < length; k++, at += step) {
        if (near(a[at], b[at], tolerance, Number.isFinite(floor) ? floor : 0)) continue;
        first = Math.min(first, at);
        count++;
        floatBits &&=
          tolerance === 0 &&
          (a[at] & 0x7f800000) >= 2 ** 28 &&
          near(bitsFloat(a[at]), bitsFloat(b[at]), tolerances.f32, 0);
      }
    }
    if (count === 0) return [];
    const { path, scalar } = leafAt(type, first);
    const values = [a[first], b[first]].map((value) => formatScalar(value, scalar)) as [string, string];
    const { array, header } = elementsOf(type);
    const element = Math.floor((first - (header ? scalarCount(header) : 0)) / scalarCount(array.element));
    b.sort();
    const rearranged = a.sort().every((value, at) => Object.is(value, b[at]));
    return {
      resource: id,
      element: element >= 0 ? element : undefined,
      place: `\`${name}${path}\``,
      values,
      count,
      rearranged,
      floatBits,
    };
  });
}

function near(a: number, b: number, tolerance: number, floor: number): boolean {
  if (a === b || Object.is(a, b)) return true;
  return Number.isFinite(a - b) && Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b), floor);
}

function sameWords(a: Uint8Array, b: Uint8Array): boolean {
  const [these, those] = [a, b].map(({ buffer, byteOffset, length }) => new Int32Array(buffer, byteOffset, length / 4));
  for (let word = 0; word < these.length; word++) if (these[word] !== those[word]) return false;
  return true;
}
