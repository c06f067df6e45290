import type { OverrideValues } from "../../wgsl/constants.ts";
import type { EntryPoint, Size3 } from "../../wgsl/entry-point.ts";
import type { Variable } from "../../wgsl/variables.ts";
import type { Setting } from "../settings.ts";
import type { Interval } from "./terms.ts";

/** What the user has said about a case. The rest is to be guessed. */
export interface Problem {
  steps: OpenStep[];
  /** The variables that need a resource of their own. */
  variables: Variable[];
  /** Slowest axis first. */
  shapeOf(variable: Variable): number[] | undefined;
  /** A length that a runtime-sized array must have for the user's indices. */
  leastLength(variable: Variable): number;
  /** Itself, and the variables that must be as large: those that it is swapped with, copied to, or the same as. */
  tiedTo(variable: Variable): readonly Variable[];
  /** Whether the user's lines set all of a part, such as `params.size`. */
  covers(name: string): boolean;
  /** The values that the user gives the scalar at an offset, or (`everywhere`) that scalar of all elements. */
  rangeAt(variable: Variable, offset: number, everywhere: boolean): Interval | undefined;
}

export interface OpenStep {
  kernel: EntryPoint;
  overrides: OverrideValues;
  workgroupSize: Size3;
  /** Absent where the grid is to be guessed. */
  threads?: Size3;
  over?: Variable;
  /** What its `with` binds to another variable's resource, and what it sets. */
  rebound: ReadonlyMap<Variable, Variable>;
  varied: ReadonlyMap<Variable, Setting[]>;
}
