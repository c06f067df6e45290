import type { Size3 } from "../../wgsl/entry-point.ts";
import type { Choice } from "./choice.ts";
import type { Intervals } from "./intervals.ts";
import { type Facts, guardsOf, type Interval, orderingsOf } from "./terms.ts";

const maxThreads = 2 ** 28;

/** The largest number from `low` to `high` for which a condition that holds up to some point holds; else `low`. */
export function largest(low: number, high: number, holds: (value: number) => boolean): number {
  let reach = 1;
  // Answers are mostly small, so the search starts by doubling.
  for (; low + reach < high && holds(low + reach); reach *= 2);
  high = Math.min(high, low + reach);
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (holds(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** How many threads a step needs along each axis: as many as its guards let through, or as its arrays have room for. */
export function chooseGrid(choice: Choice, facts: Facts, step: number, usedAxes: number): Size3 {
  const threads: Size3 = [1, 1, 1];
  choice.threads[step] = threads;
  const axes = [0, 1, 2].filter((axis) => usedAxes & (1 << axis));
  const indices = facts.indices.filter((site) => site.step === step);
  const stores = facts.stores.filter((site) => site.step === step);
  /** Only the one invocation that is so far along an axis. */
  const alone = (axis: number, thread: number): Intervals =>
    choice.intervals({
      step,
      threads: [0, 1, 2].map((other): Interval => (other === axis ? [thread, thread] : [0, 0])),
    });

  for (const axis of axes) {
    const along = ({ axes }: { axes: number }): boolean => (axes & (1 << axis)) > 0;
    const reaches = new Map<object, number>();
    // Each store needs the threads that pass all of its guards; the step needs those that any store needs.
    const needs = (stores.length > 0 ? stores : indices).map((site) => {
      const limits = [...guardsOf(site)].map((guard) => {
        const bounds = orderingsOf(guard.condition, guard.holds).filter(
          ({ below, above }) => along(below) && !above.moves,
        );
        const passes = (thread: number): boolean => {
          const intervals = alone(axis, thread);
          return bounds.every(
            ({ below, above, strict }) => intervals.of(below)[0] + Number(strict) <= Math.ceil(intervals.of(above)[1]),
          );
        };
        if (!reaches.has(guard))
          reaches.set(guard, bounds.length === 0 || passes(maxThreads) ? Infinity : 1 + largest(0, maxThreads, passes));
        return reaches.get(guard)!;
      });
      return Math.min(...limits);
    });
    const guarded = Math.max(0, ...needs.filter(Number.isFinite));
    if (guarded > 1 || (guarded > 0 && needs.every(Number.isFinite))) {
      threads[axis] = guarded;
      continue;
    }

    const sites = indices.filter(({ index }) => along(index));
    const sized = sites.filter((site) => choice.fixedSize(site) !== undefined);
    const fits = (thread: number): boolean => {
      const intervals = alone(axis, thread);
      return sized.every((site) => intervals.under(site.guard).of(site.index)[0] < choice.fixedSize(site)!);
    };
    const room = sized.length > 0 && fits(0) && !fits(maxThreads) ? 1 + largest(0, maxThreads, fits) : Infinity;
    const row = Math.min(...sites.map(({ index }) => rowLength(index, axis)));
    const usual =
      axes.length > 1 ? (axis === 1 && axes.length === 2 ? Math.min(threads[0], 1024) : choice.extent) : choice.total;
    threads[axis] = Math.max(1, Number.isFinite(Math.min(room, row)) ? Math.min(room, row) : usual);
  }
  return threads;

  /** In `y * 64 + x`, x must stay below 64 or rows would overlap. */
  function rowLength(index: Facts["indices"][number]["index"], axis: number): number {
    const { workgroupSize } = choice.problem.steps[step];
    const origin = alone(axis, 0).of(index)[0];
    const slope = (of: number, by: number): number => (alone(of, by).of(index)[0] - origin) / by;
    const own = slope(axis, workgroupSize[axis]);
    const others = axes
      .filter((other) => other !== axis)
      .map((other) => slope(other, 1) || slope(other, workgroupSize[other]) * workgroupSize[other]);
    return own > 0
      ? Math.min(...others.filter((other) => other > own).map((other) => Math.floor(other / own)))
      : Infinity;
  }
}
