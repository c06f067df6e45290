import { LRUCache } from "lru-cache";
import type { Generator } from "../data/recipe.ts";
import type { Scalars } from "../data/scalars.ts";

const keys = new LRUCache<string, string>({
  max: 4096,
  maxSize: 2 ** 26,
  sizeCalculation: (_, description) => description.length,
});
let nextKey = 0;

/** One run asks for the same values again: for the inputs made from them, for expectations and for the checks. */
const recent = new LRUCache<string, Scalars>({
  maxSize: 2 ** 28,
  sizeCalculation: ({ byteLength }) => byteLength + 256,
  ttl: 10_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

/** The values that a plan holds only a key for. They are computed when an engine asks. */
export class Supplies {
  private readonly sources = new Map<string, () => Scalars>();

  /** The description must decide the values: its key stays the same from plan to plan, and is never given to another. */
  offer(description: string, compute: () => Scalars): Generator {
    const key = keys.get(description) ?? String(nextKey++);
    keys.set(description, key);
    this.sources.set(key, compute);
    return { kind: "supplied", key };
  }

  get(key: string): Scalars {
    const scalars = recent.get(key) ?? this.sources.get(key)!();
    recent.set(key, scalars);
    return scalars;
  }
}
