// Values that are computed from other inputs or read from a file: the plan holds only a key for them.
import { LRUCache } from "lru-cache";
import { compileMap, type InputReader, type MapRequest } from "../cpu/map.ts";
import type { DataFile, Target } from "../data/files/read.ts";
import { decode, runsOf, type Scalars } from "../data/scalars.ts";
import { refuse } from "../diagnostics/diagnostic.ts";
import { wrongCount } from "../diagnostics/input.ts";
import type { Span } from "../source/span.ts";
import { type DataType, scalarCount } from "../wgsl/data-type.ts";
import type { Variable } from "../wgsl/variables.ts";
import { reachable } from "../wgsl/walk.ts";
import type { Token } from "./directives/syntax.ts";
import { checkFit, type Evaluator } from "./evaluator.ts";

export interface Deferred {
  kind: "deferred";
  reads: { variable: Variable; now: boolean; span: Span }[];
  /** With the contents of `reads`, this decides the result. */
  identity: string;
  /** It is a copy of this variable, and so as long. */
  copies?: Variable;
  /** Its expression uses `pass`. */
  usesPass?: boolean;
  /** The result, where it is at hand. */
  scalars?: Scalars;
  /** `type` has its length; `columns` is how many elements make a row. */
  compute(type: DataType, columns: number, input: InputReader): Scalars;
}

/** A data file that is in memory. It is read before planning, which cannot wait. */
export type LoadedFile = { version: string; decode(target: Target): DataFile | { error: string } } | { error: string };

export function mapped(
  token: Token,
  element: DataType,
  indices: MapRequest["indices"],
  evaluator: Evaluator,
): Deferred {
  const { module, overrides } = evaluator;
  const { expression, uses } = evaluator.parse(token);
  const compiled = compileMap({ module, expression, element, overrides, indices });
  const declarations = reachable(uses, (from) => module.names.dependencies.get(from) ?? []).map(({ declElem }) =>
    module.textOf(declElem!),
  );
  return {
    kind: "deferred",
    reads: compiled.inputs,
    usesPass: indices.includes("pass") && /\bpass\b/.test(token.text),
    identity: JSON.stringify([token.text, element, declarations, [...overrides]]),
    compute: (type, columns, input) => compiled.evaluate(scalarCount(type) / scalarCount(element), columns, input),
  };
}

export function copied(variable: Variable, now: boolean, span: Span): Deferred {
  return {
    kind: "deferred",
    reads: [{ variable, now, span }],
    identity: "copy",
    copies: variable,
    compute(type, _, input) {
      const { resource, bytes } = input(variable, now);
      const scalars = decode(resource.type, bytes);
      if (scalars.length !== scalarCount(type))
        refuse(wrongCount(span, type.name, scalarCount(type), scalars.length, "scalar"));
      for (const { scalar, count, index, step } of runsOf(type)) {
        for (let k = 0; k < count; k++) checkFit(scalars[index + k * step], scalar, span);
      }
      return scalars;
    },
  };
}

export function fromFile(identity: string, scalars: Scalars): Deferred {
  return { kind: "deferred", reads: [], identity, scalars, compute: () => scalars };
}

const keys = new LRUCache<string, string>({
  max: 4096,
  maxSize: 2 ** 26,
  sizeCalculation: (_, description) => description.length,
});
let nextKey = 0;

/** A short key that stays the same for the same description, and is never given to another. */
export function keyFor(description: string): string {
  const key = keys.get(description) ?? String(nextKey++);
  keys.set(description, key);
  return key;
}
