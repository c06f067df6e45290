import type { Extent } from "../../data/mips.ts";
import { roundUp, runtimeArray } from "../../wgsl/data-type.ts";
import type { Variable } from "../../wgsl/variables.ts";
import { shapeOfExtent } from "../shapes.ts";
import type { Choice } from "./choice.ts";
import type { Facts } from "./terms.ts";

const maxLength = 2 ** 22;
const maxTextureSize = 2048;

/** The size of a resource: the user's, or else one that has room for `indices` into it and into those tied to it. */
export function guessShape(choice: Choice, variable: Variable, indices: Facts["indices"]): number[] {
  const { problem } = choice;
  const tied = problem.tiedTo(variable);
  const given = [variable, ...tied].map((other) => problem.shapeOf(other)).find(Boolean);
  const { type, layout } = variable;
  const tail = layout && runtimeArray(layout);
  if (layout && !tail) return [layout.kind === "array" ? layout.count : 1];
  if (given) return given;

  const all = indices.length > 0 ? choice.intervals() : undefined;
  const sites = indices.filter(
    (site) =>
      site.variable && tied.includes(site.variable) && site.count === undefined && all!.under(site.guard).reachable,
  );
  const size = (axis: number, usual: number, most: number): number => {
    // A kernel that asks for a size has worked with the one that it was told.
    const told = tied.map(({ name }) => choice.measured.get(`${name} ${axis}`)?.()).find(Boolean);
    const needs = sites
      .filter((site) => site.axis === axis)
      .map(({ guard, index }) => Math.floor(all!.under(guard).of(index)[1]) + 1);
    const bounded = needs.filter((need) => need <= most);
    return told ?? Math.max(1, ...bounded, needs.length === 0 || bounded.length < needs.length ? usual : 1);
  };

  if (type.kind !== "texture") {
    const least = Math.ceil((layout!.size - tail!.offset) / tail!.array.stride);
    const length = Math.max(
      size(0, choice.total, Math.min(maxLength, 2 ** 26 / tail!.array.stride)),
      least,
      ...tied.map((other) => problem.leastLength(other)),
    );
    // An odd number of f16 values cannot be bound exactly.
    return [tail!.array.stride % 4 === 0 ? length : roundUp(2, length)];
  }
  const extent = [0, 1, 2].map((axis) => {
    const usual = choice.usualTextureSize(variable, axis);
    const needed = size(axis, usual, axis === 2 ? 256 : maxTextureSize);
    // A stencil reads a little past the edge whatever the size, and a sampler reads anywhere.
    return axis < 2 || type.name.endsWith("3d")
      ? needed <= usual + 8 && !tied.some(({ name }) => choice.measured.has(`${name} ${axis}`))
        ? usual
        : needed
      : needed;
  }) as Extent;
  if (type.name.includes("cube")) return [roundUp(6, extent[2]), extent[0], extent[0]];
  return shapeOfExtent(type, extent);
}
