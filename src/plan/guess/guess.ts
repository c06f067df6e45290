// Inputs are guessed from how a kernel uses them, never from their names: trace it, find each input's role, solve.
import type { Finding } from "../../cpu/job.ts";
import type { OverrideValues } from "../../wgsl/constants.ts";
import type { DataType } from "../../wgsl/data-type.ts";
import type { EntryPoint, Size3 } from "../../wgsl/entry-point.ts";
import type { Module } from "../../wgsl/module.ts";
import { attributeArguments } from "../../wgsl/syntax.ts";
import type { Variable } from "../../wgsl/variables.ts";
import { type Guess, Lines } from "./lines.ts";
import type { Problem } from "./problem.ts";
import { restsOnGuesses } from "./reliance.ts";
import { guessShape } from "./sizes.ts";
import { Solver } from "./solve.ts";
import { constantValue, type Facts, Terms } from "./terms.ts";
import { Tracer } from "./trace.ts";

export interface Solution {
  /** By step. */
  threads: Size3[];
  shapeOf(variable: Variable): number[];
  /** How many mip levels constant `textureLoad` calls need. */
  mipsOf(variable: Variable): number;
  linesFor(variable: Variable, type: DataType): Guess[];
  overrides: Guess[];
  restsOnGuesses: (finding: Finding) => boolean;
}

export function guess(module: Module, problem: Problem): Solution {
  const terms = new Terms();
  const facts: Facts = { indices: [], stores: [], hazards: [], uses: [] };
  for (const [step, { kernel, overrides, workgroupSize }] of problem.steps.entries()) {
    new Tracer(module, module.constantsWith(overrides), terms, facts, step).trace(kernel, workgroupSize);
  }
  const { unknowns } = terms;
  const choice = new Solver(problem, facts, unknowns).solve();
  const lines = new Lines(choice, facts, unknowns);
  const uses = problem.steps.flatMap(({ kernel }) => kernel.uses);
  const open = problem.steps.flatMap(({ kernel, overrides }) =>
    kernel.overrides.filter(({ name, hasDefault }) => !hasDefault && !overrides.has(name)),
  );
  const shapes = new Map<Variable, number[]>();
  const shapeOf = (variable: Variable): number[] =>
    shapes.get(variable) ?? shapes.set(variable, guessShape(choice, variable, facts.indices)).get(variable)!;

  return {
    threads: choice.threads,
    shapeOf,
    mipsOf(variable) {
      const spans = new Set(facts.indices.filter((site) => site.variable === variable).map(({ span }) => span.start));
      const levels = facts.uses.filter(({ as, span }) => as === "mip" && spans.has(span.start));
      return 1 + Math.max(0, ...levels.map(({ operand }) => constantValue(operand) ?? 0));
    },
    linesFor(variable, type) {
      const reads = uses.some((use) => use.reads && problem.tiedTo(variable).includes(use.variable));
      return lines.forVariable(variable, type, shapeOf(variable), reads);
    },
    restsOnGuesses: (finding) =>
      restsOnGuesses(
        finding,
        choice,
        facts,
        unknowns.some((unknown) => !choice.givenValue(unknown)),
      ),
    overrides: [...new Set(open)].map(({ name, scalar }) => lines.forOverride(name, scalar)),
  };
}

/** Overrides that size the workgroup or its memory must have values before anything can be traced. */
export function guessSizingOverrides(kernel: EntryPoint, given: OverrideValues): (Guess & { value: number })[] {
  const open = kernel.overrides.filter(
    ({ name, hasDefault, scalar }) => !hasDefault && !given.has(name) && scalar !== "bool",
  );
  const dimensions = attributeArguments(kernel.node, "workgroup_size").length;
  const all = new Map([
    ...kernel.overrides.filter(({ hasDefault }) => !hasDefault).map(({ name }) => [name, 2] as const),
    ...given,
  ]);
  return open.flatMap(({ name }) => {
    const without = new Map([...all].filter(([other]) => other !== name));
    const sizes = kernel.workgroupSize(without).includes(undefined);
    if (!sizes && kernel.workgroupMemory(without).every(({ size }) => size !== undefined)) return [];
    const value = sizes ? [64, 8, 4][dimensions - 1] : 64;
    const reason = {
      span: sizes ? kernel.sizeSpan : kernel.span,
      message: `\`${name}\` sizes the ${sizes ? "workgroup" : "workgroup's memory"}`,
    };
    return { subject: name, text: `${name} = ${value}`, value, reasons: [reason] };
  });
}
