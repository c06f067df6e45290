import type { Moment } from "../data/query.ts";
import { collect, type Diagnostic, hasError } from "../diagnostics/diagnostic.ts";
import { notBuilt } from "../diagnostics/input.ts";
import { type Span, spanOf } from "../source/span.ts";
import { runtimeArray } from "../wgsl/data-type.ts";
import type { Module } from "../wgsl/module.ts";
import { isInput, type Variable } from "../wgsl/variables.ts";
import { reachable } from "../wgsl/walk.ts";
import type { Case } from "./cases.ts";
import type { LoadedFile } from "./deferred.ts";
import { parseDirective } from "./directives/parse.ts";
import type { Assignment, Directive, DirectiveOf } from "./directives/syntax.ts";
import { Evaluator } from "./evaluator.ts";
import { type Expectation, expectationOf } from "./expectations.ts";
import { guess, guessSizingOverrides, type Solution } from "./guess/guess.ts";
import type { Guess } from "./guess/lines.ts";
import { Inputs } from "./inputs.ts";
import { givenOverrides, overrideValues } from "./overrides.ts";
import type { Plan, ResourceId, Snapshot, Step } from "./plan.ts";
import { Resources } from "./resources.ts";
import { compileRun, declareRun, isOverride, kernelOf, type Run, targetOf } from "./runs.ts";
import { dataVariable, type Setting } from "./settings.ts";
import { Steps } from "./steps.ts";

/** A plan, and what stays behind with the lab when it goes to an engine. */
export interface PlannedCase {
  plan: Plan;
  resources: Resources;
  /** The resources that the steps write. */
  outputs: ResourceId[];
  /** All of the case's `run` and `copy` lines, also those past `until`. */
  steps: { span: Span; label: string; passes: number }[];
  expectations: Expectation[];
  guesses: Guess[];
  restsOnGuesses: Solution["restsOnGuesses"];
}

export interface PlanOptions {
  files: ReadonlyMap<string, LoadedFile>;
  /** Whether the adapter can filter 32-bit float textures. */
  filtersFloat32: boolean;
  /** Stops after so many steps, and after so many passes of the last. */
  until?: { steps: number; passes?: number };
}

/** Fills in all that a case leaves open. With an error among the diagnostics, there is no plan. */
export function planCase(
  module: Module,
  selected: Case,
  options: PlanOptions,
): { planned?: PlannedCase; diagnostics: Diagnostic[] } {
  const diagnostics = [...selected.errors];
  const planned = collect(diagnostics, () => new Planner(module, selected, options, diagnostics).plan());
  return { planned, diagnostics };
}

type Line =
  | { kind: "run"; directive: DirectiveOf<"run">; run: Run }
  | { kind: "copy"; directive: Directive; from: Variable; to: Variable }
  | { kind: "expect"; directive: Directive; variable: Variable; settings: Setting[]; tolerance?: number };

class Planner {
  private readonly guesses: Guess[] = [];

  constructor(
    private readonly module: Module,
    private readonly selected: Case,
    private readonly options: PlanOptions,
    private readonly diagnostics: Diagnostic[],
  ) {}

  plan(): PlannedCase | undefined {
    const { module, diagnostics } = this;
    const evaluator = new Evaluator(module, this.overrides());
    const filtered = (variable: Variable): boolean =>
      module.kernels.some(({ uses }) => uses.some((use) => use.variable === variable && use.samples));
    const inputs = new Inputs(
      { evaluator, files: this.options.files },
      (variable) =>
        !this.options.filtersFloat32 &&
        variable.type.kind === "texture" &&
        variable.type.sampled?.scalar === "f32" &&
        filtered(variable),
    );
    const lines = hasError(diagnostics) ? [] : this.compile(inputs);
    if (hasError(diagnostics)) return undefined;

    const runs = lines.flatMap((line) => (line.kind === "run" ? line.run : []));
    const variables = neededVariables(lines, inputs);
    const solution = guess(module, {
      steps: runs,
      variables,
      shapeOf: (variable) => inputs.shapeOf(variable),
      leastLength: (variable) => inputs.leastLength(variable),
      tiedTo: (variable) => inputs.tiedTo(variable),
      covers: (name) => inputs.covers(name),
      rangeAt: (variable, offset, everywhere) => inputs.rangeAt(inputs.rootOf(variable), offset, everywhere),
    });
    const guessed = variables.map(
      (variable) => [variable, solution.linesFor(variable, inputs.typeOf(variable))] as const,
    );
    for (const [variable, guesses] of guessed) {
      inputs.addGuesses(variable, guesses.map(parseGuess));
      this.guesses.push(...guesses);
    }
    this.guesses.push(...solution.overrides);
    return this.assemble(lines, inputs, solution);
  }

  /** They come first, because any other value may use them. */
  private overrides(): Map<string, number> {
    const { module } = this;
    const values = givenOverrides(module, this.selected, this.diagnostics);
    this.each("run", (line) => {
      const given = new Map([...values, ...line.with.map(({ target }) => [target.name.text, 1] as const)]);
      for (const { value, ...guess } of guessSizingOverrides(kernelOf(module, line.entry), given)) {
        values.set(guess.subject, value);
        this.guesses.push(guess);
      }
    });
    return values;
  }

  private compile(inputs: Inputs): Line[] {
    const { module } = this;
    const assignments = new Map<Assignment, Variable>();
    this.each("input", (line) => {
      const target = targetOf(module, line.target.name);
      if (isOverride(target)) return;
      inputs.declare(target, line);
      assignments.set(line, target);
    });
    const declared = new Map<Directive, ReturnType<typeof declareRun>>();
    const lines = new Map<Directive, Line>();
    this.each("run", (line) => declared.set(line, declareRun(line, inputs)));
    this.each("copy", (directive) => {
      const from = dataVariable(module, directive.from);
      lines.set(directive, {
        kind: "copy",
        directive,
        from,
        to: inputs.counterpart(from, directive.to, "copy between"),
      });
    });

    for (const [line, variable] of assignments) collect(this.diagnostics, () => inputs.add(variable, line));
    this.each(
      "run",
      (directive) =>
        declared.has(directive) &&
        lines.set(directive, { kind: "run", directive, run: compileRun(directive, declared.get(directive)!, inputs) }),
    );
    this.each("expect", (directive) => {
      const variable = dataVariable(module, directive.target.name);
      const settings = inputs.compile(variable, directive, "expect");
      const shape = inputs.shaping(variable, settings)?.shape;
      if (
        shape &&
        runtimeArray(inputs.typeOf(variable)) &&
        !inputs.tiedTo(variable).some((tied) => inputs.shapeOf(tied))
      )
        inputs.expectedShapes.set(variable, shape);
      inputs.expectIndices(variable, settings);
      const tolerance = directive.within && Math.abs(inputs.scope.evaluator.number(directive.within, "A tolerance"));
      lines.set(directive, { kind: "expect", directive, variable, settings, tolerance });
    });
    for (const directive of this.selected.directives) {
      if (["print", "assert", "define", "include", "tune"].includes(directive.kind))
        this.diagnostics.push(notBuilt(directive, directive.kind));
    }
    return this.selected.directives.flatMap((directive) => lines.get(directive) ?? []);
  }

  private assemble(lines: Line[], inputs: Inputs, solution: Solution): PlannedCase | undefined {
    const { module, diagnostics, guesses } = this;
    const { until = { steps: Infinity } } = this.options;
    const resources = new Resources(inputs, solution, (sampler) => canFilter(module, sampler));
    const builder = new Steps(inputs, resources);
    const evaluator = inputs.scope.evaluator;
    const overrides = new Map(
      solution.overrides.map((line) => [
        line.subject,
        overrideValues(module.override(line.subject)!, parseGuess(line), evaluator)[0],
      ]),
    );
    const steps: Step[] = [];
    const listed: PlannedCase["steps"] = [];
    const expectations: Expectation[] = [];
    const total = Math.min(until.steps, lines.filter(({ kind }) => kind !== "expect").length);
    let runs = 0;

    for (const line of lines) {
      const span = spanOf(line.directive);
      collect(diagnostics, () => {
        if (line.kind === "expect") {
          const after = listed.length;
          const parts = line.settings.map((setting) =>
            expectationOf(line.variable, setting, resources, inputs.shaping(line.variable)),
          );
          if (after > total || (after === total && (until.passes ?? Infinity) < (listed.at(-1)?.passes ?? 0))) return;
          const moment: Moment = after === total ? "after" : after === 0 ? "before" : after;
          expectations.push(...parts.map((part) => ({ ...part, span, moment, after, tolerance: line.tolerance })));
          if (typeof moment === "number")
            keep(
              steps,
              moment,
              parts.flatMap(({ resource, needs }) => [resource, ...needs]),
            );
          return;
        }
        const passes = line.kind === "run" ? line.run.times : 1;
        listed.push({
          span,
          passes,
          label: line.kind === "run" ? line.run.kernel.name : `copy ${line.from.name} to ${line.to.name}`,
        });
        const threads = line.kind === "run" ? solution.threads[runs++] : undefined;
        const cut = listed.length === until.steps ? Math.min(passes, until.passes ?? passes) : passes;
        const made =
          line.kind === "run"
            ? builder.run(line.run, threads!, overrides, cut)
            : [builder.copy(span, line.from, line.to)];
        if (listed.length <= total) steps.push(...made);
        if (line.kind === "run" && !line.directive.grid)
          guesses.push(gridGuess(line.directive, threads!, line.directive === this.selected.implied));
      });
    }
    builder.finish();
    if (hasError(diagnostics)) return undefined;
    for (const step of steps) {
      if (step.kind === "snapshot")
        step.resources = step.resources.filter((id) => (resources.all[id] as { mutable?: boolean }).mutable);
    }
    const plan = { name: this.selected.name, resources: resources.all, steps };
    return {
      plan,
      resources,
      outputs: [...builder.outputs].sort((a, b) => a - b),
      steps: listed,
      expectations,
      guesses,
      restsOnGuesses: solution.restsOnGuesses,
    };
  }

  /** One wrong line does not hide the next. */
  private each<Kind extends Directive["kind"]>(kind: Kind, work: (line: DirectiveOf<Kind>) => unknown): void {
    for (const line of this.selected.directives)
      if (line.kind === kind) collect(this.diagnostics, () => work(line as DirectiveOf<Kind>));
  }
}

/** The buffers, textures and immediates that need contents: those that the lines name, and all that these are made from. */
function neededVariables(lines: Line[], inputs: Inputs): Variable[] {
  const reads = (settings: Setting[]): Variable[] =>
    settings.flatMap(({ values }) => (values.kind === "deferred" ? values.reads.map(({ variable }) => variable) : []));
  const named = lines.flatMap((line) => {
    if (line.kind === "copy") return [line.from, line.to];
    if (line.kind === "expect") return [line.variable, ...reads(line.settings)];
    const { kernel, rebound, swap = [], over, varied } = line.run;
    const used = kernel.uses.map(({ variable }) => rebound.get(variable) ?? variable);
    return [...used, ...swap, ...(over ? [over] : []), ...reads([...varied.values()].flat())];
  });
  const roots = (variables: Variable[]): Variable[] =>
    variables
      .filter((variable) => isInput(variable) && variable.type.kind !== "sampler")
      .map((variable) => inputs.rootOf(variable));
  return reachable(roots(named), (variable) => roots(reads(inputs.of(variable)))).sort(
    (a, b) => a.span.start - b.span.start,
  );
}

/** WebGPU lets a filtering sampler meet only float textures. */
function canFilter(module: Module, sampler: Variable): boolean {
  return module.kernels.every(({ uses }) => {
    const calls = uses.find(({ variable }) => variable === sampler)?.sites.map(({ call }) => call) ?? [];
    const met = uses.filter(({ sites }) => sites.some(({ call }) => call && calls.includes(call)));
    return met.every(
      ({ variable: { type } }) =>
        type.kind !== "texture" || type.name === "texture_external" || type.sampled?.scalar === "f32",
    );
  });
}

function keep(steps: Step[], moment: number, resources: ResourceId[]): void {
  if (steps.at(-1)?.kind !== "snapshot") steps.push({ kind: "snapshot", moment, resources: [] });
  const snapshot = steps.at(-1) as Snapshot;
  snapshot.resources = [...new Set([...snapshot.resources, ...resources])];
}

function parseGuess({ text }: Guess): Assignment {
  return parseDirective({ text, start: 0, end: text.length }) as Assignment;
}

function gridGuess({ entry }: DirectiveOf<"run">, threads: number[], implied: boolean): Guess {
  const axes = threads.findLastIndex((size) => size > 1) + 1;
  const clause = axes > 0 ? ` threads ${threads.slice(0, axes).join(", ")}` : " workgroups 1";
  const reasons = [
    { span: spanOf(entry), message: "as many invocations as the guards let through and the arrays hold" },
  ];
  return {
    subject: entry.text,
    text: `run ${entry.text}${clause}`,
    reasons,
    grid: { clause, at: implied ? undefined : entry.end },
  };
}
