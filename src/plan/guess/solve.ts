import { product } from "../../data/elements.ts";
import { gridOver } from "../shapes.ts";
import { isData } from "./algebra.ts";
import { Choice, type Knowledge, type Scale } from "./choice.ts";
import { faultsOf, serious, weigh } from "./faults.ts";
import { fitFixedSizes, fitHandovers, followShapes } from "./fit.ts";
import { mend } from "./mend.ts";
import { settle } from "./settle.ts";
import { lengthOrderedData, Sizes } from "./sizes.ts";

/** Looks for values under which every store is reached, indices are in bounds and no operand leaves its domain. */
export function solve(known: Knowledge): { choice: Choice; sizes: Sizes } {
  const effort = { spent: 0 };
  let best: { choice: Choice; weight: number } | undefined;
  for (const scale of scalesFor(known)) {
    const choice = new Choice(known, scale, effort);
    followShapes(choice);
    settle(choice);
    const weight = weigh(faultsOf(choice).filter((fault) => fault.weight >= serious));
    if (!best || weight < best.weight) best = { choice, weight };
    if (weight === 0) break;
    if (choice.exhausted && scale.extent <= 8) break;
  }
  const { choice } = best!;
  effort.spent = 0;
  fitFixedSizes(choice);
  fitHandovers(choice);
  mend(choice);
  lengthOrderedData(choice);
  const sizes = new Sizes(choice);
  for (const [step, { over }] of known.problem.steps.entries())
    if (over) choice.threads[step] = gridOver(sizes.shapeOf(over), known.roles.axes[step] ?? 0);
  return { choice, sizes };
}

/** The scales to try, best first. The user's own sizes decide, if they are those of the whole job. */
function scalesFor({ problem, facts, unknowns, roles, given }: Knowledge): Scale[] {
  const { steps, variables } = problem;
  const spread = facts.indices.flatMap(({ variable, index, count }) =>
    variable && index.axes && !count ? variable : [],
  );
  const whole = [
    ...steps.flatMap(({ over }) => over ?? []),
    ...spread,
    ...unknowns.flatMap((unknown) => (unknown.kind === "size" && roles.has(unknown, "total") ? unknown.variable : [])),
    ...variables.filter(({ type }) => type.kind === "texture"),
  ];
  const grid = steps.find(({ threads }) => threads && product(threads) > 1)?.threads;
  const count = unknowns.find((unknown) => roles.main(unknown) === "total" && !isData(unknown) && given.value(unknown));
  const shape =
    whole.map((variable) => given.shape(variable)).find(Boolean) ??
    (count && [Math.max(1, Math.floor(given.value(count)![0]))]) ??
    (grid && (grid[1] === 1 ? [grid[0]] : [grid[1], grid[0]]));

  const first = variables.some(({ type }) => type.kind === "texture") ? 64 : 32;
  const square = (extent: number, total = Math.min(4096, extent ** 2)): Scale => ({ extent, height: extent, total });
  if (!shape) return [first, 96 - first, 16, 8, 128, 256, 4, 2].map((extent) => square(extent));
  const total = product(shape);
  const own = shape.length > 1 ? { extent: shape.at(-1)!, height: shape.at(-2)!, total } : undefined;
  const side = square(Math.max(2, Math.floor(Math.sqrt(total))), total);
  const smaller = [32, 8, 2].filter((extent) => extent < (own ?? side).extent).map((extent) => square(extent, total));
  return [own ?? side, ...smaller];
}
