import type { Constants } from "./constants.ts";
import { arrayType, type DataType, matrixType, type Scalar, scalarType, structType, vectorType } from "./data-type.ts";
import { attributeArguments } from "./syntax.ts";
import { type DeclaredArray, partsOf, type Type } from "./types.ts";

/** Tint refuses a type that nests deeper, so whatever walks a layout may recurse. */
const maxDepth = 256;

/** Lays out types for one set of override values. A type that is wrong or cannot be stored has no layout. */
export class Layouts {
  private readonly known = new Map<Type, DataType | undefined>();
  private readonly depths = new Map<Type, number>();

  constructor(private readonly constants: Constants) {}

  of(type: Type): DataType | undefined {
    if (this.known.has(type)) return this.known.get(type);
    const layout = this.depthOf(type, 0) > maxDepth ? undefined : this.layOut(type);
    this.known.set(type, layout);
    return layout;
  }

  /** Gives up, with infinity, where it and the `above` levels around it are too deep. */
  private depthOf(type: Type, above: number): number {
    if (type.kind !== "array" && type.kind !== "struct") return 0;
    if (above > maxDepth) return Infinity;
    let depth = this.depths.get(type);
    if (depth !== undefined) return depth;
    depth = 0;
    for (const part of partsOf(type)) {
      depth = Math.max(depth, 1 + this.depthOf(part, above + 1));
      if (depth === Infinity) return depth;
    }
    this.depths.set(type, depth);
    return depth;
  }

  private layOut(type: Type): DataType | undefined {
    switch (type.kind) {
      case "scalar":
        return scalarType(concrete(type.scalar));
      case "vector":
        return vectorType(type.size, concrete(type.elem.scalar));
      case "matrix":
        return matrixType(type.cols, type.rows, concrete(type.elem.scalar));
      case "atomic": {
        const held = this.of(type.elem);
        return held && { ...held, name: `atomic<${held.name}>` };
      }
      case "array":
        return this.array(type);
      case "struct": {
        const members = [];
        for (const [index, { name, type: memberType }] of type.members.entries()) {
          const node = type.structElem?.members[index] ?? {};
          const [size, align] = ["size", "align"].map((name) => this.positive(attributeArguments(node, name)[0]));
          const layout = this.of(memberType);
          if (!layout) return undefined;
          members.push({ name, type: layout, size, align });
        }
        return members.length > 0 ? structType(type.name, members) : undefined;
      }
    }
  }

  private array({ elem, count, countExpression, untyped }: DeclaredArray): DataType | undefined {
    const element = this.of(elem);
    if (!element) return undefined;
    if (!countExpression) return arrayType(element, count);
    const given = this.positive(countExpression);
    if (given === undefined) return undefined;
    // With f16, a `buffer<N>` may end in half a word.
    if (untyped) return given % 4 === 0 ? arrayType(element, given / 4) : arrayType(scalarType("f16"), given >> 1);
    return arrayType(element, given);
  }

  private positive(expression: Parameters<Constants["number"]>[0]): number | undefined {
    const value = this.constants.number(expression);
    return value !== undefined && Number.isInteger(value) && value > 0 ? value : undefined;
  }
}

function concrete(scalar: Scalar | "abstract-int" | "abstract-float"): Scalar {
  if (scalar === "abstract-int") return "i32";
  return scalar === "abstract-float" ? "f32" : scalar;
}
