import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { sourceTooLarge } from "../diagnostics/running.ts";
import { instrument } from "../instrument/instrument.ts";
import type { Program } from "../instrument/program.ts";
import { type Case, Cases } from "../plan/cases.ts";
import type { LoadedFile } from "../plan/deferred.ts";
import type { Limits } from "../plan/limits.ts";
import { givenOverrides } from "../plan/overrides.ts";
import { planCase, type PlanOptions } from "../plan/planner.ts";
import { maxSourceSize, Source } from "../source/source.ts";
import type { EntryPoint } from "../wgsl/entry-point.ts";
import { analyze, type Module } from "../wgsl/module.ts";

export interface ShaderOptions {
  /** Directives that end each case. */
  directives?: readonly string[];
  /** Where it is on disk, if that is not its name. Data files are found from there. */
  path?: string;
  /** The folders below which it may read files. */
  roots?: readonly string[];
}

/** One version of one file, with all that is worked out from its text alone. */
export class Shader {
  readonly source: Source;
  readonly module: Module;
  readonly cases: Cases;
  readonly path: string;
  readonly roots: readonly string[];
  /** Set if the text was not even looked at. */
  readonly refusal?: Diagnostic;
  private readonly plans = new WeakMap<Case, Map<string, ReturnType<typeof planCase>>>();
  private readonly programs = new Map<string, Program>();

  constructor(file: string, text: string, { directives, path = file, roots = [] }: ShaderOptions = {}) {
    if (text.length > maxSourceSize) this.refusal = sourceTooLarge(text.length, maxSourceSize);
    this.source = new Source(file, this.refusal ? "" : text, directives);
    this.module = analyze(this.source.text);
    this.cases = new Cases(this.source, this.module);
    this.path = path;
    this.roots = roots;
  }

  /** Whether the analysis saw all of the code. */
  get parsed(): boolean {
    return !this.refusal && this.module.syntax.errors.length === 0;
  }

  plan(selected: Case, options: PlanOptions): ReturnType<typeof planCase> {
    const version = (file: LoadedFile): string => ("error" in file ? file.error : file.version);
    const key = JSON.stringify([options.filtersFloat32, options.until, [...options.files.values()].map(version)]);
    const known = this.plans.get(selected)?.get(key);
    if (known) return known;
    const planned = planCase(this.module, selected, options);
    // The latest of each kind is enough: an older one would keep an old file in memory.
    this.plans.set(selected, new Map([...(this.plans.get(selected) ?? [])].slice(-1)).set(key, planned));
    return planned;
  }

  /** The overrides that the first of `cases` to run a kernel sets for all of its steps. */
  overridesFor(kernel: EntryPoint, cases: readonly Case[] = this.cases.all): Map<string, number> {
    const running = this.cases.running(kernel);
    return givenOverrides(this.module, running.find((selected) => cases.includes(selected)) ?? running[0], []);
  }

  program(limits: Limits, uniform: boolean): Program {
    const key = JSON.stringify([limits, uniform]);
    if (!this.programs.has(key)) this.programs.set(key, instrument(this.source, this.module, limits, uniform));
    return this.programs.get(key)!;
  }
}
