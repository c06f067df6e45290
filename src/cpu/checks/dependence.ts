// Finds results that depend on what WebGPU leaves open, by running the plan again another way.
import * as findings from "../../diagnostics/findings.ts";
import type { Kernel } from "../compiler/entry.ts";
import type { AccessSite } from "../compiler/sites.ts";
import type { Finding } from "../job.ts";
import { type Context, defaultSubgroupSize, OutOfTime, Runner } from "../runner.ts";
import { Workspace } from "../workspace.ts";
import { type Difference, differencesBetween } from "./differences.ts";
import { type Evidence, globalId, grouped, invocationName, quote, resourceOf } from "./evidence.ts";
import { type Clash, clashesOf, isAtomic } from "./races.ts";

export interface Dependence {
  findings: Finding[];
  /** Absent if no atomic operation could show the order. */
  reversed?: boolean;
  /** Absent if no kernel uses subgroups. */
  subgroupSizes?: { tried: number[]; left: number[] };
}

/** The smallest and largest first, in case the time runs out. */
const subgroupSizes = [4, 128, 64, 16, 8, 32];

type Trial = { differences: Difference[]; stuck?: OutOfTime } | undefined;

/** `firstMs` is how long the first run took. */
export async function testDependence(
  context: Context,
  evidence: Evidence,
  firstMs: number,
  budget: number,
): Promise<Dependence> {
  const { plan, inputs } = evidence.workspace;
  let left = budget;
  /** Undefined if there was no time for it. */
  const tryAgain = async (build: "plain" | "reversed", subgroupSize?: number): Promise<Trial> => {
    if (left < firstMs / 4) return undefined;
    // Far longer than the first run, with room for a cold start, can only be a loop that waits for another invocation.
    const patience = 250 + 20 * firstMs;
    const runner = new Runner(
      context,
      new Workspace(plan, inputs, context.spares),
      Math.min(left, patience),
      subgroupSize,
    );
    try {
      await runner.runAll(build);
      return { differences: differencesBetween(evidence.workspace, runner.workspace) };
    } catch (thrown) {
      if (!(thrown instanceof OutOfTime)) throw thrown;
      return thrown.stuck && patience <= left ? { differences: [], stuck: thrown } : undefined;
    } finally {
      left -= runner.elapsed;
      runner.workspace.release();
    }
  };

  const dependence: Dependence = { findings: [] };
  const contended = clashesOf(evidence).filter((clash) => isAtomic(clash) && clash.parties[0].site.writes);
  const lost = lostUpdates(evidence, contended);
  dependence.findings.push(...lost);
  if (clashesOf(evidence).some(isAtomic) && lost.length === 0) {
    const trial = await tryAgain("reversed");
    dependence.reversed = trial !== undefined;
    if (trial?.stuck) dependence.findings.push({ diagnostic: findings.waitsForOthers(trial.stuck.diagnostic.span) });
    else if (trial?.differences.length)
      dependence.findings.push(
        orderFinding(
          evidence,
          contended.length > 0 ? contended : clashesOf(evidence).filter(isAtomic),
          trial.differences,
        ),
      );
  }

  const users = [...evidence.logs.keys()].filter((kernel) => kernel.subgroupUses.length > 0 && !kernel.subgroupSize);
  if (users.length === 0) return dependence;
  const own = context.job.subgroupSize ?? defaultSubgroupSize;
  const sizes = (dependence.subgroupSizes = { tried: [own], left: [] as number[] });
  const changed: { size: number; difference?: Difference }[] = [];
  for (const size of subgroupSizes.filter((other) => other !== own)) {
    const trial = await tryAgain("plain", size);
    (trial ? sizes.tried : sizes.left).push(size);
    // Where a counter hands out slots, their order is already reported.
    const difference = trial?.differences.find(({ rearranged }) => !rearranged || contended.length === 0);
    if (difference || trial?.stuck) changed.push({ size, difference });
  }
  if (changed.length > 0) dependence.findings.push(subgroupFinding(evidence, users, own, changed));
  return dependence;
}

/** A store of what was computed from a load of the same atomic. No order of whole invocations would show the loss. */
function lostUpdates({ module, logs }: Evidence, contended: Clash[]): Finding[] {
  const sourceOf = ({ atomic }: AccessSite, load: AccessSite): boolean =>
    [...logs.keys()].some(({ sites }) => sites.accesses.all[atomic!.operandFrom ?? -1] === load);
  const lost = contended.filter(({ parties: [{ site: store }, { site: load }] }) => {
    if (store.atomic!.name !== "atomicStore" || load.atomic!.name !== "atomicLoad") return false;
    return sourceOf(store, load) && module.textOf(store.atomic!.pointer) === module.textOf(load.atomic!.pointer);
  });
  return grouped(lost, ({ parties }) => String(parties[0].site.span.start)).map(([{ pass, parties }]) => ({
    diagnostic: findings.lostUpdate(
      parties[0].site.span,
      parties[1].site.span,
      parties.map(({ invocation }) => invocationName(pass, invocation)),
    ),
    step: pass.step,
    resource: resourceOf(pass, parties[0].site.variable),
    invocation: globalId(pass, parties[0].invocation),
  }));
}

function orderFinding({ module }: Evidence, contended: Clash[], differences: Difference[]): Finding {
  const isCounter = ({ atomic }: AccessSite): boolean => atomic!.name === "atomicAdd" || atomic!.name === "atomicSub";
  const others = contended.filter(({ parties }) => !parties.every(({ site }) => isCounter(site)));
  const { pass, parties } = others[0] ?? contended[0];
  // The operation to blame is the one that looks at the value, or else the one that overwrites it.
  const rank = ({ atomic }: AccessSite): number => (atomic!.observed ? 0 : atomic!.name === "atomicStore" ? 1 : 2);
  const [blamed, other] = parties.toSorted((a, b) => rank(a.site) - rank(b.site));
  const indexes = contended.some((clash) => clash.parties.some(({ site }) => site.atomic!.indexes));
  const slots = others.length === 0 && (indexes || differences.every(({ rearranged }) => rearranged));
  const kind = slots ? "slots" : differences.every(({ floatBits }) => floatBits) ? "rounding" : "value";
  const difference = differences.find(({ rearranged }) => !rearranged) ?? differences[0];
  const diagnostic = findings.orderDependent({
    kind,
    span: blamed.site.span,
    code: quote(module, blamed.site.span),
    other: other.site.span,
    ...difference,
  });
  return {
    diagnostic,
    step: pass.step,
    resource: difference.resource,
    element: difference.element,
    invocation: globalId(pass, blamed.invocation),
  };
}

function subgroupFinding(
  { workspace }: Evidence,
  users: Kernel[],
  own: number,
  changed: { size: number; difference?: Difference }[],
): Finding {
  const example = changed.find(({ difference }) => difference) ?? changed[0];
  const { resource, element } = example.difference ?? {};
  const writers = workspace.plan.steps.flatMap((step) =>
    step.kind === "dispatch" && step.bindings.some((bound) => bound.resource === resource) ? step.entry : [],
  );
  const { entry, subgroupUses } = users.find((user) => writers.includes(user.entry.name)) ?? users[0];
  const [span, ...others] = subgroupUses;
  const readsSize = entry.builtinInputs().some(({ builtin }) => builtin === "subgroup_size");
  const sizes = changed.map(({ size }) => size).sort((a, b) => a - b);
  return {
    diagnostic: findings.subgroupDependent({ span, others, readsSize, own, sizes, ...example }),
    resource,
    element,
  };
}
