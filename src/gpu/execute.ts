import { fileStart, refuse } from "../diagnostics/diagnostic.ts";
import { loopDidNotFinish, loopOutlastedMeter, stepDidNotFinish } from "../diagnostics/running.ts";
import type { Statistics } from "../plan/engine.ts";
import type { ErrorScopes } from "./device.ts";
import type { GpuJob } from "./job.ts";
import type { Pipeline } from "./pipelines.ts";
import { maxFuel, maxScale, Schedule } from "./schedule.ts";
import { Submission } from "./submission.ts";
import type { Workspace } from "./workspace.ts";

/** How long a submission should take: short enough to cancel, long enough to hide the round trip. */
const targetMs = 100;

export interface Execution {
  job: GpuJob;
  workspace: Workspace;
  /** By the number of the dispatch. */
  pipelines: Pipeline[];
  scopes: ErrorScopes;
  /** Called between submissions, with the part done. It throws to stop the job. */
  checkpoint: (progress: number) => void;
}

/**
 * Runs a job's steps to their end, or refuses when its time is up. Loops start with little fuel. When one runs out,
 * that attempt is thrown away and the next gets more, so an endless loop costs a few attempts and a slow one finishes.
 */
export async function execute({
  job,
  workspace,
  pipelines,
  scopes,
  checkpoint,
}: Execution): Promise<Pick<Statistics, "runMs" | "clock" | "submissions">> {
  const { plan, program, timeout } = job;
  const { context } = workspace;
  const demands = new Map(program.demands);
  const depth = Math.max(1, ...job.pipelineOf.map((index) => demands.get(job.pipelines[index].entry)!.depth));
  const schedule = new Schedule(plan, demands, context.adapter);
  const key = `${context.pipelines.module(program.code).id} ${JSON.stringify(plan.steps)} ${workspace.key}`;
  let pace = context.paces.get(key) ?? { fuel: schedule.firstFuel(), scale: 1 };
  let submissions = 0;
  let spent = 0;

  for (; ; schedule.restart()) {
    let [wallMs, gpuMs, quickest, attemptMs] = [0, 0, Infinity, 0];
    for (let first = true; ; first = false) {
      const commands = schedule.next(pace);
      const step = commands.findLast((command) => command.kind === "slice")?.dispatch.span ?? fileStart;
      const started = performance.now();
      const submission = new Submission(workspace, program, pipelines, scopes);
      const { tripped, gpuMs: measured } = await submission.submit(
        { commands, fuel: pace.fuel, first, last: schedule.done },
        step,
      );
      const ms = performance.now() - started;
      wallMs += ms;
      gpuMs += measured ?? NaN;
      // The first submission also pays for uploads, and on a software adapter for making machine code.
      const counted = submissions++ === 0 ? Math.min(ms, targetMs) : ms;
      attemptMs += counted;
      spent += counted;

      if (tripped === undefined && schedule.done) {
        context.paces.set(key, { fuel: pace.fuel, scale: attemptMs < 4 * targetMs ? maxScale : pace.scale });
        return {
          submissions,
          ...(gpuMs >= 0 ? { runMs: gpuMs, clock: "timestamps" } : { runMs: wallMs, clock: "wall" }),
        };
      }
      checkpoint(schedule.progress);
      if (tripped !== undefined) {
        const loop = program.loops[tripped];
        if (counted > 0.7 * timeout || spent > timeout) refuse(loopDidNotFinish(loop, step, timeout));
        if (pace.fuel === maxFuel) refuse(loopOutlastedMeter(loop));
        // Once the rate is known, one last attempt gets nearly all of the time; a little less keeps clear of watchdogs.
        const growth = (0.9 * timeout) / counted;
        const factor = (growth < 16 ? growth : counted < targetMs / 4 ? 8 : 4) ** (1 / depth);
        pace = { fuel: Math.min(maxFuel, Math.ceil(pace.fuel * Math.max(1.25, factor))), scale: 1 };
        break;
      }
      if (attemptMs > timeout) refuse(stepDidNotFinish(step, timeout));
      // A slice that is bound by latency takes no longer when it is larger.
      quickest = Math.min(quickest, ms);
      const growth = Math.min(8, Math.max(targetMs, 2 * quickest) / ms);
      pace = { ...pace, scale: Math.max(1, Math.min(maxScale, pace.scale * growth)) };
    }
  }
}
