// How a value of any type is laid out as tables with a few typed columns.
import { type DataType, scalarCount } from "../wgsl/data-type.ts";
import { type Leaf, leafAt } from "./scalars.ts";

export interface Table {
  /** The field that it shows, such as `.particles`; empty for all of a resource. */
  path: string;
  offset: number;
  /** The arrays around a row, outermost first. With none, it is a single value and has one row. */
  axes: { count: number; stride: number }[];
  columns: Leaf[];
}

const maxColumns = 64;

/** A row for each element. A struct with large arrays gives a table for each, and one for its other fields. */
export function tablesOf(type: DataType, path = "", offset = 0, axes: Table["axes"] = []): Table[] {
  const isLarge = (part: DataType): boolean => scalarCount(part) > maxColumns || holdsRuntimeArray(part);
  if (type.kind === "array" && (axes.length === 0 || isLarge(type)))
    return tablesOf(type.element, path, offset, [...axes, { count: type.count, stride: type.stride }]);
  if (type.kind !== "struct" || !isLarge(type)) return [{ path, offset, axes, columns: leavesOf(type) }];
  const small = type.fields.filter((field) => !isLarge(field.type));
  return [
    ...(small.length > 0 ? [{ path, offset, axes, columns: leavesOf({ ...type, fields: small }) }] : []),
    ...type.fields.flatMap((field) =>
      small.includes(field) ? [] : tablesOf(field.type, `${path}.${field.name}`, offset + field.offset, axes),
    ),
  ];
}

export function rowCount({ axes }: Table): number {
  return axes.reduce((rows, { count }) => rows * count, 1);
}

/** A row's index along each axis, and the byte where it starts. */
export function rowAt({ axes, offset }: Table, row: number): { indices: number[]; offset: number } {
  const indices = axes.map(() => 0);
  for (let axis = axes.length - 1; axis >= 0; axis--) {
    indices[axis] = row % axes[axis].count;
    offset += indices[axis] * axes[axis].stride;
    row = Math.floor(row / axes[axis].count);
  }
  return { indices, offset };
}

function leavesOf(type: DataType): Leaf[] {
  return Array.from({ length: scalarCount(type) }, (_, index) => leafAt(type, index));
}

function holdsRuntimeArray(type: DataType): boolean {
  return type.kind === "struct"
    ? holdsRuntimeArray(type.fields.at(-1)!.type)
    : type.kind === "array" && type.runtimeSized === true;
}
