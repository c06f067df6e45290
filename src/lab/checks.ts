// The CPU engine's checks, as the lab reports them.
import type { CpuJob, CpuOutcome, CpuService } from "../cpu/job.ts";
import { compare } from "../data/compare.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { enginesDisagree, restingOnGuesses } from "../diagnostics/results.ts";
import type { PlannedCase } from "../plan/planner.ts";
import { toleranceOf } from "./expect.ts";
import type { Link } from "./hosts/host.ts";
import type { JobOptions, Jobs } from "./jobs.ts";
import { Data, type Result } from "./result.ts";

/** Milliseconds of checking for a run that may take so long. */
export function checkBudget(timeout: number): number {
  return timeout / 2;
}

/** An outcome's diagnostics. A finding that other inputs might not lead to is only information. */
export function findingsOf(outcome: Exclude<CpuOutcome, { status: "cancelled" }>, planned: PlannedCase): Diagnostic[] {
  const findings = outcome.checks?.findings ?? [];
  const others = outcome.diagnostics.filter(
    (diagnostic) => !findings.some((finding) => finding.diagnostic.code === diagnostic.code),
  );
  return [
    ...others,
    ...findings.map((finding) =>
      planned.restsOnGuesses(finding) ? restingOnGuesses(finding.diagnostic) : finding.diagnostic,
    ),
  ];
}

/** Runs a GPU's job again on the CPU, with the checks, and compares the two results. */
export async function checkAfterGpu(
  result: Result,
  jobs: Jobs,
  link: Link<CpuService>,
  options: JobOptions & { timeout: number },
): Promise<Diagnostic[]> {
  const { planned, shader, adapter } = result;
  const parts = {
    text: shader.source.text,
    timeout: options.timeout,
    checks: { budget: checkBudget(options.timeout), rest: "skip" },
    subgroupSize: adapter?.subgroupSize,
  } as const;
  const { id, outcome } = await jobs.run<CpuJob, CpuOutcome>(link, planned!, parts, options);
  if (outcome.status === "cancelled") return [];
  const { checks } = outcome;
  result.checks = checks;
  // What stops the CPU engine did not stop the GPU, so it only means that less was checked.
  const diagnostics = findingsOf(outcome, planned!).map((diagnostic) =>
    checks?.findings.some((finding) => finding.diagnostic.code === diagnostic.code)
      ? diagnostic
      : { ...diagnostic, severity: "info" as const },
  );
  if (outcome.status !== "finished") return diagnostics;

  const reference = new Data(id, planned!, link.service);
  try {
    const comparable =
      checks?.coverage.outputsComplete &&
      !checks.indeterminate &&
      !checks.findings.some(({ diagnostic }) => diagnostic.code === "nan");
    for (const output of comparable ? planned!.outputs : []) {
      const resource = reference.resource(output);
      if (!result.data) break;
      const [bytes, list] = await Promise.all([result.data.bytes(output, "after"), reference.scalars(output, "after")]);
      // GPUs may fuse, reorder and approximate, so floats get far more room than an expectation gives them.
      const comparison = compare(resource.type, bytes, { kind: "list", list }, (scalar) =>
        scalar === "f32" ? Math.max(1e-3, toleranceOf(resource, scalar)) : 5 * toleranceOf(resource, scalar),
      );
      if (comparison.wrong === 0) continue;
      const diagnostic = enginesDisagree(resource.span, resource.name, resource.type, comparison, adapter!.name);
      diagnostics.push(planned!.restsOnGuesses({ diagnostic }) ? restingOnGuesses(diagnostic) : diagnostic);
    }
  } finally {
    reference.release();
  }
  return diagnostics;
}
