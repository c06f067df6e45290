// Where a table's values are: below which titles and header, and in which columns.
import { names } from "../../diagnostics/wording.ts";
import { type DataType, scalarCount } from "../../wgsl/data-type.ts";
import { elementsOf } from "../elements.ts";
import { columnCount, columnFinder, columnNames } from "./csv-names.ts";
import { isNumber } from "./csv-numbers.ts";
import { missingValue, type Row, type Table } from "./csv-table.ts";
import { DataFileError, quoted } from "./error.ts";

export function layoutOf(table: Table, type: DataType): Layout {
  const named = namedLayout(table, type);
  if (named) return named;

  const rows = table.top.filter((row) => !row.isComment);
  const start = firstValues(rows);
  const [above, data] = [rows[start - 1] as Row | undefined, rows.slice(start)];
  const all = [...data[0].cells.keys()];
  const cellsOf = (column: number): string[] => data.map((row) => row.cells[column] ?? "");
  const filled = all.filter((column) => cellsOf(column).some(Boolean));
  const isHeaded = above?.cells.length === all.length && filled.slice(1).every((column) => above.cells[column]);
  const index = isHeaded && filled.length > 1 && isIndex(table, above, filled[0], cellsOf(filled[0])) ? filled[0] : -1;
  const holdsLabels = (column: number): boolean =>
    isHeaded && data.length > 1 && cellsOf(column).every((cell) => isLabel(cell) && !/\d[.,]\d/.test(cell));
  const columns = filled.filter((column) => column !== index && !holdsLabels(column));
  if (isHeaded && columns.length > 1 && !isNumberedHeader(above)) checkNamesAreNoFields(table, above, type);
  const read = new Set([index, ...columns]);
  return {
    first: data[0],
    columns,
    skipped: all.filter((column) => !read.has(column)),
    end: all.length,
    isNamed: false,
  };
}

export interface Layout {
  /** The first row of values. */
  first: Row;
  /** Those to read from each row. If `isNamed`, they are in the order of `columnNames`. */
  columns: number[];
  /** Those that are passed over because they are empty or hold labels in the first rows. */
  skipped: number[];
  /** No row may have more cells. */
  end: number;
  isNamed: boolean;
}

const noNumbers = "No line of the file holds numbers. It must be UTF-8 text, with one row of values a line.";

/** A row that names every field is the header, whatever stands above it. NumPy writes it as a comment. */
function namedLayout(table: Table, type: DataType): Layout | undefined {
  const candidates = table.top.filter((row) => row.cells.length >= columnCount(type));
  if (candidates.length === 0) return undefined;
  const fields = columnNames(type);
  const find = columnFinder(fields);
  for (const header of candidates) {
    if (header.isComment && header.cells.length === 1) continue;
    const found = find(header.cells[0] === "#" && table.delimiter === " " ? header.cells.slice(1) : header.cells);
    if (found.some((columns) => columns.length === 0)) {
      // Rows of numbers above a header would be lost as a title.
      if (!header.isComment && header.cells.every((cell) => !cell || isNumber(cell))) return undefined;
      continue;
    }
    const first = table.top.find((row) => row.start > header.start && !row.isComment);
    if (!first) throw new DataFileError(noNumbers);
    if (isText(first) && header.cells.length === 1) continue;
    const twice = found.findIndex((columns) => columns.length > 1);
    if (twice >= 0)
      throw new DataFileError(`${table.place(header)} has two columns for \`${fields[twice]}\`. Remove one.`);
    return { first, columns: found.flat(), skipped: [], end: header.cells.length, isNamed: true };
  }
}

/** Reading a struct's fields by position under other names would be a guess. */
function checkNamesAreNoFields(table: Table, header: Row, type: DataType): void {
  const { array, header: firstFields } = elementsOf(type);
  if (!firstFields && (array.element.kind !== "struct" || scalarCount(array.element) === 1)) return;
  const fields = columnNames(type);
  const found = columnFinder(fields)(header.cells);
  const missing = fields.filter((_, k) => found[k].length === 0);
  throw new DataFileError(
    `${table.place(header)} has no column for ${names(missing)}; it has ${names(header.cells.filter(Boolean))}. Name the columns after the fields, or remove the header to read them in order.`,
  );
}

/** The index of the first row that is neither a title nor a header. */
function firstValues(rows: Row[]): number {
  const start = rows.findIndex((row) => !isText(row));
  if (start < 0) throw new DataFileError(noNumbers);
  if (isNumberedHeader(rows[start]) && start + 1 < rows.length) return start + 1;
  // In a single column, only its number tells a faulty first value, such as `about 1.5`, from a title.
  const words = rows[start].cells.length === 1 && start > 0 ? rows[start - 1].cells[0].split(" ") : [];
  const isFaulty = words.length === 2 && words.some((word) => isNumber(word) && (start > 1 || /[.,]/.test(word)));
  return isFaulty ? start - 1 : start;
}

function isText({ cells }: Row): boolean {
  return !cells.some(isNumber) && cells.some((cell) => isLabel(cell) || /^[-=_*]{3,}$/.test(cell));
}

/** `5%`, `12kg` and `N/A` are faulty values rather than labels. */
function isLabel(cell: string): boolean {
  return /\p{L}/u.test(cell) && !isNumber(cell) && !missingValue.test(cell) && !/^[+-]?[\d.,]+\p{L}{1,2}$/u.test(cell);
}

/** pandas heads unnamed columns `,0,1,2`. */
function isNumberedHeader({ cells }: Row): boolean {
  return cells.length > 1 && cells.every((cell, column) => cell === (column === 0 ? "" : String(column - 1)));
}

/** pandas and R write the rows' labels in a first column that has no name. */
function isIndex(table: Table, header: Row, column: number, labels: string[]): boolean {
  const name = header.cells[column];
  if (/^(unnamed: 0)?$/i.test(name)) return labels.every((label) => /^\d+$/.test(label) || !isNumber(label));
  if (/^(id|idx|index|row)$/i.test(name) && labels.every((label, k) => Number(label) === Number(labels[0]) + k)) {
    throw new DataFileError(
      `${table.place(header, column)} is ${quoted(name)}, which numbers the rows and may not be data. Remove the column, or rename it to read it.`,
    );
  }
  return false;
}
