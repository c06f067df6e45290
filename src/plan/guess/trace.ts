import { contains } from "../../source/span.ts";
import type { EntryPoint, Size3 } from "../../wgsl/entry-point.ts";
import {
  type Declaration,
  type Expression,
  type FunctionNode,
  type Loop,
  type Node,
  type Statement,
  withoutParentheses,
} from "../../wgsl/syntax.ts";
import { forEachNode } from "../../wgsl/walk.ts";
import { ExpressionTracer } from "./expressions.ts";
import { guardsOf, type Id, type Term } from "./terms.ts";
import { isLocal, isStored, type Value } from "./values.ts";

/** Calls are followed as if inlined, which could take exponential time. Past these, the rest of a kernel is skipped. */
const maxVisited = 60_000;
const maxCallDepth = 24;
const maxGuards = 200;

const units: Record<string, Id["unit"]> = {
  global_invocation_id: "global",
  workgroup_id: "workgroup",
  local_invocation_id: "local",
  num_workgroups: "count",
};

/** Walks a kernel once, through both arms of each branch and one pass of each loop. */
export class Tracer extends ExpressionTracer {
  private readonly frames: { node: FunctionNode; result?: Value }[] = [];

  trace(kernel: EntryPoint, size: Size3): void {
    const { terms, step } = this;
    const ids = (unit: Id["unit"]): Term[] => [0, 1, 2].map((axis) => terms.id({ step, axis, unit }));
    const linear = ([x, y, z]: Term[], [width, height]: Term[]): Term =>
      terms.apply("+", x, terms.apply("*", width, terms.apply("+", y, terms.apply("*", height, z))));
    const builtin = (name: string): Value => {
      if (name in units) return ids(units[name]);
      if (name === "local_invocation_index")
        return linear(
          ids("local"),
          size.map((n) => terms.constant(n)),
        );
      if (name.endsWith("_index")) return ids(name === "workgroup_index" ? "workgroup" : "global")[0];
      return terms.fresh("opaque", [], name === "subgroup_size" ? [4, 128] : [0, 127]);
    };
    const inputs = kernel.builtinInputs();
    const operands = kernel.node.params.map(({ name }): Value => {
      const own = inputs.filter(({ parameter }) => parameter === name.decl.ident);
      if (!own[0]?.member) return builtin(own[0]?.builtin ?? "");
      return { fields: new Map(own.map((input) => [input.member!, builtin(input.builtin)])), rest: terms.constant(0) };
    });
    this.invoke(kernel.node.name.ident, operands);
  }

  protected invoke(callee: Declaration, operands: Value[]): Value {
    const node = callee.declElem as FunctionNode;
    if (this.frames.length >= maxCallDepth || this.frames.some((frame) => frame.node === node))
      return this.values.blur(operands);
    node.params.forEach(({ name }, index) =>
      this.locals.set(name.decl.ident, operands[index] ?? this.terms.constant(0)),
    );
    const outer = this.guard;
    this.frames.push({ node });
    this.run(node.body);
    this.guard = outer;
    return this.frames.pop()!.result ?? this.values.blur(operands);
  }

  /** Returns whether control can go on to the next statement. */
  private run(statement: Statement): boolean {
    const { terms, values } = this;
    if (this.visited++ > maxVisited) return true;
    switch (statement.kind) {
      case "block":
        return statement.body.every((inner) => this.run(inner));
      case "continuing":
        return this.run(statement.body);
      case "let":
      case "var": {
        const declaration = statement.name.decl.ident;
        const type = statement.init ? undefined : this.module.types.ofDeclaration(declaration);
        const zero =
          type?.kind === "vector" ? Array.from({ length: type.size }, () => terms.constant(0)) : terms.constant(0);
        this.locals.set(declaration, statement.init ? this.value(statement.init) : zero);
        return true;
      }
      case "assign": {
        const { lhs, op, rhs } = statement;
        const value = this.value(rhs);
        if (lhs.kind === "phony") return true;
        const operator = op.value.slice(0, -1) as "+" | "";
        return this.assign(lhs, (old) => (operator ? this.binary(operator, old, value, lhs, rhs) : value));
      }
      case "increment":
      case "decrement": {
        const { target, kind } = statement;
        return this.assign(target, (old) =>
          this.binary(kind === "increment" ? "+" : "-", old, terms.constant(1), target, target),
        );
      }
      case "call":
        this.value(statement.call);
        return true;
      case "if": {
        const condition = values.scalar(this.value(statement.condition));
        return this.branches([
          { condition, holds: true, body: statement.body },
          { condition, holds: false, body: statement.else },
        ]);
      }
      case "switch": {
        const selector = values.scalar(this.value(statement.selector));
        const matches = (selectors: (Expression | "default")[]): Term[] =>
          selectors.flatMap((value) =>
            value === "default" ? [] : terms.apply("==", selector, values.scalar(this.value(value))),
          );
        const any = terms.apply(
          "or",
          terms.constant(0),
          ...statement.clauses.flatMap(({ selectors }) => matches(selectors)),
        );
        const arms = statement.clauses.map(({ selectors, body }) => {
          const own = [...matches(selectors), ...(selectors.includes("default") ? [terms.apply("not", any)] : [])];
          return { condition: own.length > 1 ? terms.apply("or", ...own) : own[0], holds: true, body };
        });
        this.branches(arms, true);
        return true;
      }
      case "for":
      case "while":
      case "loop":
        return this.loop(statement);
      case "return": {
        const frame = this.frames.at(-1)!;
        const value = statement.value && this.value(statement.value);
        frame.result = value && frame.result ? values.either(frame.result, value) : value;
        return false;
      }
      case "break":
        if (statement.condition) this.use(this.value(statement.condition), "limit", statement);
        return statement.condition !== undefined;
      case "continue":
      case "discard":
        return false;
      default:
        return true;
    }
  }

  private assign(target: Expression, update: (old: Value) => Value): true {
    const place = this.place(target);
    const value = update(this.load(place));
    if (isStored(place)) this.stored(place, value, target);
    if (isLocal(place)) {
      const whole = this.load({ ...place, steps: [] });
      this.locals.set(place.local, place.steps.length > 0 ? this.values.replace(whole, place.steps, value) : value);
    }
    return true;
  }

  /** If only one arm goes on, its condition holds from here. The arms of a `switch` go on even after `break`. */
  private branches(arms: { condition: Term; holds: boolean; body?: Statement }[], always = false): boolean {
    const { guard, locals } = this;
    const ends = arms.flatMap(({ condition, holds, body }) => {
      this.guard = guard;
      this.locals = new Map(locals);
      this.visited += locals.size >> 4;
      this.assume(condition, holds);
      return !body || this.run(body) || always ? { guard: this.guard, locals: this.locals } : [];
    });
    this.guard = ends.length === 1 && [...guardsOf(ends[0])].length < maxGuards ? ends[0].guard : guard;
    this.locals = ends[0]?.locals ?? locals;
    for (const other of ends.slice(1)) {
      for (const [declaration, value] of other.locals) {
        const known = this.locals.get(declaration);
        this.locals.set(declaration, known ? this.values.either(known, value) : value);
      }
    }
    return ends.length > 0;
  }

  private loop(loop: Loop): true {
    const { terms, values, guard, counters } = this;
    if (loop.kind === "for" && loop.init) this.run(loop.init);
    const before = new Map<Declaration, Value>();
    for (const [local, { direction, steps }] of this.changesIn(loop)) {
      const start = this.load({ local, steps: [] });
      before.set(local, start);
      this.locals.set(
        local,
        direction ? values.lanewise([start], (lane) => terms.fresh(direction, [lane])) : values.blur([start]),
      );
      if (loop.kind !== "for" || !contains(loop.body, steps[0] ?? loop.body))
        for (const step of steps) this.use(this.quietly(step), "step", step);
    }
    const changing = [...before.keys()].flatMap((local) => values.lanes(this.locals.get(local)!));
    if (loop.kind !== "loop" && loop.condition) {
      const condition = values.scalar(this.value(loop.condition));
      this.assume(condition, true);
      this.counters = [...counters, ...changing.filter((term) => condition.operands.includes(term))];
    }
    this.run(loop.body);
    if (loop.kind === "for" && loop.update) this.run(loop.update);
    for (const [local, start] of before) this.locals.set(local, values.either(start, this.locals.get(local)!));
    this.guard = guard;
    this.counters = counters;
    return true;
  }

  /** The value of a loop's step, if it is simple enough to be known before the loop. */
  private quietly(step: Expression): Value {
    const bare = withoutParentheses(step);
    return bare.kind === "ref" || bare.kind === "component-member-expression" ? this.value(bare) : [];
  }

  /** The variables from outside a loop that it assigns, whether each goes one way, and by what. */
  private changesIn(loop: Loop): Map<Declaration, { direction?: "rising" | "falling"; steps: Expression[] }> {
    const changes = new Map<Declaration, { direction?: "rising" | "falling"; steps: Expression[] }>();
    const note = (target: Expression, operator: string, step?: Expression): void => {
      let root = withoutParentheses(target);
      while (root.kind === "component-expression" || root.kind === "component-member-expression")
        root = withoutParentheses(root.base);
      const local = root.kind === "ref" ? this.module.names.targets.get(root.ident) : undefined;
      if (local?.declElem?.kind !== "var" || contains(loop.body, local.declElem)) return;
      const direction = ["+", "*", "<<"].includes(operator)
        ? "rising"
        : ["-", "/", ">>"].includes(operator)
          ? "falling"
          : undefined;
      const known = changes.get(local);
      const steps = [...(known?.steps ?? []), ...(step && (operator === "+" || operator === "-") ? [step] : [])];
      changes.set(local, { direction: !known || known.direction === direction ? direction : undefined, steps });
    };
    const visit = (node: Node): void => {
      this.visited += 0.25;
      if (node.kind === "increment" || node.kind === "decrement")
        note(node.target, node.kind === "increment" ? "+" : "-");
      if (node.kind !== "assign" || node.lhs.kind === "phony") return;
      const value = withoutParentheses(node.rhs);
      const updates =
        value.kind === "binary-expression" && this.module.textOf(value.left) === this.module.textOf(node.lhs);
      if (node.op.value !== "=") note(node.lhs, node.op.value.slice(0, -1), value);
      else note(node.lhs, updates ? value.operator.value : "", updates ? value.right : undefined);
    };
    if (loop.kind === "for" && loop.update) visit(loop.update);
    forEachNode(loop.body, visit);
    return changes;
  }
}
