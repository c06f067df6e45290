// A `run` line, before anything about it is guessed.
import { refuse } from "../diagnostics/diagnostic.ts";
import {
  cannotVary,
  notACount,
  notUsedByStep,
  unknownEntry,
  unknownTarget,
  unknownWorkgroupSize,
} from "../diagnostics/input.ts";
import type { Span } from "../source/span.ts";
import type { OverrideValues } from "../wgsl/constants.ts";
import type { EntryPoint, Size3 } from "../wgsl/entry-point.ts";
import type { Module } from "../wgsl/module.ts";
import { isInput, type Override, type Variable } from "../wgsl/variables.ts";
import type { DirectiveOf, Token } from "./directives/syntax.ts";
import { Evaluator } from "./evaluator.ts";
import type { OpenStep } from "./guess/problem.ts";
import type { Inputs } from "./inputs.ts";
import { overrideValues } from "./overrides.ts";
import { dataVariable, type Setting } from "./settings.ts";

/** Each distinct value of an override is a pipeline to compile. */
const maxOverridePasses = 256;

export interface Run extends OpenStep {
  span: Span;
  times: number;
  /** The grid as the user gave it. */
  grid?: { unit: "threads" | "workgroups"; sizes: Size3 };
  swap?: [Variable, Variable];
  /** Overrides whose value depends on the pass. */
  perPass: Map<string, number[]>;
  rebound: Map<Variable, Variable>;
  varied: Map<Variable, Setting[]>;
}

export function kernelOf(module: Module, name: Token): EntryPoint {
  return (
    module.kernel(name.text) ??
    refuse(
      unknownEntry(
        name,
        module.kernels.map((kernel) => kernel.name),
      ),
    )
  );
}

/** What an assignment sets. */
export function targetOf(module: Module, name: Token): Variable | Override {
  const variable = module.variable(name.text);
  const found = variable && isInput(variable) ? variable : module.override(name.text);
  const known = (): string[] =>
    [...[...module.variables.values()].filter(isInput), ...module.overrides.values()].map((target) => target.name);
  return found ?? refuse(unknownTarget(name, known()));
}

export function isOverride(target: Variable | Override): target is Override {
  return "key" in target;
}

/** Ties the variables that a line swaps or rebinds. It comes before any value is compiled, because it decides formats. */
export function declareRun(line: DirectiveOf<"run">, inputs: Inputs): Pick<Run, "swap" | "rebound"> {
  const { module } = inputs.scope.evaluator;
  const rebound = new Map<Variable, Variable>();
  for (const { target, value } of line.with) {
    if (value.kind !== "same" || target.accessors.length > 0) continue;
    const variable = dataVariable(module, target.name);
    rebound.set(variable, inputs.counterpart(variable, value.name, "share one resource between"));
  }
  const first = line.swap && dataVariable(module, line.swap[0]);
  return { rebound, swap: first && [first, inputs.counterpart(first, line.swap![1], "swap")] };
}

export function compileRun(line: DirectiveOf<"run">, declared: Pick<Run, "swap" | "rebound">, inputs: Inputs): Run {
  const { module } = inputs.scope.evaluator;
  const kernel = kernelOf(module, line.entry);
  const times = line.times ? inputs.scope.evaluator.count(line.times, "The number of passes") : 1;
  const overrides = new Map(inputs.scope.evaluator.overrides);
  const perPass = new Map<string, number[]>();
  const varied = new Map<Variable, Setting[]>();
  for (const assignment of line.with) {
    const { name } = assignment.target;
    const target = targetOf(module, name);
    const used = isOverride(target)
      ? kernel.overrides.includes(target)
      : kernel.uses.some(({ variable }) => variable === target);
    if (!used) refuse(notUsedByStep(name, kernel.name));
    if (isOverride(target)) {
      const values = overrideValues(
        target,
        assignment,
        new Evaluator(module, new Map(overrides)),
        Math.min(times, maxOverridePasses),
      );
      if (values.length > 1 && times > maxOverridePasses)
        refuse(
          cannotVary(
            name,
            name.text,
            `an override can follow \`pass\` for at most ${maxOverridePasses} passes, since each is a pipeline`,
          ),
        );
      overrides.set(target.name, values[0]);
      if (values.length > 1) perPass.set(target.name, values);
    } else if (!declared.rebound.has(target) || assignment.value.kind !== "same") {
      if (target.space === "handle" || target.mode !== "read")
        refuse(cannotVary(name, name.text, "it sets uniforms, immediates, read-only buffers and overrides"));
      varied.set(target, [...(varied.get(target) ?? []), ...inputs.compile(target, assignment, "with")]);
    }
  }

  const run: Run = {
    ...declared,
    span: line,
    kernel,
    times,
    overrides,
    perPass,
    varied,
    workgroupSize: workgroupSizeOf(kernel, overrides),
  };
  if (line.grid?.unit === "over") run.over = dataVariable(module, line.grid.name);
  else if (line.grid) {
    const { unit, sizes: tokens } = line.grid;
    const evaluator = new Evaluator(module, overrides);
    const sizes = [0, 1, 2].map((axis) =>
      tokens[axis] ? evaluator.count(tokens[axis], `The number of ${unit}`) : 1,
    ) as Size3;
    run.grid = { unit, sizes };
    run.threads = sizes.map((size, axis) => size * (unit === "threads" ? 1 : run.workgroupSize[axis])) as Size3;
    run.threads.forEach(
      (threads, axis) =>
        threads >= 2 ** 32 && refuse(notACount(tokens[axis], "The number of threads along an axis", threads, 1)),
    );
  }
  return run;
}

export function workgroupSizeOf(kernel: EntryPoint, overrides: OverrideValues): Size3 {
  const size = kernel.workgroupSize(overrides);
  return size.every((value) => value !== undefined && value >= 1)
    ? (size as Size3)
    : refuse(unknownWorkgroupSize(kernel.sizeSpan, kernel.name, size));
}
