import { type ArrayType, type DataType, runtimeArray } from "../wgsl/data-type.ts";

/** A resource seen as a row of elements: an array, the runtime-sized array that ends a struct, or one value. */
export interface Elements {
  array: ArrayType;
  offset: number;
  /** The fields before a struct's runtime-sized array. */
  header?: DataType;
}

export function elementsOf(type: DataType): Elements {
  if (type.kind === "array") return { array: type, offset: 0 };
  const tail = runtimeArray(type);
  if (tail && type.kind === "struct") {
    const fields = type.fields.slice(0, -1);
    return { ...tail, header: fields.length > 0 ? { ...type, fields, size: tail.offset } : undefined };
  }
  return { array: { ...type, kind: "array", element: type, count: 1, stride: type.size }, offset: 0 };
}

/** The same array with another length. */
export function resized(array: ArrayType, count: number): ArrayType {
  return { ...array, count, size: count * array.stride };
}

/** How many elements a shape has, or how many invocations a grid. */
export function product(sizes: readonly number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}
