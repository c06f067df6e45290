import { generate } from "../data/recipe.ts";
import { isFloat, runsOf } from "../data/scalars.ts";
import { texelFormat, texelType } from "../data/texel-formats.ts";
import { refuse } from "../diagnostics/diagnostic.ts";
import { circularInput, nowOutsideExpect, unknownLayout, unlike } from "../diagnostics/input.ts";
import type { Span } from "../source/span.ts";
import { arrayType, type DataType, runtimeArray, withLength } from "../wgsl/data-type.ts";
import type { Variable } from "../wgsl/variables.ts";
import type { Assignment, Token, Value } from "./directives/syntax.ts";
import type { Interval } from "./guess/terms.ts";
import { checkedFormat, optionsOf, usualFormat } from "./handles.ts";
import { covers, resolvePart } from "./part.ts";
import { product } from "./plan.ts";
import { dataVariable, type Scope, type Setting, settingsOf } from "./settings.ts";

/** What a case's lines say about the contents of its variables. */
export class Inputs {
  private readonly settings = new Map<Variable, Setting[]>();
  private readonly expected = new Map<Variable, Setting[]>();
  private readonly aliases = new Map<Variable, { to: Variable; span: Span }>();
  private readonly ties = new Map<Variable, Variable[]>();
  private readonly textureOptions = new Map<Variable, { format?: Token; mips?: Token }>();
  readonly samplerOptions = new Map<Variable, Value[]>();
  /** Shapes that expectations have, for variables whose inputs have none. */
  readonly expectedShapes = new Map<Variable, number[]>();

  /** `needsHalf` says that a texture is filtered on an adapter that cannot filter f32. */
  constructor(
    readonly scope: Scope,
    private readonly needsHalf: (variable: Variable) => boolean,
  ) {}

  /** Notes what decides types and sharing. It must see every assignment before `add` sees any. */
  declare(variable: Variable, { target, value }: Assignment): void {
    if (variable.type.kind === "sampler") {
      this.samplerOptions.set(variable, [...(this.samplerOptions.get(variable) ?? []), value]);
    } else if (value.kind === "same" && target.accessors.length === 0) {
      this.aliases.set(variable, {
        to: this.counterpart(variable, value.name, "share one resource between"),
        span: value,
      });
      this.rootOf(variable);
    } else {
      this.aliases.delete(variable);
      if (value.kind === "texture" && value.options)
        this.textureOptions.set(variable, optionsOf(value.options, variable.name, ["format", "mips"]));
    }
  }

  /** Looks up a variable that must be like another, and ties their sizes. */
  counterpart(variable: Variable, name: Token, verb: string): Variable {
    const other = dataVariable(this.scope.evaluator.module, name);
    const [a, b] = [variable, other].map(({ type, layout }) =>
      type.kind === "texture" ? "texture" : layout && (runtimeArray(layout)?.array.stride ?? "fixed"),
    );
    if ((a === "texture") !== (b === "texture"))
      refuse(unlike(name, verb, variable.name, other.name, "one is a texture and the other is not"));
    if (a === b && a !== "fixed") {
      const tied = [...new Set([...this.tiedTo(variable), ...this.tiedTo(other)])];
      for (const member of tied) this.ties.set(member, tied);
    }
    return other;
  }

  add(variable: Variable, assignment: Assignment): void {
    const shares = assignment.value.kind === "same" && assignment.target.accessors.length === 0;
    if (variable.type.kind === "sampler" || shares) return;
    const settings = this.settings.get(variable) ?? [];
    for (const setting of this.compile(variable, assignment)) settings.push(setting);
    this.settings.set(variable, settings);
  }

  /** Puts guesses under the user's lines, which therefore win. */
  addGuesses(variable: Variable, assignments: Assignment[]): void {
    const guessed = assignments.flatMap((assignment) => this.compile(variable, assignment));
    this.settings.set(variable, [
      ...guessed.map((setting) => ({ ...setting, span: variable.span, guessed: true })),
      ...this.of(variable),
    ]);
  }

  compile(variable: Variable, { target, value }: Assignment, use: "input" | "with" | "expect" = "input"): Setting[] {
    const { evaluator } = this.scope;
    const texture = variable.type.kind === "texture" ? texelFormat(this.formatOf(variable)) : undefined;
    const settings = settingsOf(resolvePart(target, this.typeOf(variable), evaluator), value, {
      ...this.scope,
      texture,
      indices: use === "with" ? ["pass"] : [],
    });
    for (const { values } of settings) {
      if (values.kind !== "deferred") continue;
      const now = values.reads.find((read) => read.now);
      if (now && use !== "expect") refuse(nowOutsideExpect(now.span));
      if (values.copies && use !== "with")
        this.ties.set(variable, [...new Set([...this.tiedTo(variable), values.copies])]);
    }
    return settings;
  }

  of(variable: Variable): Setting[] {
    return this.settings.get(variable) ?? [];
  }

  /** The variable whose resource it uses. */
  rootOf(variable: Variable): Variable {
    let root = variable;
    for (let alias; (alias = this.aliases.get(root));) {
      root = alias.to;
      if (root === variable) refuse(circularInput(alias.span, variable.name));
    }
    return root;
  }

  tiedTo(variable: Variable): readonly Variable[] {
    return this.ties.get(variable) ?? [variable];
  }

  /** Without a length. A texture is an array of its texels. */
  typeOf(variable: Variable): DataType {
    const texel = variable.type.kind === "texture" ? texelFormat(this.formatOf(variable)) : undefined;
    return (
      (texel ? arrayType(texelType(texel)) : variable.layout) ??
      refuse(unknownLayout(variable.span, variable.name, variable.typeName))
    );
  }

  /** A sampled texture takes the format of a storage texture that it is swapped with, or the same as. */
  formatOf(variable: Variable): GPUTextureFormat {
    const { type } = variable;
    if (type.kind !== "texture") throw new Error(`${variable.name} is no texture.`);
    const tied = [variable, ...this.tiedTo(variable)];
    const given = this.textureOptions.get(variable)?.format;
    if (given) return checkedFormat(given, variable, type);
    const shared = tied
      .map(
        (other) => (other.type.kind === "texture" && other.type.format) || this.textureOptions.get(other)?.format?.text,
      )
      .find(Boolean);
    return shared && texelFormat(shared) ? (shared as GPUTextureFormat) : usualFormat(type, tied.some(this.needsHalf));
  }

  mipsOf(variable: Variable): Token | undefined {
    return this.textureOptions.get(variable)?.mips;
  }

  /** The last setting that gives the variable's elements a shape. */
  shaping(variable: Variable, settings = this.of(variable)): Setting | undefined {
    const sized = runtimeArray(this.typeOf(variable));
    return settings.findLast(
      ({ shape, part, guessed }) =>
        shape && !guessed && (sized ? runtimeArray(part.type) : part.name === variable.name),
    );
  }

  shapeOf(variable: Variable): number[] | undefined {
    return this.shaping(variable)?.shape ?? this.expectedShapes.get(variable);
  }

  /** Makes room for the elements that an expectation names. */
  expectIndices(variable: Variable, settings: Setting[]): void {
    this.expected.set(variable, [...(this.expected.get(variable) ?? []), ...settings]);
  }

  leastLength(variable: Variable): number {
    return [...this.of(variable), ...(this.expected.get(variable) ?? [])].reduce(
      (least, { part }) => Math.max(least, (part.element?.index ?? 0) + 1),
      1,
    );
  }

  covers(name: string): boolean {
    const variable = this.scope.evaluator.module.variable(/^[^.[]*/.exec(name)![0])!;
    return this.of(variable).some(({ part }) => covers(part.name, name));
  }

  /** The values that the lines give the scalar at an offset, or that scalar of every element. */
  rangeAt(variable: Variable, offset: number, everywhere: boolean): Interval | undefined {
    const length = product(this.shapeOf(variable) ?? [1024]);
    for (const { part, values } of this.of(variable).toReversed()) {
      if (everywhere && part.name.includes("[")) continue;
      for (const run of runsOf(withLength(part.type, length))) {
        const first =
          run.count > 1 ? (offset - part.offset - run.offset) / run.stride : offset - part.offset - run.offset;
        if (!Number.isInteger(first) || first < 0 || first >= run.count) continue;
        const generator =
          values.kind !== "deferred" ? values : values.scalars && ({ kind: "list", list: values.scalars } as const);
        if (!generator) return undefined;
        const valueAt = generate(generator, run.scalar, new Map());
        // A sample is enough to size other buffers by, and does not grow with the input.
        const count = everywhere ? run.count - first : 1;
        const stride = Math.ceil(count / 65536);
        let [low, high] = [Infinity, -Infinity];
        for (let k = first + count - 1; k >= first; k -= stride) {
          const value = valueAt(run.index + k * run.step);
          [low, high] = [Math.min(low, value), Math.max(high, value)];
        }
        if (generator.kind === "random" && everywhere && generator.high !== undefined)
          high = generator.high - Number(!isFloat(run.scalar));
        return Number.isNaN(low + high) ? undefined : [low, high];
      }
    }
  }
}
