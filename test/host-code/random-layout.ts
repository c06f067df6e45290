import fc from "fast-check";

/** A host-shareable type. It knows nothing of offsets: those come from the device. */
export type Shape =
  | { kind: "scalar"; scalar: string }
  | { kind: "vector"; scalar: string; size: number }
  | { kind: "matrix"; scalar: string; columns: number; rows: number }
  | { kind: "array"; element: Shape; count: number; runtimeSized?: boolean }
  | { kind: "struct"; members: { shape: Shape; align?: number; size?: number }[] };

const dimension = fc.integer({ min: 2, max: 4 });
const sometimes = <T>(...values: T[]) =>
  fc.oneof(fc.constant(undefined), fc.constant(undefined), fc.constantFrom(...values));

function shapes(depth: number, scalars: string[]): fc.Arbitrary<Shape> {
  const scalar = fc.constantFrom(...scalars);
  const leaves = [
    fc.record({ kind: fc.constant("scalar" as const), scalar }),
    fc.record({ kind: fc.constant("vector" as const), scalar, size: dimension }),
    fc.record({
      kind: fc.constant("matrix" as const),
      scalar: scalar.filter((name) => name.startsWith("f")),
      columns: dimension,
      rows: dimension,
    }),
  ];
  return fc.oneof(...leaves, ...(depth > 0 ? [arrays(depth - 1, scalars), structs(depth - 1, scalars)] : []));
}

function arrays(depth: number, scalars: string[]): fc.Arbitrary<Shape & { kind: "array" }> {
  return fc.record({
    kind: fc.constant("array"),
    element: shapes(depth, scalars),
    count: fc.integer({ min: 1, max: 3 }),
  });
}

function structs(depth: number, scalars: string[]): fc.Arbitrary<Shape & { kind: "struct" }> {
  // No vector or matrix is aligned to more than 16 bytes or takes more than 64, so these attributes are valid on them.
  const member = fc
    .record({ shape: shapes(depth, scalars), align: sometimes(16, 32, 64), size: sometimes(64, 66, 76) })
    .map((drawn) => ("scalar" in drawn.shape ? drawn : { shape: drawn.shape, align: drawn.align && 64 }));
  return fc.record({ kind: fc.constant("struct"), members: fc.array(member, { minLength: 1, maxLength: 4 }) });
}

/** The type of a buffer: a struct, a runtime-sized array, or a struct that ends in one. */
export function bufferShapes(scalars: string[]): fc.Arbitrary<Shape> {
  const tail = arrays(1, scalars).map((array): Shape => ({ ...array, runtimeSized: true }));
  const tailed = fc
    .tuple(structs(1, scalars), tail)
    .map(([struct, shape]): Shape => ({ ...struct, members: [...struct.members, { shape }] }));
  return fc.oneof(structs(2, scalars), tailed, tail);
}

/** The type as WGSL; the structs that it needs are added to `declarations`. */
export function spell(shape: Shape, declarations: string[]): string {
  switch (shape.kind) {
    case "scalar":
      return shape.scalar;
    case "vector":
      return `vec${shape.size}<${shape.scalar}>`;
    case "matrix":
      return `mat${shape.columns}x${shape.rows}<${shape.scalar}>`;
    case "array":
      return `array<${spell(shape.element, declarations)}${shape.runtimeSized ? "" : `, ${shape.count}`}>`;
    case "struct": {
      const members = shape.members.map(({ shape, align, size }, index) => {
        const attributes = `${align ? `@align(${align}) ` : ""}${size ? `@size(${size}) ` : ""}`;
        return `${attributes}m${index}: ${spell(shape, declarations)}`;
      });
      return `S${declarations.push(`struct S${declarations.length + 1} { ${members.join(", ")} }`)}`;
    }
  }
}

/** A value whose scalars count up from 1. Each is added to `leaves`, as its type and the WGSL path to it. */
export function numbered(shape: Shape, leaves: { path: string; scalar: string }[], path = ""): unknown {
  const times = <T>(length: number, item: (index: number) => T): T[] =>
    Array.from({ length }, (_, index) => item(index));
  switch (shape.kind) {
    case "scalar":
      return leaves.push({ path, scalar: shape.scalar });
    case "vector":
      return times(shape.size, (index) => leaves.push({ path: `${path}[${index}]`, scalar: shape.scalar }));
    case "matrix": {
      const column: Shape = { kind: "vector", scalar: shape.scalar, size: shape.rows };
      return times(shape.columns, (index) => numbered(column, leaves, `${path}[${index}]`)).flat();
    }
    case "array":
      return times(shape.count, (index) => numbered(shape.element, leaves, `${path}[${index}]`));
    case "struct":
      return Object.fromEntries(
        shape.members.map((member, index) => [`m${index}`, numbered(member.shape, leaves, `${path}.m${index}`)]),
      );
  }
}
