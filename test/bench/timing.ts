// How every benchmark measures and prints.
import { availableParallelism, cpus } from "node:os";

export interface Rounds {
  warmUps?: number;
  runs?: number;
}

/** A side that has work which should not count passes the part that should to `timed`. */
export type Side = (timed: <T>(work: () => T | Promise<T>) => Promise<T>) => unknown;

/** The median milliseconds of each side. They take turns, so that a change in the machine's load hits all alike. */
export async function medians<Name extends string>(
  sides: Record<Name, Side>,
  { warmUps = 2, runs = 11 }: Rounds = {},
): Promise<Record<Name, number>> {
  const names = Object.keys(sides) as Name[];
  const times = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round < warmUps + runs; round++) {
    for (const name of round % 2 === 0 ? names : names.toReversed()) {
      const ms = await measure(sides[name]);
      if (round >= warmUps) times.get(name)!.push(ms);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(times.get(name)!)])) as Record<Name, number>;
}

export async function medianMs(side: Side, rounds?: Rounds): Promise<number> {
  return (await medians({ side }, rounds)).side;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** `also` names what else the figures depend on, such as the adapter. */
export function printHardware(...also: string[]): void {
  const machine = [`${cpus()[0].model} (${availableParallelism()} cores)`, ...also, `Node ${process.versions.node}`];
  console.log(`${machine.join(", ")}; medians in ms`);
}

/** Starts a Markdown table, and returns what prints a row of it, with numbers to three digits. */
export function table(...headings: string[]): (...cells: (string | number)[]) => void {
  const row = (...cells: (string | number)[]) =>
    console.log(`| ${cells.map((cell) => (typeof cell === "number" ? +cell.toPrecision(3) : cell)).join(" | ")} |`);
  console.log();
  row(...headings);
  row(...headings.map(() => "---"));
  return row;
}

async function measure(side: Side): Promise<number> {
  let part: number | undefined;
  const started = performance.now();
  await side(async (work) => {
    const from = performance.now();
    const value = await work();
    part = (part ?? 0) + performance.now() - from;
    return value;
  });
  return part ?? performance.now() - started;
}
