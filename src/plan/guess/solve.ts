import { isFloat } from "../../data/scalars.ts";
import { runtimeArray } from "../../wgsl/data-type.ts";
import type { Variable } from "../../wgsl/variables.ts";
import { product } from "../plan.ts";
import { gridOver } from "../shapes.ts";
import { Choice, sizeRoles, twice } from "./choice.ts";
import { chooseGrid, largest } from "./grid.ts";
import type { Problem } from "./problem.ts";
import { Roles } from "./roles.ts";
import { guessShape } from "./sizes.ts";
import { type Facts, guardsOf, type Interval, orderingsOf, type Term, type Unknown, unknownsIn } from "./terms.ts";

/** A guessed job stays small enough to be quick on a software adapter. */
const maxElements = 2 ** 18;
const maxWork = 2 ** 24;

/** How often the facts may be weighed: fewer times the more there are. */
const effort = 40_000;

/** What is wrong with a choice, and the unknowns that could mend it. */
interface Fault {
  weight: number;
  terms: Term[];
}

/** Looks for values under which every store is reached, indices are in bounds and no operand leaves its domain. */
export class Solver {
  private readonly roles: Roles;
  private weighings: number;

  constructor(
    private readonly problem: Problem,
    private readonly facts: Facts,
    private readonly unknowns: Unknown[],
  ) {
    this.roles = new Roles(facts);
    this.weighings = effort / (20 + facts.indices.length + facts.stores.length + facts.hazards.length);
  }

  solve(): Choice {
    let best: { choice: Choice; weight: number } | undefined;
    for (const [extent, total] of this.scales()) {
      const choice = new Choice(this.problem, this.roles, extent, total);
      for (const unknown of this.unknowns)
        if (unknown.kind === "size") choice.measured.set(unknown.name, () => choice.value(unknown)[0]);
      this.followShapes(choice);
      this.settle(choice);
      const weight = weigh(this.faults(choice).filter((fault) => fault.weight >= 100));
      if (!best || weight < best.weight) best = { choice, weight };
      if (weight === 0) break;
    }
    this.fitFixedSizes(best!.choice);
    this.mend(best!.choice);
    return best!.choice;
  }

  /** Pairs of an extent and a total to try, starting from the user's own sizes. */
  private scales(): [number, number][] {
    const { steps, variables } = this.problem;
    const indexed = this.facts.indices.flatMap(({ variable, index }) => (variable && index.axes ? variable : []));
    const grid = steps.find(({ threads }) => threads)?.threads;
    const shape =
      [...indexed, ...variables].map((variable) => this.problem.shapeOf(variable)).find(Boolean) ??
      (grid?.[1] === 1 ? [grid[0]] : grid?.slice(0, 2).reverse());
    const first = variables.some(({ type }) => type.kind === "texture") ? 64 : 32;
    const usual = [first, 96 - first, 128, 256, 16, 8, 4, 2].map((extent): [number, number] => [
      extent,
      Math.min(4096, extent ** 2),
    ]);
    if (!shape) return usual;
    const total = product(shape);
    return [[shape.length > 1 ? shape.at(-1)! : Math.max(1, Math.floor(Math.sqrt(total))), total]];
  }

  /** In `a[row * stride + col]`, a shape that the user gave `a` tells the stride and the bounds of both. */
  private followShapes(choice: Choice): void {
    for (const site of this.facts.indices) {
      const shape = site.variable && site.count === undefined ? this.problem.shapeOf(site.variable) : undefined;
      if (!shape) continue;
      const set = (term: Term | undefined, size: number): void => {
        if (term?.unknown && this.isFree(choice, term.unknown) && !choice.adjusted.has(term.unknown))
          choice.adjusted.set(term.unknown, twice(size));
      };
      const bound = (term: Term | undefined, size: number): void => {
        for (const guard of guardsOf(site))
          for (const { below, above } of orderingsOf(guard.condition, guard.holds))
            if (below === term) set(above, size);
      };
      if (site.variable!.type.kind === "texture") bound(site.index, choice.givenSize(site.variable!, site.axis)!);
      if (shape.length !== 2 || site.index.operator !== "+") continue;
      const parts = addends(site.index).filter(({ moves }) => moves);
      const scaled = parts.find(
        ({ operator, operands }) => operator === "*" && operands.some(({ unknown }) => unknown),
      );
      if (!scaled || parts.length !== 2) continue;
      set(
        scaled.operands.find(({ unknown }) => unknown),
        shape[1],
      );
      bound(
        scaled.operands.find(({ moves }) => moves),
        shape[0],
      );
      bound(
        parts.find((part) => part !== scaled),
        shape[1],
      );
    }
  }

  /** Derives the grids and the strides from the other values. */
  private settle(choice: Choice): void {
    for (const [step, { threads, over }] of this.problem.steps.entries()) {
      const axes = this.roles.axes[step] ?? 0;
      const size = (variable: Variable): number[] => guessShape(choice, variable, []);
      choice.threads[step] =
        threads ?? (over ? gridOver(size(over), axes) : chooseGrid(choice, this.facts, step, axes));
    }
    // A number that is only ever a stride is made to step over all that is added to its product.
    const isStride = (unknown?: Unknown): boolean =>
      !!unknown &&
      this.isFree(choice, unknown) &&
      this.roles.main(unknown)?.role === "stride" &&
      !this.roles.has(unknown, "total");
    const strideOf = (term: Term): Unknown | undefined =>
      term.operator === "*" && term.moves ? term.operands.map(({ unknown }) => unknown).find(isStride) : undefined;
    const settled = new Set<Unknown>();
    for (const { index, guard } of this.facts.indices) {
      const parts = addends(index)
        .filter(({ moves }) => moves)
        .reverse()
        .sort((a, b) => Number(!!strideOf(a)) - Number(!!strideOf(b)) || a.axes - b.axes);
      if (!parts.some((part) => strideOf(part) && !settled.has(strideOf(part)!))) continue;
      let reach = 0;
      for (const part of parts) {
        const stride = strideOf(part);
        if (stride && !settled.has(stride) && Number.isFinite(reach))
          choice.adjusted.set(stride, twice(Math.min(maxElements, reach + 1)));
        if (stride) settled.add(stride);
        reach += Math.max(0, Math.floor(choice.intervals().under(guard).of(part)[1]));
      }
    }
  }

  /** Makes the sizes behind an index as large as an array allows that the user, or its type, has sized. */
  private fitFixedSizes(choice: Choice): void {
    const fitted = new Set(choice.adjusted.keys());
    for (const site of this.facts.indices) {
      const given = site.count === undefined && site.variable ? choice.givenSize(site.variable, site.axis) : undefined;
      const size = given ?? site.count;
      const last = (): number => choice.intervals().under(site.guard).of(site.index)[1];
      if (size === undefined || this.weighings < 0) continue;
      const bounds = [...guardsOf(site)].flatMap(({ condition, holds }) =>
        orderingsOf(condition, holds).filter(({ below }) => holdsTerm(site.index, below)),
      );
      const free = [...new Set([site.index, ...bounds.map(({ above }) => above)].flatMap(unknownsIn))].filter(
        (unknown) => {
          const role = this.roles.main(unknown)?.role;
          const scales =
            unknown.kind === "data"
              ? this.roles.has(unknown, "index") && !isFloat(unknown.scalar)
              : unknown.kind === "size" || role === "total" || sizeRoles.includes(role);
          return scales && this.isFree(choice, unknown);
        },
      );
      if (free.length === 0) continue;
      const overruns = last() >= size;
      const open =
        overruns && free.every((unknown) => fitted.has(unknown))
          ? free
          : free.filter((unknown) => !fitted.has(unknown));
      if (open.length === 0 || (!overruns && given === undefined)) continue;

      const before = open.map((unknown) => choice.value(unknown));
      const isTotal = (unknown: Unknown): boolean =>
        this.roles.main(unknown)?.role === "total" ||
        (unknown.kind === "size" && unknown.variable.type.kind !== "texture");
      const mixed = open.some(isTotal) && !open.every(isTotal);
      const fits = (value: number): boolean => {
        open.forEach((unknown, at) => {
          const scaled = Math.min(
            mixed && isTotal(unknown) ? value ** 2 : value,
            given === undefined ? before[at][1] + Number(unknown.kind === "data") : Infinity,
          );
          choice.adjusted.set(unknown, unknown.kind === "data" ? [0, scaled - 1] : twice(scaled));
        });
        this.weighings -= 0.25;
        this.settle(choice);
        return last() < size;
      };
      // An index that stays in bounds whatever these are, or that never does, says nothing about them.
      if (fits(1) && !fits(4 * size)) fits(largest(1, 4 * size, fits));
      else {
        open.forEach((unknown, at) => choice.adjusted.set(unknown, before[at]));
        this.settle(choice);
        continue;
      }
      for (const unknown of open) fitted.add(unknown);
    }
  }

  /** Tries other values for one unknown at a time, and keeps those that leave less wrong. */
  private mend(choice: Choice): void {
    let faults = this.faults(choice);
    const tried = new Set<Unknown>();
    while (this.weighings > 0) {
      const suspects = faults
        .sort((a, b) => b.weight - a.weight)
        .flatMap(({ terms }) => terms.flatMap(unknownsIn).map((unknown) => ({ unknown, terms })));
      const suspect = suspects.find(
        ({ unknown }) => !tried.has(unknown) && unknown.kind !== "size" && this.isFree(choice, unknown),
      );
      if (!suspect) return;
      const { unknown, terms } = suspect;
      tried.add(unknown);
      let kept = choice.adjusted.get(unknown);
      const sized = !isFloat(unknown.scalar) || this.roles.has(unknown, "extent") || this.roles.has(unknown, "total");
      for (const candidate of candidates(unknown, terms, choice)) {
        choice.adjusted.set(unknown, candidate);
        if (sized) this.settle(choice);
        const left = this.faults(choice);
        if (weigh(left) < weigh(faults)) [faults, kept] = [left, candidate];
      }
      if (kept) choice.adjusted.set(unknown, kept);
      else choice.adjusted.delete(unknown);
      if (sized) this.settle(choice);
    }
  }

  private faults(choice: Choice): Fault[] {
    this.weighings--;
    const { indices, stores, hazards } = this.facts;
    const all = choice.intervals();
    const faults: Fault[] = [];
    const conditions = (site: Facts["stores"][number] | Facts["indices"][number]): Term[] =>
      [...guardsOf(site)].map(({ condition }) => condition);

    for (const step of this.problem.steps.keys()) {
      const own = stores.filter((site) => site.step === step);
      const missed = own.filter(({ guard }) => !all.under(guard).reachable);
      // Of two arms that a flag chooses between, one is always missed.
      const weight = missed.length === own.length ? 1000 / own.length + 100 : 2;
      for (const site of missed)
        faults.push({
          weight,
          terms: [...guardsOf(site)]
            .filter(({ outer }) => all.under(outer).reachable)
            .map(({ condition }) => condition),
        });
    }
    let work = 0;
    for (const site of indices) {
      const intervals = all.under(site.guard);
      if (!intervals.reachable) continue;
      const [low, high] = intervals.of(site.index);
      const trips = site.counters
        .map((counter) => intervals.of(counter))
        .map(([first, last]) => (Number.isFinite(last - first) ? Math.max(1, last - first + 1) : 1));
      work += product(choice.threads[site.step]) * product(trips);
      const size = choice.fixedSize(site);
      if (size === undefined && Number.isFinite(high) && high >= maxElements)
        faults.push({ weight: 100 * Math.log2((2 * high) / maxElements), terms: [site.index] });
      if (size !== undefined && low >= size) faults.push({ weight: 20, terms: [site.index] });
    }
    const texels = this.problem.variables
      .filter(({ type }) => type.kind === "texture")
      .map((variable) => product(guessShape(choice, variable, [])));
    const excess = Math.max(
      work / maxWork,
      ...texels.map((count) => (4 * count) / maxElements),
      ...choice.threads.map((grid) => product(grid) / maxElements),
    );
    if (excess > 1)
      faults.push({
        weight: 100 + 100 * Math.log2(excess),
        terms: indices.flatMap((site) => (site.counters.length > 0 ? conditions(site) : [])),
      });

    for (const { operand, must, guard } of hazards) {
      const intervals = all.under(guard);
      const [low, high] = intervals.of(operand);
      const [certain, possible] = {
        nonzero: [low === 0 && high === 0, low <= 0 && high >= 0],
        nonnegative: [high < 0, low < 0],
        small: [low > 80, high > 80],
      }[must];
      if (intervals.reachable && possible && (Number.isFinite(low) || Number.isFinite(high)))
        faults.push({ weight: certain ? 50 : 5, terms: [operand] });
      else if (intervals.reachable && possible) faults.push({ weight: 5, terms: [] });
    }
    return faults;
  }

  private isFree(choice: Choice, unknown: Unknown): boolean {
    const fixed = unknown.kind === "size" && unknown.variable.layout && !runtimeArray(unknown.variable.layout);
    return !fixed && !choice.givenValue(unknown);
  }
}

function weigh(faults: Fault[]): number {
  return faults.reduce((sum, { weight }) => sum + weight, 0);
}

function addends(term: Term): Term[] {
  return term.operator === "+" && term.depth < 16 ? term.operands.flatMap(addends) : [term];
}

function holdsTerm(whole: Term, part: Term, seen = new Set<Term>()): boolean {
  if (whole === part) return true;
  return (
    whole.depth > part.depth &&
    !seen.has(whole) &&
    !!seen.add(whole) &&
    whole.operands.some((operand) => holdsTerm(operand, part, seen))
  );
}

/** Round values, and the constants that the unknown is compared with. */
function candidates(unknown: Unknown, terms: Term[], { extent, total }: Choice): Interval[] {
  if (unknown.kind === "data")
    return isFloat(unknown.scalar)
      ? [
          [0.125, 1],
          [1, 2],
          [-1, 1],
        ]
      : [
          [0, extent - 1],
          [0, 3],
        ];
  if (unknown.scalar === "bool") return [twice(0), twice(1)];
  const compared = (term: Term): number[] => {
    if (term.operator !== "==")
      return ["and", "or", "not"].includes(term.operator) ? term.operands.flatMap(compared) : [];
    return term.operands.some((side) => side.unknown === unknown)
      ? term.operands.flatMap(({ range }) => range?.[0] ?? [])
      : [];
  };
  const round = isFloat(unknown.scalar) ? [1, 2, 0.25, 8, 0.0625, -1, 0] : [1, 0, 2, 4, extent, 4 * extent, total];
  return [...new Set([...terms.flatMap(compared).slice(0, 4), ...round])].map(twice);
}
