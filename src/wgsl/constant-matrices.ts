// Arithmetic on constant matrices, which `wesl` lacks, in terms of that on their columns.
import * as wesl from "wesl/core";

type Value = wesl.ConstValue;
type Operate = (operator: "+" | "-" | "*", left: Value, right: Value) => Value | undefined;

export function matrixOperation(operator: string, left: Value, right: Value, operate: Operate): Value | undefined {
  const [lefts, rights] = [left, right].map((value) => (value.kind === "composite" ? value.elements : undefined));
  /** The sum of `terms`, each times its weight. */
  const combine = (terms: Value[], weights: Value): Value | undefined => {
    if (weights.kind === "scalar" || weights.elements.length !== terms.length) return undefined;
    const products = terms.map((term, index) => operate("*", term, weights.elements[index]));
    return products.reduce((sum, product) => sum && product && operate("+", sum, product));
  };

  if (operator === "+" || operator === "-") {
    if (left.type.kind !== right.type.kind || lefts?.length !== rights?.length) return undefined;
    return compose(lefts?.map((column, index) => operate(operator, column, rights![index])));
  }
  if (operator !== "*") return undefined;
  if (!lefts) return compose(rights?.map((column) => operate("*", left, column)));
  if (!rights) return compose(lefts.map((column) => operate("*", column, right)));
  return right.type.kind === "matrix" ? compose(rights.map((column) => combine(lefts, column))) : combine(lefts, right);
}

/** A vector of scalars, or a matrix of columns. */
function compose(parts: (Value | undefined)[] | undefined): Value | undefined {
  if (!parts?.every((part) => part !== undefined)) return undefined;
  const count = parts.length as 2 | 3 | 4;
  const { type } = parts[0];
  if (type.kind === "scalar") return { kind: "composite", type: wesl.vecType(count, type), elements: parts };
  if (type.kind !== "vector") return undefined;
  return { kind: "composite", type: wesl.matType(count, type.size, type.elem), elements: parts };
}
