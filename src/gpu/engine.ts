import { answer, type Answer, type Query } from "../data/query.ts";
import { type Diagnostic, fileStart, Refusal } from "../diagnostics/diagnostic.ts";
import { deviceLost, engineFailed } from "../diagnostics/running.ts";
import { messageOf } from "../diagnostics/wording.ts";
import type { Adapter, Client, Outcome } from "../plan/engine.ts";
import type { DataResource, ResourceId } from "../plan/plan.ts";
import { compile } from "./compiler.ts";
import { Context } from "./context.ts";
import { ErrorScopes, openDevice } from "./device.ts";
import { execute } from "./execute.ts";
import type { GpuJob, GpuService } from "./job.ts";
import type { Pipeline } from "./pipelines.ts";
import { Workspace } from "./workspace.ts";

/** Runs plans on the `GPU` that it is given, in a webview or on Dawn alike. */
export class GpuEngine implements GpuService {
  private context?: Promise<Context | undefined>;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly unfinished = new Map<number, AbortController>();
  private readonly results = new Map<number, Workspace>();

  constructor(
    private readonly gpu: GPU | undefined,
    private readonly client: Client,
  ) {}

  async describe(): Promise<Adapter | undefined> {
    return (await this.open())?.adapter;
  }

  async compile(code: string): Promise<Diagnostic[]> {
    const context = await this.open();
    if (!context) throw new Error("There is no adapter.");
    return compile(context.device, code).diagnostics;
  }

  run(job: GpuJob): Promise<Outcome> {
    const cancellation = new AbortController();
    this.unfinished.set(job.id, cancellation);
    const outcome = this.queue
      .then(() => this.attempt(job, cancellation.signal))
      .finally(() => this.unfinished.delete(job.id));
    this.queue = outcome.catch(() => null);
    return outcome;
  }

  cancel(job: number): Promise<void> {
    return Promise.resolve(this.unfinished.get(job)?.abort());
  }

  async query(job: number, resource: ResourceId, query: Query): Promise<Answer> {
    const workspace = this.results.get(job);
    if (!workspace) throw new Error("These results are gone. Run again.");
    const { type } = workspace.plan.resources[resource] as DataResource;
    return answer(query, type, (moment, offset, size) => {
      // The buffers of a released result already serve another job.
      if (!this.results.has(job) || workspace.context.lost !== undefined)
        throw new Error("These results are gone. Run again.");
      return workspace.read(resource, moment, offset, size);
    });
  }

  release(job: number): Promise<void> {
    this.results.get(job)?.lease.end();
    this.results.delete(job);
    return Promise.resolve();
  }

  /** The present device, or a new one if that was lost. */
  private open(): Promise<Context | undefined> {
    const previous = this.context?.catch(() => undefined);
    return (this.context = (async () => {
      const context = await previous;
      if (context && context.lost === undefined) return context;
      const opened = await openDevice(this.gpu);
      return opened && new Context(opened);
    })());
  }

  private async attempt(job: GpuJob, signal: AbortSignal): Promise<Outcome> {
    const span = job.pipelines[0]?.span ?? fileStart;
    const context = await this.open();
    if (!context) return { status: "failed", diagnostics: [engineFailed(span, "The GPU adapter is gone.")] };
    const workspace = new Workspace(context, job.plan);
    const scopes = new ErrorScopes(context.device);
    try {
      signal.throwIfAborted();
      const compiling = this.pipelines(context, job, signal);
      // Inputs are made while the driver compiles.
      const allocating = workspace.allocate(scopes, (key) => this.client.supply(job.id, key));
      await Promise.allSettled([compiling, allocating]);
      const [{ pipelines, failure, compileMs }] = await Promise.all([compiling, allocating]);
      if (!pipelines) {
        workspace.lease.end();
        return { status: "failed", diagnostics: failure };
      }
      context.pool.trim();
      const checkpoint = (done: number): void => {
        signal.throwIfAborted();
        this.client.progress(job.id, { phase: "running", done, total: 1 });
      };
      signal.throwIfAborted();
      const timing = await execute({ job, workspace, pipelines, scopes, checkpoint });
      signal.throwIfAborted();
      this.results.set(job.id, workspace);
      const statistics = { ...timing, compileMs, peakMemory: workspace.lease.bytes, uploaded: workspace.uploaded };
      return { status: "finished", diagnostics: [], statistics };
    } catch (thrown) {
      workspace.lease.end();
      const caught = await scopes.check().catch((refusal: unknown) => refusal);
      if (caught || (thrown instanceof Refusal && thrown.diagnostic.code === "device")) {
        // Some of what was cached on the way may be invalid.
        context.pool.trim(true);
        context.bindGroups.clear();
      }
      if (signal.aborted) return { status: "cancelled" };
      if (thrown instanceof Refusal) return { status: "failed", diagnostics: [thrown.diagnostic] };
      // A lost device makes calls fail a moment before it says so.
      await Promise.race([context.device.lost, new Promise((resolve) => setTimeout(resolve, 200))]);
      const lost = context.lost !== undefined && deviceLost(span, context.lost);
      return { status: "failed", diagnostics: [lost || engineFailed(span, `The run failed: ${messageOf(thrown)}.`)] };
    }
  }

  private async pipelines(context: Context, job: GpuJob, signal: AbortSignal): Promise<Compilation> {
    const started = performance.now();
    const all = context.pipelines.start(job);
    const own = job.pipelineOf.map((index) => all[index]);
    const cached = own.every(({ settled }) => settled);
    if (!cached) {
      const report = (): void => {
        const progress = {
          phase: "compiling",
          done: all.filter(({ settled }) => settled).length,
          total: all.length,
        } as const;
        if (!own.every(({ settled }) => settled)) this.client.progress(job.id, progress);
      };
      report();
      for (const { pipeline, settled } of all) if (!settled) pipeline.then(report, report);
    }
    const aborted = new Promise<never>((_, reject) =>
      signal.addEventListener("abort", () => reject(new Error("Cancelled"))),
    );
    const outcomes = await Promise.race([Promise.allSettled(own.map(({ pipeline }) => pipeline)), aborted]);
    const compileMs = cached ? 0 : performance.now() - started;
    const pipelines: Pipeline[] = [];
    for (const [index, outcome] of outcomes.entries()) {
      if (outcome.status === "fulfilled") pipelines.push(outcome.value);
      else
        return {
          failure: await context.pipelines.explain(job, job.pipelines[job.pipelineOf[index]], outcome.reason),
          compileMs,
        };
    }
    return { pipelines, compileMs };
  }
}

type Compilation = { compileMs: number } & (
  { pipelines: Pipeline[]; failure?: never } | { pipelines?: never; failure: Diagnostic[] }
);
