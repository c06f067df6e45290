import { contains } from "../source/span.ts";
import type { FunctionFacts } from "../wgsl/function-facts.ts";
import type { Module } from "../wgsl/module.ts";
import { type Expression, type Loop, withoutParentheses } from "../wgsl/syntax.ts";

const maxTrips = 1024;

const comparisons: Record<string, (a: number, b: number) => boolean> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "!=": (a, b) => a !== b,
};

const steps: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.trunc(a / b),
  "<<": (a, b) => a * 2 ** b,
  ">>": (a, b) => Math.floor(a / 2 ** b),
};

/** How often the body runs at most, for a short `for` loop whose integer counter only its header changes. */
export function tripCount(loop: Loop, facts: FunctionFacts, module: Module): number | undefined {
  if (loop.kind !== "for" || loop.init?.kind !== "var" || !loop.condition || !loop.update) return undefined;
  const { constants, names, types } = module;
  const counter = loop.init.name.decl.ident;
  const isCounter = (expression: Expression): boolean => {
    const bare = withoutParentheses(expression);
    return bare.kind === "ref" && names.targets.get(bare.ident) === counter;
  };
  /** Takes `counter OP constant` apart. */
  const operation = (expression: Expression): [string, number | undefined] | undefined => {
    const bare = withoutParentheses(expression);
    if (bare.kind === "binary-expression" && isCounter(bare.left))
      return [bare.operator.value, constants.number(bare.right)];
  };

  const { update } = loop;
  let change: [string, number | undefined] | undefined;
  if (update.kind === "increment" || update.kind === "decrement") {
    if (isCounter(update.target)) change = [update.kind === "increment" ? "+" : "-", 1];
  } else if (update.kind === "assign" && update.lhs.kind !== "phony" && isCounter(update.lhs)) {
    change =
      update.op.value === "=" ? operation(update.rhs) : [update.op.value.slice(0, -1), constants.number(update.rhs)];
  }
  const [comparison = "", bound] = operation(loop.condition) ?? [];
  const [operator = "", amount] = change ?? [];
  let value = loop.init.init ? constants.number(loop.init.init) : 0;
  if (value === undefined || bound === undefined || amount === undefined) return undefined;
  if (!(comparison in comparisons) || !(operator in steps)) return undefined;

  const type = types.ofDeclaration(counter);
  if (type.kind !== "scalar" || (type.scalar !== "u32" && type.scalar !== "i32")) return undefined;
  const written = facts.sites.some(
    (site) => site.root === counter && site.kind !== "read" && contains(loop.body, site.expression),
  );
  const lent = facts.calls.some(({ pointees }) => pointees.some((place) => place?.root === counter));
  if (written || lent) return undefined;

  for (let trips = 0; trips <= maxTrips; trips++) {
    // A counter that wraps is left to the meter.
    if (value !== (type.scalar === "u32" ? value >>> 0 : value | 0)) return undefined;
    if (!comparisons[comparison](value, bound)) return trips;
    value = steps[operator](value, amount);
  }
}
