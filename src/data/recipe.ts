import type { DataType, Scalar } from "../wgsl/data-type.ts";
import { isFloat, rounding, type Run, runsOf, type Scalars, store } from "./scalars.ts";

/** How to make a resource's contents: start from zeros and apply the writes in order. */
export type Recipe = Write[];

/** Sets every scalar of a value of `type` that lies at `offset`. */
export interface Write {
  offset: number;
  type: DataType;
  values: Generator;
}

/** Gives the n-th scalar of a write. */
export type Generator =
  /** The list repeats if it is shorter than the write. A typed array, because JSON loses NaN and -0. */
  | { kind: "list"; list: Scalars }
  /** Like `list`, but fetched by its key only when an engine does not hold the resource yet. */
  | { kind: "supplied"; key: string }
  | { kind: "range"; start: number; step: number }
  /** From `low` up to, but not including, `high`; integers are rounded down. */
  | { kind: "random"; seed: number; low?: number; high?: number };

export type Supplies = ReadonlyMap<string, Scalars>;

export function list(...values: number[]): Generator {
  return { kind: "list", list: Float64Array.from(values) };
}

export function suppliedKeys(recipe: Recipe): string[] {
  return recipe.flatMap(({ values }) => (values.kind === "supplied" ? values.key : []));
}

/** Equal for recipes that are the same, and only for those. */
export function recipeKey(recipe: Recipe): string {
  return JSON.stringify(recipe, (_, value: unknown) =>
    ArrayBuffer.isView(value) ? Array.from(value as Scalars, (n) => (Object.is(n, -0) ? "-0" : n)).join() : value,
  );
}

export function expand(recipe: Recipe, size: number, supplies: Supplies): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(size);
  for (const { offset, type, values } of recipe) {
    const view = new DataView(bytes.buffer, offset);
    for (const run of runsOf(type)) fill(view, run, generate(values, run.scalar, supplies));
  }
  return bytes;
}

function fill(
  view: DataView,
  { scalar, count, offset, stride, index, step }: Run,
  valueAt: (index: number) => number,
): void {
  const write = store[scalar];
  for (let k = 0; k < count; k++) write(view, offset + k * stride, valueAt(index + k * step));
}

export function generate(generator: Generator, scalar: Scalar, supplies: Supplies): (index: number) => number {
  switch (generator.kind) {
    case "list":
    case "supplied": {
      const values = generator.kind === "list" ? generator.list : supplies.get(generator.key)!;
      return (index) => values[index % values.length];
    }
    case "range":
      return (index) => generator.start + index * generator.step;
    case "random": {
      const { seed } = generator;
      const [low, high] = randomBounds(generator, scalar);
      if (!isFloat(scalar)) return (index) => Math.floor(low + (hash(seed, index) / 2 ** 32) * (high - low));
      // No more bits than the type holds, or values next to `high` would round up to it.
      const bits = scalar === "f16" ? 11 : 24;
      const scale = (high - low) / 2 ** bits;
      // Far from zero the type is coarser still.
      let gap = scale;
      while (gap > 0 && gap < high - low && rounding[scalar]!(high - gap) >= high) gap *= 2;
      return (index) => Math.min(high - gap, low + (hash(seed, index) >>> (32 - bits)) * scale);
    }
  }
}

export function randomBounds({ low = 0, high }: { low?: number; high?: number }, scalar: Scalar): [number, number] {
  return [low, high ?? (isFloat(scalar) ? 1 : 100)];
}

/** Random bits from a counter, so that a value depends on neither the engine nor the order of filling. */
function hash(seed: number, index: number): number {
  let bits = Math.imul(index + 1, 0x9e3779b1) ^ seed;
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

export function seedFor(name: string): number {
  let seed = 0;
  for (const character of name) seed = hash(seed, character.codePointAt(0)!);
  return seed;
}
