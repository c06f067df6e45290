// What the rewritten shader and the GPU engine agree on.
import type { Span } from "../source/span.ts";
import type { Size3 } from "../wgsl/entry-point.ts";

/** A shader rewritten so that it always ends and can run any part of its grid. Both extra bindings are in group 0. */
export interface Program {
  code: string;
  control: { binding: number; type: "uniform" | "read-only-storage" };
  /** A storage texture takes the report where the kernels leave no room for another buffer. */
  report: { binding: number; type: "storage" | "texture" };
  /** The headers of the metered loops, in the user's text. The report numbers them from 1. */
  loops: Span[];
  /** By entry point. A kernel that leaves no room for the extra bindings is missing. */
  demands: [entry: string, demand: Demand][];
}

/** What one invocation can cost at worst: `cost`, and `counters` times the fuel to the power of `depth`. */
export interface Demand {
  cost: number;
  counters: number;
  depth: number;
}

/** Tells one dispatch which part of the user's grid it is, and how much its loops may spend. */
export interface Control {
  offset: Size3;
  fuel: number;
  slice: Size3;
  /** Which pair of report words it writes. */
  step: number;
  grid: Size3;
  workgroupSize: Size3;
}

export const controlFields = "offset: vec3u, fuel: u32, slice: vec3u, step: u32, grid: vec3u, size: vec3u";
export const controlSize = 64;

export function controlWords({ offset, fuel, slice, step, grid, workgroupSize }: Control): number[] {
  return [...offset, fuel, ...slice, Math.min(step, reportSteps - 1), ...grid, 0, ...workgroupSize];
}

/** The report has two words a step: a loop that ran out of fuel, and one that burnt most of it by itself. */
const reportSteps = 256;
export const reportWords = 2 * reportSteps;

/** The loop to blame in the first step that ran out of fuel; later steps only worked on what that one left. */
export function readReport(words: Uint32Array): number | undefined {
  const first = words.findIndex((word) => word !== 0) & ~1;
  return first < 0 ? undefined : (words[first + 1] || words[first]) - 1;
}
