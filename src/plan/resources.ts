import type { InputReader } from "../cpu/map.ts";
import { expand, type Generator, type Recipe, recipeKey, suppliedKeys, type Write } from "../data/recipe.ts";
import { decode, ranges, runsOf, type Scalars } from "../data/scalars.ts";
import { decodeTexels, encodeTexels, loadedStride } from "../data/texel-formats.ts";
import { refuse } from "../diagnostics/diagnostic.ts";
import { circularInput, doesNotFit, indexOutOfRange, lengthsDiffer, tooManyMips } from "../diagnostics/input.ts";
import {
  type ArrayType,
  arrayType,
  type DataType,
  roundUp,
  runtimeArray,
  scalarCount,
  withLength,
} from "../wgsl/data-type.ts";
import type { Variable } from "../wgsl/variables.ts";
import { viewDimensionOf } from "./binding-layout.ts";
import { type Deferred, keyFor } from "./deferred.ts";
import type { Solution } from "./guess/guess.ts";
import { checkExtent, samplerOf } from "./handles.ts";
import type { Inputs } from "./inputs.ts";
import { covers } from "./part.ts";
import { type BufferResource, type DataResource, product, type Resource, type ResourceId } from "./plan.ts";
import type { Setting } from "./settings.ts";
import { extentOf, shapeOfExtent } from "./shapes.ts";
import { formatOf } from "./texture-storage.ts";

/** Dynamic offsets are multiples of this on every device. */
const passAlignment = 256;

/** Makes a case's resources as its steps ask for them. */
export class Resources {
  readonly all: Resource[] = [];
  /** The variable that each was made for. */
  readonly owners: Variable[] = [];
  private readonly ids = new Map<Variable, ResourceId>();
  private readonly unfinished = new Set<Variable>();
  private readonly supplies = new Map<string, () => Scalars>();

  constructor(
    private readonly inputs: Inputs,
    private readonly solution: Solution,
    private readonly filterable: (sampler: Variable) => boolean,
  ) {}

  idOf(variable: Variable): ResourceId {
    const root = this.inputs.rootOf(variable);
    if (!this.ids.has(root)) {
      this.unfinished.add(root);
      const options = this.inputs.samplerOptions.get(root) ?? [];
      const resource =
        root.type.kind === "sampler"
          ? samplerOf(root, options, this.filterable(root))
          : this.build(root, this.inputs.of(root));
      this.ids.set(root, this.add(root, resource));
      this.unfinished.delete(root);
    }
    return this.ids.get(root)!;
  }

  dataOf(variable: Variable): DataResource {
    return this.all[this.idOf(variable)] as DataResource;
  }

  /** A variable's input with more settings on top, for one step. If some use `pass`, it holds a value for each pass. */
  vary(
    variable: Variable,
    settings: Setting[],
    passes: number,
  ): { resource: ResourceId; perPass?: { stride: number; size: number } } {
    const varies = ({ values }: Setting): boolean =>
      passes > 1 && values.kind === "deferred" && values.usesPass === true;
    const base = this.build(variable, [...this.inputs.of(variable), ...settings.filter((setting) => !varies(setting))]);
    if (!settings.some(varies)) return { resource: this.add(variable, base) };

    const stride = roundUp(passAlignment, base.type.size);
    const each = (element: DataType): ArrayType => ({ ...arrayType(element, passes), stride, size: passes * stride });
    const common = this.supplied(`common ${recipeKey(base.recipe)} ${JSON.stringify(base.type)}`, () =>
      decode(base.type, this.contents(base)),
    );
    const recipe: Recipe = [{ offset: 0, type: each(base.type), values: common }];
    for (const { part, values } of settings.filter(varies)) {
      recipe.push({
        offset: part.offset,
        type: each(part.type),
        values: this.defer(values as Deferred, each(part.type), passes, variable, () => base),
      });
    }
    const resource: BufferResource = { ...base, kind: "buffer", type: each(base.type), recipe, shape: undefined };
    return { resource: this.add(variable, resource), perPass: { stride, size: base.type.size } };
  }

  supply(key: string): Scalars {
    return this.supplies.get(key)!();
  }

  /** A resource before the first step, as an engine has it. */
  contents(resource: DataResource): Uint8Array {
    const supplies = new Map(suppliedKeys(resource.recipe).map((key) => [key, this.supply(key)]));
    const bytes = expand(resource.recipe, resource.type.size, supplies);
    return resource.kind === "texture"
      ? decodeTexels(formatOf(resource), encodeTexels(formatOf(resource), bytes))
      : bytes;
  }

  /** Checks a setting against the length that its resource has, and gives the type that it then covers. */
  sizedType({ part, shape, span, guessed }: Setting, { name, type, kind }: DataResource, origin?: Setting): DataType {
    const length = runtimeArray(type)?.array.count ?? 1;
    if (part.element && part.element.index >= length)
      refuse(indexOutOfRange(part.element.span, part.element.index, name, length));
    const given = shape && !guessed && runtimeArray(part.type) ? product(shape) : length;
    // One face is enough for a cube.
    if (given !== length && !(kind === "texture" && given * 6 === length))
      refuse(lengthsDiffer(span, name, given, length, origin?.span));
    return withLength(part.type, length);
  }

  private add(variable: Variable, resource: Resource): ResourceId {
    this.owners.push(variable);
    return this.all.push(resource) - 1;
  }

  private build(variable: Variable, settings: Setting[]): DataResource {
    const shaping = this.inputs.shaping(variable, settings);
    const resource = this.empty(variable, shaping);
    const readsItself = ({ values }: Setting): boolean =>
      values.kind === "deferred" && values.reads.some((read) => read.variable === variable);
    // A later line wins, so what it covers need not be made, and need not even have the right length.
    const later: Setting[] = [];
    const kept: Setting[] = [];
    for (const setting of settings.toReversed()) {
      if (later.some(({ part }) => covers(part.name, setting.part.name))) continue;
      kept.push(setting);
      if (readsItself(setting)) later.length = 0;
      else if (setting.part.type.kind !== "scalar") later.push(setting);
    }
    for (const setting of kept.reverse()) {
      const { part, values } = setting;
      const type = this.sizedType(setting, resource, shaping);
      const { length } = resource.recipe;
      const soFar = (): DataResource => ({ ...resource, recipe: resource.recipe.slice(0, length) });
      const columns = setting.shape?.at(-1) ?? resource.shape?.at(-1) ?? 2 ** 31;
      const check = (scalars: Scalars): Scalars => (
        checkValues(setting, resource, type, { kind: "list", list: scalars }),
        scalars
      );
      const write: Write = {
        offset: part.offset,
        type,
        values: values.kind === "deferred" ? this.defer(values, type, columns, variable, soFar, check) : values,
      };
      checkValues(setting, resource, type, write.values);
      const blank =
        length === 0 && write.values.kind === "list" && write.values.list.every((value) => Object.is(value, 0));
      if (!blank) resource.recipe.push(write);
    }
    return resource;
  }

  private empty(variable: Variable, shaping: Setting | undefined): DataResource {
    const { name, span, type: declared } = variable;
    const unsized = this.inputs.typeOf(variable);
    const shape = shaping?.shape ?? this.solution.shapeOf(variable);
    const common = { name, span, recipe: [], mutable: false };
    if (declared.kind !== "texture") {
      return {
        ...common,
        kind: "buffer",
        type: withLength(unsized, product(shape)),
        shape: shape.length > 1 ? shape : undefined,
      };
    }
    const extent = extentOf(declared, shape);
    checkExtent(declared, extent, shaping?.span ?? span);
    const view = viewDimensionOf(declared);
    const samples = declared.name.includes("multisampled") ? 4 : 1;
    const mostMips =
      view === "1d" || samples > 1 ? 1 : 1 + Math.floor(Math.log2(Math.max(...extent.slice(0, view === "3d" ? 3 : 2))));
    const given = this.inputs.mipsOf(variable);
    const mips = given
      ? this.inputs.scope.evaluator.count(given, "`mips`")
      : Math.min(mostMips, this.solution.mipsOf(variable));
    if (given && mips > mostMips) refuse(tooManyMips(given, mips, mostMips));
    return {
      ...common,
      kind: "texture",
      type: withLength(unsized, product(extent)),
      shape: shapeOfExtent(declared, extent),
      format: this.inputs.formatOf(variable),
      dimension: view === "1d" || view === "3d" ? view : "2d",
      extent,
      mips,
      samples,
      storage: false,
    };
  }

  /** A variable's own name means its contents up to this line; any other means all of that one's input. */
  private defer(
    deferred: Deferred,
    type: DataType,
    columns: number,
    own: Variable,
    soFar: () => DataResource,
    check = (scalars: Scalars): Scalars => scalars,
  ): Generator {
    const read = new Map<Variable, DataResource>();
    for (const { variable, span } of deferred.reads) {
      const root = this.inputs.rootOf(variable);
      if (root !== own && this.unfinished.has(root)) refuse(circularInput(span, own.name));
      read.set(variable, root === own ? soFar() : this.dataOf(root));
    }
    const input: InputReader = (variable) => ({
      resource: read.get(variable)!,
      bytes: this.contents(read.get(variable)!),
    });
    const sources = [...read.values()].map(
      (resource) =>
        `${recipeKey(resource.recipe)} ${resource.type.size} ${resource.kind === "texture" ? [resource.format, resource.extent, resource.mips].join() : ""}`,
    );
    const count = scalarCount(type);
    return this.supplied(`${deferred.identity} ${count} ${columns} ${sources.join()}`, () =>
      check(deferred.compute(type, columns, input)),
    );
  }

  private supplied(description: string, compute: () => Scalars): Generator {
    const key = keyFor(description);
    this.supplies.set(key, compute);
    return { kind: "supplied", key };
  }
}

/** Refuses values that their type allows but that would be clamped or overflow where they are stored. */
function checkValues(
  { span, guessed, part }: Setting,
  resource: DataResource,
  type: DataType,
  values: Generator,
): void {
  const format = resource.kind === "texture" ? formatOf(resource) : undefined;
  if (guessed || (!format && values.kind !== "range")) return;
  const check = (value: number | undefined, offset: number, scalar: keyof typeof ranges): void => {
    const range = format?.range((offset % loadedStride(format)) / 4) ?? ranges[scalar];
    const name = format?.name ?? scalar;
    if (value !== undefined && Number.isFinite(value) && (value < range[0] || value > range[1]))
      refuse(doesNotFit(span, value, name, range, /int|[iu]32/.test(name)));
  };
  for (const { scalar, count, offset, stride, index, step } of runsOf(type)) {
    const at = part.offset + offset;
    if (values.kind === "range") check(index + (count - 1) * step, at + (count - 1) * stride, scalar);
    if (values.kind === "random")
      for (const bound of [values.low, values.high && values.high - Number(scalar !== "f32")]) check(bound, at, scalar);
    if (values.kind !== "list") continue;
    for (let k = 0; k < Math.min(count, 4 * values.list.length); k++)
      check(values.list[(index + k * step) % values.list.length], at + k * stride, scalar);
  }
}
