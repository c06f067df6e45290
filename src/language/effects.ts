// What a piece of a function does besides giving a value, in its callees too.
import { contains, type Span } from "../source/span.ts";
import type { FunctionFacts, Site } from "../wgsl/function-facts.ts";
import type { Module } from "../wgsl/module.ts";
import { calleeName } from "../wgsl/syntax.ts";
import { reachable } from "../wgsl/walk.ts";

/** Built-in functions that invocations have to reach together. */
const collective = /Barrier$|^(workgroupUniformLoad|subgroup|quad[A-Z]|dpd[xy]|fwidth|textureSample(Bias|Compare)?$)/;

export class Effects {
  constructor(
    private readonly module: Module,
    private readonly facts: FunctionFacts,
  ) {}

  /** Whether it holds a barrier, a subgroup operation or a derivative. */
  synchronizes(span: Span): boolean {
    return this.anywhere(span, ({ builtinCalls }, scope) =>
      builtinCalls.some((call) => contains(scope, call) && collective.test(calleeName(call))),
    );
  }

  /** Whether it writes anything but the variables of the function that it stands in. */
  writesOutward(span: Span): boolean {
    return this.anywhere(span, ({ sites }, scope) =>
      sites.some((site) => contains(scope, site.expression) && isOutwardWrite(site)),
    );
  }

  /** Whether its expressions can be evaluated twice, or not at all, with no difference. An assignment is none of them. */
  isPure(span: Span): boolean {
    const changes = this.anywhere(span, (facts, scope) =>
      facts.sites.some(
        (site) => contains(scope, site.expression) && (site.atomic || (facts !== this.facts && isOutwardWrite(site))),
      ),
    );
    return !changes && !this.synchronizes(span);
  }

  /** Whether its value can depend on when it is evaluated. */
  readsMemory(span: Span): boolean {
    return this.anywhere(span, ({ sites }, scope) =>
      sites.some((site) => contains(scope, site.expression) && site.kind !== "write"),
    );
  }

  private anywhere(span: Span, holds: (facts: FunctionFacts, scope: Span) => boolean): boolean {
    const callees = ({ calls }: FunctionFacts, scope: Span): FunctionFacts[] =>
      calls.flatMap(({ node, callee }) => (contains(scope, node) && this.module.functions.get(callee)) || []);
    if (holds(this.facts, span)) return true;
    const reached = reachable(callees(this.facts, span), (caller) => callees(caller, caller.node));
    return reached.some((callee) => holds(callee, callee.node));
  }
}

function isOutwardWrite({ kind, root }: Site): boolean {
  return (kind === "write" || kind === "update") && root.declElem?.kind !== "var";
}
