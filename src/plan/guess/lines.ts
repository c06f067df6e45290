// Writes a choice down as directives, so that a guess and a pinned input are the same thing.
import { isFloat } from "../../data/scalars.ts";
import type { Note } from "../../diagnostics/diagnostic.ts";
import { type DataType, type Scalar, runtimeArray } from "../../wgsl/data-type.ts";
import type { Variable } from "../../wgsl/variables.ts";
import { covers } from "../part.ts";
import { type Choice, twice } from "./choice.ts";
import { roleReasons } from "./roles.ts";
import { type Facts, type Interval, type Unknown, unknownsIn } from "./terms.ts";

export interface Guess {
  /** The variable, override or entry point that it is about. */
  subject: string;
  /** The directive, without its `//@`. */
  text: string;
  /** Why, each with the place in the kernel that shows it. */
  reasons: Note[];
  /** For a step's grid: the clause, and where it goes if the step has a `run` line already. */
  grid?: { clause: string; at?: number };
}

export class Lines {
  constructor(
    private readonly choice: Choice,
    private readonly facts: Facts,
    private readonly unknowns: Unknown[],
  ) {}

  /** `type` is the variable's own, or an array of its texels; `reads` says whether any step reads it. */
  forVariable(variable: Variable, type: DataType, shape: number[], reads: boolean): Guess[] {
    const own = this.unknowns.filter(
      (unknown) => "variable" in unknown && unknown.variable === variable && !this.choice.givenValue(unknown),
    );
    const stores = this.facts.stores.filter((site) => site.variable === variable);
    // What a kernel only writes or counts in starts as zeros, unless zeros would hide that it ran.
    const blank =
      stores.length > 0 && !stores.some(({ clears }) => clears) && (!reads || own.every(({ kind }) => kind === "size"));
    const length = shape.length > 1 ? `[${shape.join(", ")}]` : String(shape[0]);
    const within = (name: string): Unknown[] =>
      own.filter((unknown) => unknown.kind !== "size" && covers(name, unknown.name.replace(/\[\d*\]/g, "")));

    const value = (part: DataType, name: string, count?: string): string | undefined => {
      if (this.choice.problem.covers(name)) return undefined;
      if (part.kind === "array") return value(part.element, name, count ?? (part.runtimeSized ? length : "_"));
      if (part.kind === "struct") {
        const fields = part.fields.map((field) => ({
          name: field.name,
          text: value(field.type, `${name}.${field.name}`, count),
        }));
        const [{ text: first }] = fields;
        if (count && fields.every(({ text }) => text === first)) return first;
        const listed = fields.flatMap((field) => (field.text ? `${field.name}: ${field.text}` : []));
        return listed.length > 0 ? `{ ${listed.join(", ")} }` : undefined;
      }
      const counts = part.name.startsWith("atomic") && stores.length > 0 && !stores.some(({ clears }) => clears);
      if (blank || counts) return count ? `zeros(${count})` : "0";
      if (part.kind === "matrix" && part.element.kind === "vector") {
        const rows = part.element.count;
        const identity = `[${Array.from({ length: part.count * rows }, (_, at) => Number(at % rows === Math.floor(at / rows))).join(", ")}]`;
        return count ? `fill(${count}, ${identity})` : identity;
      }
      if (count) return this.generator(within(name), scalarIn(part), count, variable);
      if (part.kind === "scalar") return this.number(within(name)[0], part.scalar);
      return `[${[..."xyzw".slice(0, part.count)].map((lane) => this.number(within(`${name}.${lane}`)[0], scalarIn(part))).join(", ")}]`;
    };

    const text = value(type, variable.name);
    // Elements that are read at a constant index, such as `dims[0]`, each get a value of their own.
    const singles = own.filter(
      (unknown) =>
        unknown.kind === "value" && unknown.name.includes("[") && !type.name.startsWith("mat") && this.matters(unknown),
    );
    const guesses = singles.map((unknown) =>
      this.guess(variable.name, `${unknown.name} = ${this.number(unknown, unknown.scalar)}`, [unknown]),
    );
    if (!text) return guesses;
    const whole = this.guess(
      variable.name,
      `${variable.name} = ${text}`,
      own.filter((unknown) => !singles.includes(unknown)),
    );
    const indexed = this.facts.indices.find((site) => site.variable === variable && site.count === undefined);
    if (indexed && runtimeArray(type) && !this.choice.givenSize(variable, 0)) {
      whole.reasons.unshift({ span: indexed.span, message: `\`${variable.name}\` is sized for its indices` });
    }
    return [whole, ...guesses];
  }

  forOverride(name: string, scalar: Scalar): Guess {
    const unknown = this.unknowns.find((candidate) => candidate.kind === "override" && candidate.name === name);
    return this.guess(name, `${name} = ${this.number(unknown, scalar)}`, unknown ? [unknown] : []);
  }

  private matters(unknown: Unknown): boolean {
    return this.choice.adjusted.has(unknown) || (this.choice.roles.main(unknown)?.role ?? "domain") !== "domain";
  }

  private number(unknown: Unknown | undefined, scalar: Scalar): string {
    const [value] = unknown ? this.choice.value(unknown) : [isFloat(scalar) ? 0.5 : 1];
    return scalar === "bool" ? String(value !== 0) : String(value);
  }

  private generator(unknowns: Unknown[], scalar: Scalar, count: string, variable: Variable): string {
    const data = unknowns.filter(({ kind }) => kind === "data");
    const ranges = data.map((unknown) => this.choice.value(unknown));
    const usual: Interval = isFloat(scalar)
      ? [variable.type.kind === "texture" || unknowns.length > 0 ? 0.125 : -1, 1]
      : [0, 99];
    const narrowest: Interval = [Math.max(...ranges.map(([low]) => low)), Math.min(...ranges.map(([, high]) => high))];
    const [low, high] = ranges.length === 0 ? usual : narrowest[0] <= narrowest[1] ? narrowest : twice(narrowest[1]);
    // Offsets that delimit loops must ascend, and links that a loop follows must not go round in circles.
    const links = this.facts.indices.some(
      (site) =>
        site.variable === variable &&
        site.counters.length === 0 &&
        unknownsIn(site.index).some((unknown) => data.includes(unknown)),
    );
    if (!isFloat(scalar) && (links || data.some((unknown) => this.choice.roles.has(unknown, "start"))))
      return `range(${count})`;
    return low === high ? `fill(${count}, ${low})` : `random(${count}, ${low}, ${isFloat(scalar) ? high : high + 1})`;
  }

  private guess(subject: string, text: string, unknowns: Unknown[]): Guess {
    const reasons = unknowns.flatMap((unknown) => {
      const main = unknown.kind === "size" ? undefined : this.choice.roles.main(unknown);
      return main ? { span: main.span, message: `\`${unknown.name}\` ${roleReasons[main.role]}` } : [];
    });
    return { subject, text, reasons: reasons.slice(0, 12) };
  }
}

function scalarIn(type: DataType): Scalar {
  return type.kind === "scalar" ? type.scalar : scalarIn(type.kind === "struct" ? type.fields[0].type : type.element);
}
