// What a kernel computes, as far as it bears on its inputs: expressions over its ids and those inputs.
import type { Span } from "../../source/span.ts";
import type { Scalar } from "../../wgsl/data-type.ts";
import type { Override, Variable } from "../../wgsl/variables.ts";

export type Interval = readonly [low: number, high: number];

/** Something that we are free to choose. */
export type Unknown = { name: string; scalar: Scalar } & (
  | { kind: "override"; override: Override }
  /** One scalar at a fixed place, or (`data`) one scalar of every element of an array or texture. */
  | { kind: "value" | "data"; variable: Variable; offset: number }
  /** A runtime-sized array's length, or a texture's width, height or depth. */
  | { kind: "size"; variable: Variable; axis: number }
);

/** A component of a built-in id in one step. */
export interface Id {
  step: number;
  axis: number;
  unit: "global" | "workgroup" | "local" | "count";
}

export type Operator =
  | "+" | "-" | "*" | "/" | "%" | "&" | "<<" | ">>" | "min" | "max" | "pow"
  | "floor" | "ceil" | "trunc" | "abs" | "sqrt" | "exp"
  | "<" | "<=" | "==" | "and" | "or" | "not"
  /** Any one of its operands. */
  | "either"
  /** A loop's variable, which starts at its operand and only grows or only shrinks. */
  | "rising" | "falling"
  /** A slot handed out by an atomic counter. */
  | "ticket"
  /** Depends on its operands in a way that we do not follow. */
  | "opaque"; // prettier-ignore

export interface Term {
  readonly serial: number;
  readonly operator: Operator | "constant" | "unknown" | "id";
  readonly operands: readonly Term[];
  /** The value of a constant, or what is known of an opaque term. */
  readonly range?: Interval;
  readonly unknown?: Unknown;
  readonly id?: Id;
  /** Whether it differs between invocations or passes through a loop, other than by what is loaded. */
  readonly moves: boolean;
  /** A bit for each axis of the grid that it depends on, other than through the local id. */
  readonly axes: number;
  readonly depth: number;
}

/** A condition that holds on the way to some place, and those that held before it. */
export interface Guard {
  condition: Term;
  holds: boolean;
  outer?: Guard;
}

/** Where in a step something happens, and under which conditions. */
export interface Occasion {
  step: number;
  span: Span;
  guard?: Guard;
  /** The counters of the loops around it. */
  counters: readonly Term[];
}

export interface Facts {
  /** `count` is absent for a runtime-sized array or a texture; `axis` is 0 for an array. */
  indices: (Occasion & { index: Term; variable?: Variable; axis: number; count?: number })[];
  stores: (Occasion & { variable: Variable; values: Term[]; clears: boolean })[];
  /** Operands that must stay in a built-in's domain if no NaN or infinity is to come of them. */
  hazards: (Occasion & { operand: Term; must: "nonzero" | "nonnegative" | "small" })[];
  /** Uses that the other facts do not show. */
  uses: (Occasion & { operand: Term; as: "step" | "shift" | "limit" | "mip" })[];
}

/** Keeps later walks over terms within the stack. */
const maxDepth = 60;

/** Makes terms, and the same one for the same expression, so that a guard can be matched with an index. */
export class Terms {
  private readonly made = new Map<string, Term>();

  constant(low: number, high = low): Term {
    return this.intern(`${low} ${high}`, { operator: "constant", range: [low, high] });
  }

  unknown(unknown: Unknown): Term {
    return this.intern(`?${unknown.kind} ${unknown.name}`, { operator: "unknown", unknown });
  }

  id(id: Id): Term {
    const axes = id.unit === "global" || id.unit === "workgroup" ? 1 << id.axis : 0;
    return this.intern(`#${id.step} ${id.unit} ${id.axis}`, { operator: "id", id, moves: id.unit !== "count", axes });
  }

  apply(operator: Operator, ...operands: Term[]): Term {
    if (operator === "either" && operands.every((operand) => operand === operands[0])) return operands[0];
    if (operator === "either" && operands.every((operand) => operand.operator === "constant")) {
      return this.constant(
        Math.min(...operands.map(({ range }) => range![0])),
        Math.max(...operands.map(({ range }) => range![1])),
      );
    }
    return this.intern(`${operator}(${operands.map(({ serial }) => serial).join()})`, { operator, operands });
  }

  /** A term that is equal to no other. */
  fresh(operator: Operator, operands: Term[], range?: Interval): Term {
    const moves = operator !== "opaque" || undefined;
    return this.intern(`!${this.made.size}`, {
      operator,
      operands: operands.filter((operand) => operator !== "opaque" || operand.operator !== "constant"),
      range,
      moves,
    });
  }

  get unknowns(): Unknown[] {
    return [...this.made.values()].flatMap(({ unknown }) => unknown ?? []);
  }

  private intern(key: string, parts: Partial<Term> & Pick<Term, "operator">): Term {
    let term = this.made.get(key);
    if (term) return term;
    let { operator, operands = [] } = parts;
    const moves = parts.moves ?? operands.some((operand) => operand.moves);
    const axes = parts.axes ?? operands.reduce((bits, operand) => bits | operand.axes, 0);
    if (operands.some(({ depth }) => depth >= maxDepth)) {
      operator = "opaque";
      operands = [...new Set(operands.flatMap((operand) => unknownTermsIn(operand)))];
    }
    const depth = 1 + operands.reduce((deepest, operand) => Math.max(deepest, operand.depth), 0);
    term = {
      serial: this.made.size,
      operator,
      operands,
      range: parts.range,
      unknown: parts.unknown,
      id: parts.id,
      moves,
      axes,
      depth,
    };
    this.made.set(key, term);
    return term;
  }
}

const found = new WeakMap<Term, Term[]>();

function unknownTermsIn(term: Term): Term[] {
  if (term.unknown) return [term];
  const terms = found.get(term) ?? [...new Set(term.operands.flatMap(unknownTermsIn))];
  found.set(term, terms);
  return terms;
}

export function unknownsIn(term: Term): Unknown[] {
  return unknownTermsIn(term).map(({ unknown }) => unknown!);
}

export function constantValue(term: Term): number | undefined {
  return term.operator === "constant" && term.range![0] === term.range![1] ? term.range![0] : undefined;
}

/** `below` is less than `above`, or at most equal to it. */
export interface Ordering {
  below: Term;
  above: Term;
  strict: boolean;
}

/** The orderings that are certain when a condition has this outcome. */
export function orderingsOf({ operator, operands }: Term, holds: boolean): Ordering[] {
  const [left, right] = operands;
  if (operator === "not") return orderingsOf(left, !holds);
  if (operator === (holds ? "and" : "or")) return operands.flatMap((operand) => orderingsOf(operand, holds));
  if (operator === "==" && holds) {
    return [
      { below: left, above: right, strict: false },
      { below: right, above: left, strict: false },
    ];
  }
  if (operator !== "<" && operator !== "<=") return [];
  return [
    holds
      ? { below: left, above: right, strict: operator === "<" }
      : { below: right, above: left, strict: operator === "<=" },
  ];
}

export function* guardsOf({ guard }: Pick<Occasion, "guard">): Generator<Guard> {
  for (; guard; guard = guard.outer) yield guard;
}
