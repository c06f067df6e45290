// The names of a type's scalars as the columns of a table.
import { type DataType, runtimeArray, scalarCount } from "../../wgsl/data-type.ts";
import { elementsOf } from "../elements.ts";
import { leafAt } from "../scalars.ts";
import { looseName } from "./text.ts";

/** One for each scalar of the fields before a runtime-sized array, then one for each scalar of an element. */
export function columnNames(type: DataType): string[] {
  const { array, header } = elementsOf(type);
  const tail = type.kind === "struct" && runtimeArray(type) ? type.fields.at(-1)!.name : undefined;
  const hasNames = array.element.kind === "struct" || array.element.kind === "vector";
  const root = hasNames && !header ? "" : (tail ?? "value");
  return [...(header ? pathsOf(header, "") : []), ...pathsOf(array.element, root)];
}

export function columnCount(type: DataType): number {
  const { array, header } = elementsOf(type);
  return scalarCount(array.element) + (header ? scalarCount(header) : 0);
}

function pathsOf(type: DataType, root: string): string[] {
  return Array.from({ length: scalarCount(type) }, (_, k) => (root + leafAt(type, k).path).replace(/^\./, ""));
}

/** Gives, for a row of cells, the columns that could be each name: those that spell it most closely. */
export function columnFinder(names: string[]): (cells: string[]) => number[][] {
  const owners = new Map<string, { name: number; rank: number; isShared: boolean }>();
  names.forEach((path, name) => {
    spellingsOf(path).forEach((spelling, rank) => {
      const owner = owners.get(spelling);
      if (!owner || rank < owner.rank) owners.set(spelling, { name, rank, isShared: false });
      else if (rank === owner.rank && name !== owner.name) owner.isShared = true;
    });
  });
  return (cells) => {
    const found = names.map(() => ({ rank: Infinity, columns: [] as number[] }));
    cells.forEach((cell, column) => {
      const withoutUnit = cell.replace(/[([][^()[\]]*[)\]]$/, "");
      const owner = owners.get(`=${cell}`) ?? owners.get(looseName(cell)) ?? owners.get(looseName(withoutUnit));
      if (!owner || owner.isShared || owner.rank > found[owner.name].rank) return;
      if (owner.rank < found[owner.name].rank) found[owner.name] = { rank: owner.rank, columns: [] };
      found[owner.name].columns.push(column);
    });
    return found.map(({ columns }) => columns);
  };
}

/** Closest first: `body.position.x` exactly; in any case and punctuation; ending in `r` or `0`; as `position.x` or `x`. */
function spellingsOf(path: string): string[] {
  const steps = path.split(".");
  const component = steps.at(-1)!.length === 1 ? "xyzw".indexOf(steps.at(-1)!) : -1;
  const ending = (last: string): string => (component < 0 ? path : path.slice(0, -1) + last);
  const shortened = steps.slice(1).map((_, k) => steps.slice(k + 1).join("."));
  const numbered = steps.length > 1 ? ending(String(component)) : path;
  return [
    `=${path}`,
    ...[path, ending("rgba"[component]), numbered, ...shortened].map((name) => looseName(name) || `=${path}`),
  ];
}
