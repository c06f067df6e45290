import type { CpuJob, CpuOutcome } from "../cpu/job.ts";
import { pastAdapterLimit, tooMuchMemory } from "../diagnostics/advice.ts";
import { type Diagnostic, hasError, refuse } from "../diagnostics/diagnostic.ts";
import { lacksFeature, noEngine, ranElsewhere, rejectedHere } from "../diagnostics/running.ts";
import type { GpuJob } from "../gpu/job.ts";
import { memoryOf, planExcesses } from "../plan/demands.ts";
import type { Outcome } from "../plan/engine.ts";
import { dispatchesOf } from "../plan/plan.ts";
import type { PlannedCase, PlanOptions } from "../plan/planner.ts";
import { lacking, requiredFeatures, requiredLanguageFeatures } from "../plan/requirements.ts";
import type { Span } from "../source/span.ts";
import { checkBudget, findingsOf } from "./checks.ts";
import type { Candidate, EngineChoice, Engines } from "./engines.ts";
import { gpuParts } from "./gpu-job.ts";
import type { JobOptions, Jobs } from "./jobs.ts";
import { Data, type Result } from "./result.ts";

export interface RunOptions extends JobOptions {
  engine: EngineChoice;
  /** Milliseconds. */
  timeout: number;
  /** Bytes that a case's resources may take. */
  maxMemory: number;
  until?: PlanOptions["until"];
  /** Whether the CPU engine checks a job that it runs. After a GPU run, `Lab.verify` does. */
  checks?: boolean;
  /** Plans whose pipelines should compile alongside. */
  alongside?: (options: PlanOptions) => PlannedCase[];
}

interface Obstacle {
  reason: string;
  span?: Span;
  /** What to report if no other engine runs the job. Absent where the engine cannot be had at all. */
  refusal?: Diagnostic[];
}

/** Finds the first engine that can run a case, runs it there, and fills in the result. */
export class Run {
  /** Why each engine so far was passed over. */
  private readonly obstacles: Obstacle[] = [];

  constructor(
    private readonly engines: Engines,
    private readonly jobs: Jobs,
    private readonly result: Result,
    private readonly planning: PlanOptions,
    private readonly options: RunOptions,
    /** Whether Tint has accepted the text. If it was not there to ask, only a GPU's compiler can tell. */
    private readonly validated: boolean,
  ) {}

  async start(planned: PlannedCase): Promise<void> {
    const { result, obstacles, options } = this;
    const { resources } = planned.plan;
    const size = resources.reduce((sum, resource) => sum + memoryOf(resource), 0);
    if (size > options.maxMemory)
      refuse(tooMuchMemory(resources.toSorted((a, b) => memoryOf(b) - memoryOf(a))[0].span, size, options.maxMemory));

    for (const kind of this.engines.kinds(options.engine)) {
      // The CPU has room for nearly anything, and would hide that no GPU here can run the job.
      if (kind === "cpu" && obstacles.some(({ refusal }) => refusal?.[0].code === "limit")) break;
      const candidate = await this.engines.candidate(kind);
      if (typeof candidate === "string") obstacles.push({ reason: candidate });
      else if (await this.attempt(candidate, planned)) return;
    }
    const refused =
      obstacles.findLast(({ refusal }) => refusal?.[0].code === "limit") ?? obstacles.find(({ refusal }) => refusal);
    result.diagnostics.push(
      ...(refused?.refusal ?? [
        noEngine(
          result.selected.span,
          obstacles.map(({ reason }) => reason),
        ),
      ]),
    );
  }

  /** Returns false if another engine should be tried. */
  private async attempt(candidate: Candidate, usual: PlannedCase): Promise<boolean> {
    const { result, obstacles } = this;
    const { shader, selected } = result;
    const { module } = shader;
    const { adapter } = candidate;
    const planning = { ...this.planning, filtersFloat32: adapter.features.includes("float32-filterable") };
    const { planned, diagnostics } = planning.filtersFloat32
      ? { planned: usual, diagnostics: [] }
      : shader.plan(selected, planning);
    if (!planned)
      return this.passOver({ reason: `${adapter.name} cannot filter 32-bit floats.`, refusal: diagnostics });

    const entries = new Set(dispatchesOf(planned.plan).map(({ entry }) => entry));
    const variables = [...entries].flatMap((entry) => module.kernel(entry)!.uses.map(({ variable }) => variable));
    const lack = lacking(
      { features: requiredFeatures(module, variables), languageFeatures: requiredLanguageFeatures(module) },
      adapter,
    );
    if (lack) {
      const [name, span] = lack;
      return this.passOver({
        reason: `${adapter.name} lacks \`${name}\`.`,
        span,
        refusal: [lacksFeature(span, name, adapter.name)],
      });
    }
    const excesses = planExcesses(module, planned.plan, adapter.limits);
    if (excesses.length > 0) {
      const [{ limit, span }] = excesses;
      Object.assign(result, { engine: candidate.kind, adapter });
      return this.passOver({
        reason: `It is past \`${limit}\` on ${adapter.name}.`,
        span,
        refusal: excesses.map((excess) => pastAdapterLimit(excess, adapter.name)),
      });
    }

    Object.assign(result, { engine: candidate.kind, adapter, planned });
    const { id, outcome } = await this.execute(candidate, planned, planning);
    const rejection =
      outcome.status === "failed" && this.validated
        ? outcome.diagnostics.find(({ code, severity }) => code === "compile" && severity === "error")
        : undefined;
    if (rejection) {
      const { span, message } = rejection;
      return this.passOver({
        reason: `The compiler of ${adapter.name} rejects this: ${message}.`,
        span,
        refusal: [rejectedHere(span, adapter.name, message)],
      });
    }

    result.status = outcome.status;
    if (outcome.status === "cancelled") return true;
    result.checks = outcome.checks;
    result.diagnostics.push(...findingsOf(outcome, planned));
    // That the webview has no adapter is usual, and the result names its engine anyway.
    const told = obstacles.filter(({ refusal }) => refusal !== undefined || candidate.kind === "cpu");
    if (told.length > 0)
      result.diagnostics.push(
        ranElsewhere(
          told.find(({ span }) => span)?.span ?? selected.span,
          told.map(({ reason }) => reason).join(" "),
          adapter.name,
        ),
      );
    if (outcome.status === "finished") {
      result.statistics = outcome.statistics;
      result.data = new Data(id, planned, candidate.link.service);
    }
    return true;
  }

  private passOver(obstacle: Obstacle): false {
    this.obstacles.push(obstacle);
    return false;
  }

  private async execute(
    candidate: Candidate,
    planned: PlannedCase,
    planning: PlanOptions,
  ): Promise<{ id: number; outcome: CpuOutcome }> {
    const { jobs, options } = this;
    const { shader } = this.result;
    const { timeout } = options;
    if (candidate.kind === "cpu") {
      const checks = options.checks ? ({ budget: checkBudget(timeout), rest: "run" } as const) : undefined;
      return jobs.run<CpuJob, CpuOutcome>(
        candidate.link,
        planned,
        { text: shader.source.text, timeout, checks },
        options,
      );
    }
    const { limits } = candidate.adapter;
    const others = (options.alongside?.(planning) ?? [])
      .map(({ plan }) => plan)
      .filter((plan) => planExcesses(shader.module, plan, limits).length === 0);
    const run = (uniform: boolean): Promise<{ id: number; outcome: Outcome }> =>
      jobs.run<GpuJob, Outcome>(
        candidate.link,
        planned,
        { ...gpuParts(shader.module, shader.program(limits, uniform), planned.plan, others), timeout },
        options,
      );
    const usual = await run(false);
    const unbounded =
      usual.outcome.status === "failed" &&
      hasError(usual.outcome.diagnostics.filter(({ code }) => code === "unsupported"));
    return unbounded ? run(true) : usual;
  }
}
