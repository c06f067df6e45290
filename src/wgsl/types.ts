import * as wesl from "wesl/core";
import { namedBy, type Names } from "./names.ts";
import { type Declaration, type Expression, referenceOf } from "./syntax.ts";
import { reachable } from "./walk.ts";

export type Type = wesl.Type;
export type TextureType = wesl.TextureType;

/** An array as declared. Its count is kept as an expression, because overrides may change it. */
export interface DeclaredArray extends wesl.ArrayType {
  countExpression?: Expression;
  /** Set for `buffer` and `buffer<N>`, which are laid out as words; the count expression is then in bytes. */
  untyped?: true;
}

const maxRecursion = 3;

/** The types of expressions and declarations, worked out on demand by `wesl`. What it cannot tell is `unknown`. */
export class Types {
  readonly context: wesl.TypeContext;
  private bottomUp = false;

  constructor(
    private readonly names: Names,
    private readonly countOf: (expression: Expression) => number | undefined,
  ) {
    // wesl looks in this cache before it resolves a type name, which lets us answer for those that it gets wrong.
    const expressionTypes = new Map<Expression, Type>();
    const cached = expressionTypes.get.bind(expressionTypes);
    expressionTypes.get = (expression): Type | undefined => {
      const type = cached(expression) ?? this.mended(expression);
      if (type) expressionTypes.set(expression, type);
      return type;
    };
    const bindings = Object.assign(wesl.newLinkBindings(), { refersTo: names.targets, expressionTypes });
    this.context = { bindings };

    // wesl recurses from each declaration into those that it names. Where that gets deep, we go bottom up instead.
    const { declTypes, visitingDecls } = bindings;
    const known = declTypes.get.bind(declTypes);
    declTypes.get = (declaration): Type | undefined => {
      if (visitingDecls.size === maxRecursion && !declTypes.has(declaration)) this.typeBottomUp(declaration);
      return known(declaration);
    };
  }

  of(expression: Expression): Type {
    return wesl.typeOfExpr(expression, this.context);
  }

  ofDeclaration(declaration: Declaration): Type {
    return wesl.typeOfDecl(declaration, this.context);
  }

  /** The type that an expression names, such as a template argument. */
  named(expression: Expression | undefined): Type {
    if (expression?.kind === "type") return this.of(expression);
    if (expression?.kind !== "ref") return wesl.unknownType;
    return this.of({ kind: "type", name: expression.ident, start: expression.start, end: expression.end });
  }

  private typeBottomUp(root: Declaration): void {
    if (this.bottomUp) return;
    const { declTypes, visitingDecls } = this.context.bindings;
    const pending = (other: Declaration): boolean => !declTypes.has(other) && !visitingDecls.has(other);
    this.bottomUp = true;
    try {
      for (const next of reachable([root], (from) => namedBy(from, this.names).filter(pending)))
        this.ofDeclaration(next);
    } finally {
      this.bottomUp = false;
    }
  }

  private mended(expression: Expression): Type | undefined {
    if (expression.kind !== "type" || this.names.targets.has(referenceOf(expression))) return undefined;
    const [first, second] = expression.templateParams ?? [];
    switch (expression.name.originalName) {
      case "array":
        return second && this.array(this.named(first), second);
      case "buffer": {
        const words: DeclaredArray = { kind: "array", elem: wesl.u32Type, countExpression: first, untyped: true };
        return words;
      }
      case "atomic":
        // atomic<vec2u> holds a vector, which wesl's type does not allow for.
        return { kind: "atomic", elem: this.named(first) as wesl.ScalarType };
    }
  }

  private array(elem: Type, countExpression: Expression): DeclaredArray {
    return { kind: "array", elem, count: this.countOf(countExpression), countExpression };
  }
}

/** The types of an array's elements or of a struct's members. */
export function partsOf(type: Type): Type[] {
  if (type.kind === "struct") return type.members.map((member) => member.type);
  return type.kind === "array" ? [type.elem] : [];
}
