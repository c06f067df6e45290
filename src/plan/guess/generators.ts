// The directives that fill an array.
import { isFloat, ranges } from "../../data/scalars.ts";
import type { ArrayType, DataType, Scalar } from "../../wgsl/data-type.ts";
import type { Variable } from "../../wgsl/variables.ts";
import type { Choice } from "./choice.ts";
import type { Interval, Unknown } from "./terms.ts";

/** The elements of an array, each of which may hold arrays itself. */
export interface Elements {
  /** The count or the shape, as a directive has it. */
  text: string;
  count: number;
  /** How many values each holds in its inner arrays. */
  each: number;
}

/** For the scalars or vectors of all elements, of which `data` are those that the kernel reads. */
export function generatorFor(
  choice: Choice,
  variable: Variable,
  type: DataType,
  data: Unknown[],
  elements: Elements,
): string {
  const scalar = scalarIn(type);
  const texture = variable.type.kind === "texture";
  if (data.length === 0) return random(isFloat(scalar) ? [texture ? 0 : -1, 1] : [1, 99], scalar, elements);
  if (isFloat(scalar) || texture) {
    const all = data.map((unknown) => choice.value(unknown));
    const common: Interval = [Math.max(...all.map(([low]) => low)), Math.min(...all.map(([, high]) => high))];
    const telling = data.findIndex(
      (unknown) => choice.adjusted.has(unknown) || choice.known.roles.has(unknown, "cell"),
    );
    return random(common[0] < common[1] ? common : all[Math.max(0, telling)], scalar, elements);
  }
  const texts = data.map((unknown) =>
    choice.known.roles.isOrdered(unknown) && elements.each === 1
      ? ordered(choice, unknown, elements)
      : random(choice.value(unknown), scalar, elements),
  );
  const alike = texts.every((text) => text === texts[0]) && texts[0].startsWith("random");
  if (type.kind === "scalar" || alike || elements.each > 1) return texts[0];
  return `{ ${[...new Set(data.map(({ name }, at) => `${name.at(-1)}: ${texts[at]}`))].join(", ")} }`;
}

export function identity({ count, element }: ArrayType, elements?: Elements): string {
  const rows = (element as ArrayType).count;
  const one = Array.from({ length: count * rows }, (_, at) => Number(at % rows === Math.floor(at / rows))).join(", ");
  if (!elements) return `[${one}]`;
  if (elements.each > 16) return `random(${elements.text}, 0, 1)`;
  return `fill(${elements.text}, [${Array(elements.each).fill(one).join(", ")}])`;
}

export function scalarIn(type: DataType): Scalar {
  return type.kind === "scalar" ? type.scalar : scalarIn(type.kind === "struct" ? type.fields[0].type : type.element);
}

function random([low, high]: Interval, scalar: Scalar, { text, each }: Elements): string {
  if (low === high && each === 1) return `fill(${text}, ${low})`;
  return `random(${text}, ${low}, ${isFloat(scalar) && low < high ? high : high + 1})`;
}

function ordered(choice: Choice, unknown: Unknown, { text, count }: Elements): string {
  const { roles } = choice.known;
  const { scalar } = unknown;
  const typed = (value: string): string => (scalar === "u32" ? value : `${scalar}(${value})`);
  const [first, last] = choice.value(unknown);
  const run = Math.ceil(count / (last - first + 1));
  if (roles.main(unknown) === "link") {
    // A binary tree, in which each element leads to its parent.
    const mark = roles.marks.get(unknown) ?? 0;
    const [parent, end] = [typed(`i / ${Math.max(2, run)}`), scalar === "u32" && mark < 0 ? ranges.u32[1] : mark];
    return `map(${text}, ${end === 0 ? parent : `select(${parent}, ${end}, i == 0)`})`;
  }
  if (run === 1 && first === 0) return `range(${text})`;
  return `map(${text}, ${typed(`${run > 1 ? `i / ${run}` : "i"}${first > 0 ? ` + ${first}` : ""}`)})`;
}
