import { isFloat } from "../../data/scalars.ts";
import type { Size3 } from "../../wgsl/entry-point.ts";
import type { Variable } from "../../wgsl/variables.ts";
import { product } from "../plan.ts";
import { extentOf } from "../shapes.ts";
import { Intervals } from "./intervals.ts";
import type { Problem } from "./problem.ts";
import type { Role, Roles } from "./roles.ts";
import type { Facts, Id, Interval, Unknown } from "./terms.ts";

/** The roles of sizes, which must agree with each other. */
export const sizeRoles: (Role | undefined)[] = ["count", "divisor", "extent", "stride"];

/** One way to fill in all that a case leaves open. Sizes agree because they are all equal unless there is a reason. */
export class Choice {
  /** Values that differ from those that the roles suggest. */
  readonly adjusted = new Map<Unknown, Interval>();
  readonly threads: Size3[] = [];
  private readonly given = new Map<Unknown, Interval | undefined>();

  constructor(
    readonly problem: Problem,
    readonly roles: Roles,
    /** The width, height or depth of anything that has several dimensions. */
    readonly extent: number,
    /** The length of anything that has one. */
    readonly total: number,
  ) {}

  /** What the user has set it to. */
  givenValue(unknown: Unknown): Interval | undefined {
    if (!this.given.has(unknown)) {
      const size = unknown.kind === "size" ? this.givenSize(unknown.variable, unknown.axis) : undefined;
      const stored = unknown.kind === "value" || unknown.kind === "data";
      this.given.set(
        unknown,
        stored
          ? this.problem.rangeAt(unknown.variable, unknown.offset, unknown.kind === "data")
          : size
            ? [size, size]
            : undefined,
      );
    }
    return this.given.get(unknown);
  }

  givenSize(variable: Variable, axis: number): number | undefined {
    const shape = [variable, ...this.problem.tiedTo(variable)].map((tied) => this.problem.shapeOf(tied)).find(Boolean);
    return shape && (variable.type.kind === "texture" ? extentOf(variable.type, shape)[axis] : product(shape));
  }

  /** The size that an index must stay below, if that is not for the index to decide. */
  fixedSize({ variable, axis, count }: Facts["indices"][number]): number | undefined {
    return count ?? (variable && (this.givenSize(variable, axis) ?? this.measured.get(`${variable.name} ${axis}`)?.()));
  }

  /** The sizes that kernels ask for with `arrayLength` or `textureDimensions`. */
  readonly measured = new Map<string, () => number>();

  value(unknown: Unknown): Interval {
    return (
      this.givenValue(unknown) ??
      this.adjusted.get(unknown) ??
      (unknown.kind === "data" ? this.usualData(unknown) : twice(this.usualValue(unknown)))
    );
  }

  /** For all invocations of all steps, or for those of one step in a box, with loops in their first pass. */
  intervals(box?: { step: number; threads: Interval[] }): Intervals {
    const id = ({ step, axis, unit }: Id): Interval => {
      const size = this.problem.steps[step].workgroupSize[axis];
      const workgroups = Math.ceil((this.threads[step]?.[axis] ?? 1) / size);
      const [first, last] = box?.step === step ? box.threads[axis] : [0, workgroups * size - 1];
      if (unit === "count") return twice(workgroups);
      if (unit === "global") return [first, last];
      if (unit === "local") return first === last ? twice(first % size) : [0, size - 1];
      return [Math.floor(first / size), Math.floor(last / size)];
    };
    const tickets = Math.max(1, ...this.threads.map(product));
    return new Intervals({ unknown: (unknown) => this.value(unknown), id, tickets, firstPass: box !== undefined });
  }

  private usualValue(unknown: Unknown): number {
    if (unknown.kind === "size")
      return unknown.variable.type.kind === "texture"
        ? this.usualTextureSize(unknown.variable, unknown.axis)
        : this.total;
    const role = this.roles.main(unknown)?.role;
    if (role === "total") return this.total;
    if (sizeRoles.includes(role)) return this.extent;
    if (isFloat(unknown.scalar)) return 0.5;
    return role === "start" || role === "offset" || role === "floor" ? 0 : 1;
  }

  usualTextureSize({ type }: Variable, axis: number): number {
    const name = type.kind === "texture" ? type.name : "";
    if (axis < 2) return name.endsWith("1d") ? [this.total, 1][axis] : this.extent;
    return name.endsWith("3d") ? this.extent : (name.includes("cube") ? 6 : 1) * (name.endsWith("array") ? 2 : 1);
  }

  /** For integers the upper end is included. */
  private usualData(unknown: Unknown & { variable: Variable }): Interval {
    const has = (role: Role): boolean => this.roles.has(unknown, role);
    if (isFloat(unknown.scalar)) {
      return has("domain")
        ? [0.125, 1]
        : has("index") || has("extent") || unknown.variable.type.kind === "texture"
          ? [0, 1]
          : [-1, 1];
    }
    if (has("start")) return [0, this.total];
    if (has("count") || has("divisor") || has("step")) return [1, Math.min(8, this.extent)];
    if (has("total") || has("extent")) return twice(has("total") ? this.total : this.extent);
    return has("shift") ? [0, 3] : has("index") ? [0, this.total - 1] : [0, 99];
  }
}

export function twice(value: number): Interval {
  return [value, value];
}
