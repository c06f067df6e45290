import MagicString from "magic-string";
import { countBindings } from "../plan/binding-layout.ts";
import type { Limits } from "../plan/limits.ts";
import { marker } from "../source/directive-lines.ts";
import type { Source } from "../source/source.ts";
import type { Span } from "../source/span.ts";
import type { EntryPoint } from "../wgsl/entry-point.ts";
import type { Module } from "../wgsl/module.ts";
import { gridDeclarations, placeInGrid } from "./grid.ts";
import { meterDeclarations, meterLoops } from "./loops.ts";
import type { Demand, Program } from "./program.ts";
import { estimateWork } from "./work.ts";

/**
 * Rewrites a valid module for a GPU run. Use `uniform` where Tint rejects the usual rewrite,
 * because a barrier depends on a value that a metered loop in another function computes.
 */
export function instrument(source: Source, module: Module, limits: Limits, uniform: boolean): Program {
  const code = new MagicString(module.text);
  let lab = "lab_";
  while (module.text.includes(lab)) lab = `l${lab}`;

  // Without the directives, editing one does not change the code, and the pipelines stay cached.
  const others = module.entryPoints.filter(({ stage }) => stage !== "compute").map(({ node }) => node);
  for (const { start, end } of source.directives) code.remove(start - marker.length, end);
  // A vertex stage could not use the report, even through a function that it shares with a kernel.
  for (const { start, end } of others) code.remove(start, end);

  const works = estimateWork(module, uniform);
  const demandOf = (kernel: EntryPoint): Demand => {
    const { cost, counters, shares, depth } = works.get(kernel.node)!;
    return { cost, counters: counters + Number(shares), depth };
  };
  for (const kernel of module.kernels) {
    if (works.get(kernel.node)!.shares)
      code.appendLeft(module.openingBrace(kernel.node.body) + 1, ` ${lab}fuel = ${lab}control.fuel;`);
    placeInGrid(code, module, kernel, lab);
  }
  const loops: Span[] = [];
  for (const [node, work] of works) meterLoops(code, module, node, work, lab, loops);

  const { kernels, ...bindings } = chooseBindings(module, limits, (kernel) => demandOf(kernel).counters > 0);
  return {
    code: code.toString().trimEnd() + gridDeclarations(bindings.control, lab) + meterDeclarations(bindings.report, lab),
    ...bindings,
    loops,
    demands: kernels.map((kernel) => [kernel.name, demandOf(kernel)]),
  };
}

type Choice = Pick<Program, "control" | "report"> & { kernels: EntryPoint[] };

/** Picks the kinds of the two extra bindings that the most kernels have room for. */
function chooseBindings(module: Module, limits: Limits, reports: (kernel: EntryPoint) => boolean): Choice {
  const taken = new Set([...module.variables.values()].map(({ slot }) => slot?.group === 0 && slot.binding));
  const free: number[] = [];
  for (let binding = 0; free.length < 2; binding++) if (!taken.has(binding)) free.push(binding);

  let best: Choice | undefined;
  for (const control of ["uniform", "read-only-storage"] as const) {
    for (const report of ["storage", "texture"] as const) {
      const kernels = module.kernels.filter((kernel) => {
        const counts = countBindings(kernel.bindings.map(({ variable }) => variable));
        const add = (limit: keyof Limits): boolean => {
          counts.set(limit, (counts.get(limit) ?? 0) + 1);
          return counts.get(limit)! <= limits[limit];
        };
        if (!add(control === "uniform" ? "maxUniformBuffersPerShaderStage" : "maxStorageBuffersPerShaderStage"))
          return false;
        return (
          !reports(kernel) ||
          add(report === "storage" ? "maxStorageBuffersPerShaderStage" : "maxStorageTexturesPerShaderStage")
        );
      });
      if (best && best.kernels.length >= kernels.length) continue;
      best = { control: { binding: free[0], type: control }, report: { binding: free[1], type: report }, kernels };
    }
  }
  return best!;
}
