import type { Span } from "../../source/span.ts";
import type { Constant, Constants } from "../../wgsl/constants.ts";
import type { Module } from "../../wgsl/module.ts";
import { type Call, calleeName, type Declaration, type Expression, referenceOf } from "../../wgsl/syntax.ts";
import type { Type } from "../../wgsl/types.ts";
import { isInput, type Variable } from "../../wgsl/variables.ts";
import { traceBuiltin } from "./builtins.ts";
import { constantValue, type Facts, type Guard, type Occasion, type Operator, type Term, type Terms } from "./terms.ts";
import { isLocal, isStored, type Stored, type Value, Values } from "./values.ts";

type Binary = Extract<Expression, { kind: "binary-expression" }>["operator"]["value"];

/** Follows expressions over terms, and notes how they use the inputs. */
export abstract class ExpressionTracer {
  readonly values: Values;
  protected locals = new Map<Declaration, Value>();
  protected guard?: Guard;
  protected counters: readonly Term[] = [];
  /** Counts the nodes visited, so that tracing can be cut short. */
  protected visited = 0;

  constructor(
    protected readonly module: Module,
    private readonly constants: Constants,
    readonly terms: Terms,
    private readonly facts: Facts,
    protected readonly step: number,
  ) {
    this.values = new Values(terms);
  }

  protected abstract invoke(callee: Declaration, operands: Value[]): Value;

  index(index: Term, span: Span, into: { variable?: Variable; axis: number; count?: number }): void {
    this.facts.indices.push({ ...this.occasion(span), index, ...into });
  }

  stored({ variable }: Stored, value: Value, span: Span, clears?: boolean): void {
    const values = this.values.lanes(value);
    clears ??= values.length > 0 && values.every((lane) => constantValue(lane) === 0);
    this.facts.stores.push({ ...this.occasion(span), variable, values, clears });
  }

  hazard(value: Value, must: Facts["hazards"][number]["must"], span: Span): void {
    for (const operand of this.values.lanes(value)) {
      if (operand.operator !== "constant") this.facts.hazards.push({ ...this.occasion(span), operand, must });
    }
  }

  /** A limit counts only if what it limits moves. */
  use(value: Value, as: Facts["uses"][number]["as"], span: Span, limited?: Value): void {
    if (limited && !this.values.lanes(limited).some(({ moves }) => moves)) return;
    for (const operand of this.values.lanes(value)) this.facts.uses.push({ ...this.occasion(span), operand, as });
  }

  load(value: Value): Value {
    if (!isLocal(value)) return value;
    return value.steps.reduce<Value>(
      (whole, step) => this.values.part(whole, step),
      this.locals.get(value.local) ?? this.terms.constant(0),
    );
  }

  protected assume(condition: Term, holds: boolean): void {
    this.guard = { condition, holds, outer: this.guard };
  }

  /** A pointer is traced as the place that it points to. */
  protected value(expression: Expression): Value {
    const place = this.place(expression);
    return isLocal(place) && this.module.types.of(expression).kind === "ptr" ? place : this.load(place);
  }

  protected place(expression: Expression): Value {
    const { terms, values, module } = this;
    this.visited++;
    switch (expression.kind) {
      case "literal":
        return terms.constant(this.constants.number(expression) ?? 0);
      case "ref":
        return this.named(module.names.targets.get(expression.ident));
      case "parenthesized-expression":
        return this.place(expression.expression);
      case "component-expression": {
        const base = this.place(expression.base);
        const index = values.scalar(this.value(expression.access));
        const array = pointee(module.types.of(expression.base));
        if (array.kind === "array" && (isStored(base) || array.count)) {
          this.index(index, expression, {
            variable: isStored(base) ? base.variable : undefined,
            axis: 0,
            count: array.count,
          });
        }
        return values.part(base, constantValue(index));
      }
      case "component-member-expression": {
        const base = this.place(expression.base);
        const { name } = expression.access;
        if (pointee(module.types.of(expression.base)).kind !== "vector") return values.part(base, name);
        const lanes = [...name].map((letter) => values.part(base, "xyzwrgba".indexOf(letter) % 4));
        return lanes.length > 1 ? lanes.map((lane) => this.load(lane)) : lanes[0];
      }
      case "unary-expression": {
        const operator = expression.operator.value;
        if (operator === "&" || operator === "*") return this.place(expression.expression);
        const operand = this.value(expression.expression);
        if (operator === "~") return values.blur([operand]);
        return operator === "!" ? this.each("not", operand) : this.each("-", terms.constant(0), operand);
      }
      case "binary-expression": {
        const { left, right, operator } = expression;
        const first = this.value(left);
        const outer = this.guard;
        if (operator.value === "&&" || operator.value === "||")
          this.assume(values.scalar(first), operator.value === "&&");
        const second = this.value(right);
        this.guard = outer;
        return this.binary(operator.value, first, second, left, right);
      }
      case "call-expression":
        return this.call(expression);
      case "type":
        return values.blur([]);
    }
  }

  protected binary(operator: Binary, a: Value, b: Value, left: Expression, right: Expression): Value {
    const { types } = this.module;
    switch (operator) {
      case ">":
      case ">=":
        return this.each(operator === ">" ? "<" : "<=", b, a);
      case "!=":
        return this.each("not", this.each("==", a, b));
      case "&&":
      case "||":
        return this.each(operator === "&&" ? "and" : "or", a, b);
      case "|":
      case "&":
      case "^":
        if (scalarOf(types.of(left)) === "bool") return this.each(operator === "&" ? "and" : "or", a, b);
        // Bits that do not overlap, as in `i << 1 | 1`, add up; others add up to no more.
        return this.each(operator === "&" ? "&" : "+", a, b);
      case "*":
        return types.of(left).kind === "matrix" || types.of(right).kind === "matrix"
          ? this.values.blur([a, b])
          : this.each("*", a, b);
      case "/":
      case "%": {
        this.hazard(b, "nonzero", right);
        const whole = [left, right].every((operand) => /32$|int$/.test(scalarOf(types.of(operand)).replace("f32", "")));
        return whole && operator === "/" ? this.each("trunc", this.each("/", a, b)) : this.each(operator, a, b);
      }
      case "<<":
      case ">>":
        this.use(b, "shift", right);
        return this.each(operator, a, b);
      default:
        return this.each(operator, a, b);
    }
  }

  private each(operator: Operator, ...operands: Value[]): Value {
    return this.values.lanewise(operands, (...lanes) => this.terms.apply(operator, ...lanes));
  }

  private occasion({ start, end }: Span): Occasion {
    return { step: this.step, span: { start, end }, guard: this.guard, counters: this.counters };
  }

  private named(declaration: Declaration | undefined): Value {
    const node = declaration?.declElem;
    if (!declaration || !node) return this.values.blur([]);
    const variable = this.module.variables.get(declaration);
    if (variable && isInput(variable)) return { variable, type: variable.layout, name: variable.name, offset: 0 };
    if (node.kind === "gvar" && node.init && !this.locals.has(declaration))
      this.locals.set(declaration, this.value(node.init));
    if (node.kind === "gvar" || node.kind === "var") return { local: declaration, steps: [] };
    if (node.kind !== "const" && node.kind !== "override") return this.locals.get(declaration) ?? this.values.blur([]);

    let value = this.locals.get(declaration);
    if (!value) {
      const constant = this.constants.valueOf(declaration);
      const override = this.module.overrides.get(declaration);
      this.locals.set(declaration, this.values.blur([])); // ends a cycle
      if (constant) value = this.fromConstant(constant);
      else if (node.init || !override) value = node.init ? this.value(node.init) : this.values.blur([]);
      else value = this.terms.unknown({ kind: "override", name: override.name, scalar: override.scalar, override });
      this.locals.set(declaration, value);
    }
    return value;
  }

  private fromConstant(constant: Constant): Value {
    if (constant.kind === "scalar") return this.terms.constant(Number(constant.value));
    return this.composite(
      constant.type,
      constant.elements.map((element) => this.fromConstant(element)),
    );
  }

  private composite(type: Type, parts: Value[]): Value {
    if (type.kind !== "struct") return parts.length > 16 ? parts.reduce((a, b) => this.values.either(a, b)) : parts;
    return {
      fields: new Map(type.members.map(({ name }, index) => [name, parts[index]])),
      rest: this.terms.constant(0),
    };
  }

  private call(call: Call): Value {
    const { module, values } = this;
    const operands = call.arguments.map((argument) => this.value(argument));
    const callee = module.names.targets.get(referenceOf(call.function));
    if (callee?.declElem?.kind === "fn") return this.invoke(callee, operands);
    if (!callee && !/^([fiu]32|f16|bool|vec[234].?|mat[234]x[234].?|array|bitcast)$/.test(calleeName(call)))
      return traceBuiltin(this, call, operands);

    if (operands.length === 0) return this.terms.constant(0);
    const type = module.types.of(call);
    const from = call.arguments.map((argument) => module.types.of(argument));
    if (type.kind === "matrix") return values.blur(operands);
    if (type.kind === "array" || type.kind === "struct") return this.composite(type, operands);
    const widths = from.map((operand) => (operand.kind === "vector" ? operand.size : 1));
    const lanes = operands.flatMap((operand, index) =>
      Array.from({ length: widths[index] }, (_, lane) => (widths[index] > 1 ? values.part(operand, lane) : operand)),
    );
    const result =
      type.kind === "vector" ? Array.from({ length: type.size }, (_, lane) => lanes[lane] ?? lanes[0]) : operands[0];
    const [wasFloat, isFloat] = [from[0], type].map((of) => /^f|float$/.test(scalarOf(of)));
    if (calleeName(call) === "bitcast" && wasFloat !== isFloat) return values.blur([]);
    return wasFloat && !isFloat ? this.each("trunc", result) : result;
  }
}

function pointee(type: Type): Type {
  return type.kind === "ptr" ? type.elem : type;
}

function scalarOf(type: Type): string {
  return type.kind === "scalar" ? type.scalar : type.kind === "vector" ? type.elem.scalar : "";
}
