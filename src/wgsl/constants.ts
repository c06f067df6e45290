import * as wesl from "wesl/core";
import { missingBuiltin } from "./constant-builtins.ts";
import { matrixOperation } from "./constant-matrices.ts";
import { namedBy, type Names } from "./names.ts";
import { calleeName, type Declaration, type Expression, type Reference, referenceOf } from "./syntax.ts";
import type { Types } from "./types.ts";
import { reachable } from "./walk.ts";

export type Constant = wesl.ConstValue;

/** Values for overrides by name; a boolean is 0 or 1. */
export type OverrideValues = ReadonlyMap<string, number>;

/**
 * Evaluates const- and override-expressions for one set of override values.
 * `wesl` does each single operation. The walk is ours, because its own knows no overrides and no hexadecimal floats,
 * and evaluates a constant again at each use, which takes exponential time.
 */
export class Constants {
  private readonly declared = new Map<Declaration, Constant | undefined>();

  constructor(
    private readonly names: Names,
    private readonly types: Types,
    /** Without these, an expression that uses an override has no value, even if the override has a default. */
    private readonly overrides?: OverrideValues,
  ) {}

  /** The value of a numeric or boolean scalar. */
  number(expression: Expression | undefined): number | undefined {
    // Nearly every attribute and count is a plain number.
    if (expression?.kind === "literal" && /^\d{1,9}[iu]?$/.test(expression.value)) return parseInt(expression.value);
    const value = expression && this.evaluate(expression);
    return value?.kind === "scalar" ? Number(value.value) : undefined;
  }

  evaluate(expression: Expression): Constant | undefined {
    switch (expression.kind) {
      case "literal":
        return this.apply(
          /^0x/i.test(expression.value) ? { ...expression, value: withoutHexFloat(expression.value) } : expression,
        );
      case "ref": {
        const declaration = this.names.targets.get(expression.ident);
        return declaration && this.valueOf(declaration);
      }
      case "parenthesized-expression":
        return this.evaluate(expression.expression);
      case "unary-expression":
        return this.with([expression.expression], ([operand]) => ({ ...expression, expression: operand }));
      case "binary-expression": {
        const { value: operator } = expression.operator;
        if (operator !== "&&" && operator !== "||") {
          const values = this.all([expression.left, expression.right]);
          if (!values) return undefined;
          const operate = (value: typeof operator, left: Constant, right: Constant): Constant | undefined =>
            this.apply({
              ...expression,
              operator: { ...expression.operator, value },
              left: this.quote(left),
              right: this.quote(right),
            });
          return values.some(({ type }) => type.kind === "matrix")
            ? matrixOperation(operator, values[0], values[1], operate)
            : operate(operator, values[0], values[1]);
        }
        const left = this.evaluate(expression.left);
        const decides = left?.kind !== "scalar" || left.value === (operator === "||");
        return decides ? left : this.evaluate(expression.right);
      }
      case "component-expression": {
        const base = this.evaluate(expression.base);
        return base?.kind === "composite" ? base.elements[this.number(expression.access) ?? -1] : undefined;
      }
      case "component-member-expression":
        return this.with([expression.base], ([base]) => ({ ...expression, base }));
      case "call-expression": {
        const values = this.all(expression.arguments);
        if (!values) return undefined;
        const call = { ...expression, arguments: values.map((value) => this.quote(value)) };
        if (this.names.targets.has(referenceOf(call.function))) return this.apply(call);
        return this.apply(call) ?? missingBuiltin(calleeName(call), values, this.types.of(call));
      }
    }
  }

  valueOf(declaration: Declaration): Constant | undefined {
    if (!isConstant(declaration) || this.declared.has(declaration)) return this.declared.get(declaration);
    // What it depends on comes first, so that a long chain of constants does not become a deep recursion.
    const pending = (other: Declaration): boolean => isConstant(other) && !this.declared.has(other);
    for (const next of reachable([declaration], (from) => namedBy(from, this.names).filter(pending))) {
      this.declared.set(next, undefined); // ends a cycle
      this.declared.set(next, this.initialValue(next));
    }
    return this.declared.get(declaration);
  }

  private initialValue(declaration: Declaration): Constant | undefined {
    const node = declaration.declElem as wesl.ConstElem | wesl.OverrideElem;
    if (node.kind === "override" && !this.overrides) return undefined;
    const type = this.types.ofDeclaration(declaration);
    const given = node.kind === "override" ? this.overrides?.get(declaration.originalName) : undefined;
    if (given !== undefined && type.kind === "scalar") {
      return { kind: "scalar", type, value: type.scalar === "bool" ? given !== 0 : given };
    }
    const value = node.init && this.evaluate(node.init);
    return (value && wesl.convertValue(value, type)) ?? undefined;
  }

  private all(expressions: Expression[]): Constant[] | undefined {
    const values: Constant[] = [];
    for (const expression of expressions) {
      const value = this.evaluate(expression);
      if (!value) return undefined;
      values.push(value);
    }
    return values;
  }

  private with(operands: Expression[], rebuild: (operands: Expression[]) => Expression): Constant | undefined {
    const values = this.all(operands);
    return values && this.apply(rebuild(values.map((value) => this.quote(value))));
  }

  private apply(expression: Expression): Constant | undefined {
    return wesl.evalConstExpr(expression, this.types.context) ?? undefined;
  }

  /** A value as an expression that evaluates to it. */
  private quote(constant: Constant): Expression {
    const nowhere = { start: 0, end: 0 };
    if (constant.kind === "scalar") return { kind: "literal", value: literalText(constant), ...nowhere };
    const constructor: Expression = { kind: "type", name: { originalName: "" } as Reference, ...nowhere };
    const elements = constant.elements.map((element) => this.quote(element));
    const call: Expression = { kind: "call-expression", function: constructor, arguments: elements, ...nowhere };
    for (const typed of [constructor, call]) this.types.context.bindings.expressionTypes.set(typed, constant.type);
    return call;
  }
}

/** The scalars of a value in memory order; a boolean is 0 or 1. */
export function scalarsOf(constant: Constant): number[] {
  return constant.kind === "scalar" ? [Number(constant.value)] : constant.elements.flatMap(scalarsOf);
}

function isConstant({ declElem }: Declaration): boolean {
  return declElem?.kind === "const" || declElem?.kind === "override";
}

const suffixes = { i32: "i", u32: "u", f32: "f", f16: "h", bool: "", "abstract-int": "", "abstract-float": "" };

function literalText({ type, value }: wesl.ScalarValue): string {
  const isFloat = typeof value === "number" && wesl.isFloatScalar(type);
  const text = isFloat ? (Object.is(value, -0) ? "-0.0" : value.toExponential()) : String(value);
  return text + suffixes[type.scalar];
}

function withoutHexFloat(literal: string): string {
  const parts = /^0x(?=.*[.p])([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+)([fh]?))?$/i.exec(literal);
  if (!parts) return literal;
  const [, whole, fraction, exponent = "0", suffix = ""] = parts;
  return (parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length)).toExponential() + suffix;
}
