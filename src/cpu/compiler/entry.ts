import { product } from "../../data/elements.ts";
import type { Span } from "../../source/span.ts";
import type { OverrideValues } from "../../wgsl/constants.ts";
import type { EntryPoint, Size3 } from "../../wgsl/entry-point.ts";
import type { Module } from "../../wgsl/module.ts";
import { type Attributed, attributeArguments, builtinOf } from "../../wgsl/syntax.ts";
import type { Type } from "../../wgsl/types.ts";
import type { Variable } from "../../wgsl/variables.ts";
import type { Monitor } from "../runtime/monitor.ts";
import type { Noise } from "../runtime/noise.ts";
import { type Views, viewsOf } from "../runtime/views.ts";
import type { Watchdog } from "../runtime/watchdog.ts";
import { mayDiverge, type Observer, Workgroup } from "../runtime/workgroup.ts";
import type { Atom } from "./code.ts";
import { inlineFunction, waits } from "./functions.ts";
import { functionText, link, ownedMemory, withinStack } from "./link.ts";
import type { Memory } from "./memories.ts";
import { Program, type ProgramOptions } from "./program.ts";
import { cutRegions, type Regions } from "./regions.ts";
import type { Sites } from "./sites.ts";
import { initializePrivates } from "./statements.ts";
import type { Value } from "./value.ts";

export interface KernelOptions {
  module: Module;
  entry: EntryPoint;
  overrides: OverrideValues;
  workgroupSize: Size3;
  watch: ProgramOptions["watch"];
  /** Runs a workgroup's invocations from the last to the first. */
  reversed: boolean;
  watchdog: Watchdog;
  /** With this, float operations are less exact. */
  noise?: Noise;
  monitor?: Monitor;
  observer?: Observer;
}

/** An entry point as JavaScript. Fill in `inputs`, then run its workgroups one by one. */
export interface Kernel {
  entry: EntryPoint;
  workgroup: Workgroup;
  sites: Sites;
  memories: Memory[];
  /** By memory id. */
  inputs: Views[];
  owned: Views[];
  /** Where it uses subgroups: their operations, then their built-in values. */
  subgroupUses: Span[];
  /** From `@subgroup_size`. */
  subgroupSize?: number;
}

/** V8 does not optimise a function past 60 KiB of bytecode, which is about so many characters of this code. */
const maxRegionText = 45_000;

/** `prepare` may add to the program's own memory before the code takes hold of it. */
export function compileKernel(options: KernelOptions, prepare?: (kernel: Kernel) => void): Kernel {
  const { entry, workgroupSize, watchdog, monitor, observer, noise } = options;
  const invocations = product(workgroupSize);
  const { program, bodies, slots, subgroupValues } = withinStack(entry.span, () => {
    const whole = translate(options, false);
    return whole.bodies.some((body) => body.length > maxRegionText) ? translate(options, true) : whole;
  });

  const { all: memories } = program.memories;
  const owned = ownedMemory(program, program.options.waits ? invocations : 1, entry.span);
  const shared = memories.filter(({ variable }) => variable?.space === "workgroup").map(({ id }) => owned[id].u32);
  const workgroup = new Workgroup({ invocations, waits: program.waits, shared, observer, watchdog, span: entry.span });
  const kernel: Kernel = {
    entry,
    workgroup,
    sites: program.sites,
    memories,
    inputs: memories.map(() => viewsOf()),
    owned,
    subgroupUses: [...program.waits.flatMap((wait) => (wait.kind === "subgroup" ? wait.span : [])), ...subgroupValues],
    subgroupSize: program.constants.number(attributeArguments(entry.node, "subgroup_size")[0]),
  };
  prepare?.(kernel);
  const saved = viewsOf(new Uint8Array(4 * slots * invocations));
  const environment = {
    ...{ inputs: kernel.inputs, owned, monitor, watchdog, observer, noise },
    ...{ grid: workgroup.grid, waitingAt: workgroup.waitingAt, exchange: workgroup.subgroups.exchange },
    ...{ savedFloats: saved.f32, savedSigned: saved.i32, savedUnsigned: saved.u32 },
  };
  workgroup.regions = link(program, `[${bodies.map((body) => functionText(program, [], body)).join()}]`, environment);
  return kernel;
}

function translate(options: KernelOptions, splits: boolean): Regions & { program: Program; subgroupValues: Span[] } {
  const { module, entry, overrides, workgroupSize, watch, reversed, observer } = options;
  const written = new Set<Variable>(entry.uses.filter((use) => use.writes).map((use) => use.variable));
  const isWritten = (variable: Variable): boolean => written.has(variable);
  const program = new Program({
    module,
    overrides,
    watch,
    isWritten,
    splits,
    rough: options.noise !== undefined,
    waits: splits || waits(module, entry.node),
  });
  const subgroupValues: Span[] = [];
  const body = program.capture(() => {
    const values = entry.node.params.map((node) =>
      builtinInput(program, node, module.types.ofDeclaration(node.name.decl.ident), subgroupValues),
    );
    inlineFunction(program, entry.node, values, entry.span);
  });
  const code = [...program.capture(() => initializePrivates(program)), ...body];
  const { memories } = program;
  const definitions = invocationValues(workgroupSize, memories.frameSize && memories.frameSize / memories.frame.unit);
  const regions = cutRegions(code, program.waits.length, {
    invocations: product(workgroupSize),
    reversed,
    diverges: mayDiverge(program.waits),
    enter: (text) => (observer ? "observer.now=observer.epoch+local;" : "") + defineUsed(definitions, text),
  });
  return { ...regions, program, subgroupValues };
}

const builtinLanes: Record<string, Atom[]> = {
  local_invocation_index: ["local"],
  local_invocation_id: ["localX", "localY", "localZ"],
  global_invocation_id: ["globalX", "globalY", "globalZ"],
  global_invocation_index: ["globalIndex"],
  workgroup_id: ["groupX", "groupY", "groupZ"],
  workgroup_index: ["groupIndex"],
  num_workgroups: ["groupsX", "groupsY", "groupsZ"],
  subgroup_size: ["subgroupSize"],
  subgroup_invocation_id: ["subgroupLane"],
  subgroup_id: ["subgroupId"],
  num_subgroups: ["subgroupCount"],
};

function builtinInput(program: Program, node: Attributed & Span, type: Type, subgroupValues: Span[]): Value {
  if (type.kind === "struct") {
    const parts = type.members.map((member, k) =>
      builtinInput(program, type.structElem!.members[k], member.type, subgroupValues),
    );
    return { type, lanes: parts.flatMap((part) => part.lanes) };
  }
  const name = builtinOf(node) ?? program.fail(node, "A compute entry point takes only built-in values.");
  if (!Object.hasOwn(builtinLanes, name)) program.lacks(node, `the built-in value \`${name}\``);
  if (name.includes("subgroup")) subgroupValues.push(node);
  return { type, lanes: builtinLanes[name] };
}

/** What an invocation knows of itself, each after those that it needs. It is cheaper to work out again than to save. */
function invocationValues([width, height, depth]: Size3, frameUnits: number): [name: string, value: string][] {
  const axes = (name: string, value: (axis: string, k: number) => string): [string, string][] =>
    [..."XYZ"].map((axis, k) => [name + axis, value(axis, k)]);
  const invocations = width * height * depth;
  return [
    ["frame", `local*${frameUnits}`],
    ["localX", width === invocations ? "local" : `local%${width}`],
    ["localY", height === 1 ? "0" : `(local/${width}|0)%${height}`],
    ["localZ", depth === 1 ? "0" : `local/${width * height}|0`],
    ...axes("group", (axis) => `grid.${axis.toLowerCase()}`),
    ...axes("groups", (axis) => `grid.count${axis}`),
    ...axes("global", (axis, k) => `(imul(group${axis},${[width, height, depth][k]})+local${axis})>>>0`),
    ["groupIndex", "((groupZ*groupsY+groupY)*groupsX+groupX)>>>0"],
    ["globalIndex", `((globalZ*groupsY*${height}+globalY)*groupsX*${width}+globalX)>>>0`],
    ["subgroupSize", "grid.subgroupSize"],
    ["subgroupLane", "local&subgroupSize-1"],
    ["subgroupId", "local/subgroupSize|0"],
    ["subgroupCount", `(${invocations - 1}/subgroupSize|0)+1`],
  ];
}

function defineUsed(definitions: [name: string, value: string][], text: string): string {
  return definitions.reduceRight((later, [name, value]) => {
    const use = new RegExp(`\\b${name}\\b`);
    return use.test(text) || use.test(later) ? `const ${name}=${value};${later}` : later;
  }, "");
}
