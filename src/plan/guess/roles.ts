import { isFloat } from "../../data/scalars.ts";
import type { Span } from "../../source/span.ts";
import {
  type Facts,
  type Guard,
  guardsOf,
  type Occasion,
  orderingsOf,
  type Term,
  type Unknown,
  unknownsIn,
} from "./terms.ts";

/** How a kernel uses an input. Where it has several roles, the one listed first decides its value. */
export const roleReasons = {
  count: "counts the passes of a loop",
  divisor: "is divided by",
  extent: "bounds an id or an index",
  stride: "is a stride in an index",
  total: "bounds the invocation's id",
  step: "is the step of a loop",
  shift: "is the amount of a shift",
  start: "is where a loop starts",
  offset: "is an offset in an index",
  floor: "is a lower bound",
  index: "is used as an index",
  domain: "reaches a division, a root or a logarithm",
};

export type Role = keyof typeof roleReasons;

export class Roles {
  private readonly found = new Map<Unknown, Map<Role, Span>>();
  /** For each step, a bit for every axis of the grid that it depends on. */
  readonly axes: number[] = [];

  constructor({ indices, stores, hazards, uses }: Facts) {
    const occasions = [...indices, ...stores];
    const note = ({ step }: Occasion, term: Term): number => (this.axes[step] |= term.axes);
    for (const site of indices) note(site, site.index);
    for (const site of stores) site.values.forEach((value) => note(site, value));
    const guards = new Map<Guard, Occasion>();
    for (const occasion of occasions) {
      for (const guard of guardsOf(occasion)) {
        if (guards.has(guard)) break;
        guards.set(guard, occasion);
        note(occasion, guard.condition);
      }
    }

    for (const [{ condition, holds }, occasion] of guards) {
      for (const { below, above } of orderingsOf(condition, holds))
        if (condition.operator !== "==") this.ordering(below, above, occasion);
    }
    const seen = new Set<Term>();
    for (const { index, span } of indices) {
      this.index(index, span, true, seen);
      this.add(
        unknownsIn(index).filter(({ kind }) => kind === "data"),
        "index",
        span,
      );
    }
    for (const { operand, span, must } of hazards) {
      this.add(unknownsIn(operand), "domain", span);
      if (must === "nonzero") this.add(whole(rising(operand)), "divisor", span);
    }
    for (const { operand, span, as } of uses) {
      if (as !== "mip" && !operand.moves) this.add(whole(rising(operand)), as === "limit" ? "extent" : as, span);
    }
  }

  has(unknown: Unknown, role: Role): boolean {
    return this.found.get(unknown)?.has(role) ?? false;
  }

  /** The deciding role, and a place that shows it. */
  main(unknown: Unknown): { role: Role; span: Span } | undefined {
    const own = this.found.get(unknown);
    const role = own && (Object.keys(roleReasons) as Role[]).find((candidate) => own.has(candidate));
    return role && { role, span: own.get(role)! };
  }

  private add(unknowns: Unknown[], role: Role, span: Span): void {
    for (const unknown of unknowns) {
      const own = this.found.get(unknown) ?? new Map<Role, Span>();
      if (!own.has(role)) this.found.set(unknown, own.set(role, span));
    }
  }

  private ordering(below: Term, above: Term, { step, span }: Occasion): void {
    const inBelow = unknownsIn(below);
    const loaded = inBelow.some(({ kind }) => kind === "data");
    const limits = rising(above).filter((unknown) => !inBelow.includes(unknown));
    if (above.operator === "falling") return this.add(whole(rising(above.operands[0])), "count", span);
    if (above.moves && !below.moves) return this.add(whole(rising(below)), "floor", span);
    if (!below.moves && !loaded) return;
    if (below.operator === "rising") {
      const [start] = below.operands;
      this.add(whole(rising(start)), "start", span);
      if (!start.moves || above.moves) return this.add(whole(limits), "count", span);
    }
    const axes = this.axes[step];
    const linear = (axes & (axes - 1)) === 0 || below.axes === axes;
    // A float that is compared with anything but an id is a threshold, not a size.
    const sizes = loaded || below.axes === 0 ? whole(limits) : limits;
    this.add(
      sizes,
      linear && !loaded && limits.length === 1 && (below.axes > 0 || below.operator === "rising") ? "total" : "extent",
      span,
    );
  }

  private index(term: Term, span: Span, added: boolean, seen: Set<Term>): void {
    if (term.unknown && added && term.unknown.kind !== "data") return this.add([term.unknown], "offset", span);
    if (seen.has(term)) return;
    seen.add(term);
    const { operator, operands } = term;
    if (operator === "*") {
      operands.forEach((factor, side) => {
        const other = operands[1 - side];
        const varies = other.moves || unknownsIn(other).some(({ kind }) => kind === "data");
        if (varies && !factor.moves)
          this.add(
            whole(rising(factor)).filter(({ kind }) => kind !== "data"),
            "stride",
            span,
          );
      });
    }
    const adds = added && ["+", "-", "either", "rising"].includes(operator);
    for (const operand of operands) this.index(operand, span, adds, seen);
  }
}

function whole(unknowns: Unknown[]): Unknown[] {
  return unknowns.filter(({ scalar }) => !isFloat(scalar) && scalar !== "bool");
}

const risingIn = new WeakMap<Term, Unknown[]>();

/** The unknowns with which a term grows. */
function rising(term: Term): Unknown[] {
  const { unknown, operator, operands } = term;
  if (unknown) return [unknown];
  if (operator === "opaque") return [];
  const parts = ["-", "/", ">>", "%", "<<"].includes(operator) ? operands.slice(0, 1) : operands;
  const unknowns = risingIn.get(term) ?? [...new Set(parts.flatMap(rising))];
  risingIn.set(term, unknowns);
  return unknowns;
}
