// What the panel is told about a shader and its latest run.
import { posix } from "node:path";
import type * as vscode from "vscode";
import type { Shader } from "../lab/shader.ts";
import { dispatchesOf, product, type Resource } from "../plan/plan.ts";
import type { PlannedCase } from "../plan/planner.ts";
import { formatOf } from "../plan/texture-storage.ts";
import type { Span } from "../source/span.ts";
import { describeAccess } from "../wgsl/access.ts";
import { isInput } from "../wgsl/variables.ts";
import type { BindingView, Place, ResourceView, RunView, ShaderView } from "./protocol.ts";
import { runnableCases, type Running } from "./runner.ts";

function placeIn({ source }: Shader, { start, end }: Span): Place {
  return { start, end, line: source.locate({ start, end }).start.line };
}

export function shaderView(uri: vscode.Uri, shader: Shader, outdated: boolean): ShaderView {
  const { module } = shader;
  const bindings = new Map(
    [...module.variables.values()].filter(isInput).map((variable) => {
      const { name, span, slot, space, typeName, mode, layout, type } = variable;
      const declared = space === "storage" || (type.kind === "texture" && type.format) ? mode : undefined;
      const view: BindingView = {
        name,
        place: placeIn(shader, span),
        slot,
        space,
        typeName,
        mode: declared,
        layout,
        uses: [],
      };
      return [variable, view];
    }),
  );
  const entryPoints = module.kernels.map((kernel) => {
    for (const use of kernel.uses)
      bindings.get(use.variable)?.uses.push({ entry: kernel.name, access: describeAccess(use), writes: use.writes });
    const overrides = shader.overridesFor(kernel);
    const memory = kernel.workgroupMemory(overrides).reduce((sum, { size = NaN }) => sum + size, 0);
    const workgroupSize = kernel.workgroupSize(overrides).map((size) => size ?? null);
    return {
      name: kernel.name,
      place: placeIn(shader, kernel.span),
      workgroupSize,
      workgroupMemory: Number.isNaN(memory) ? null : memory,
    };
  });
  const order = ({ slot }: BindingView): number =>
    slot ? slot.group * 2 ** 32 + slot.binding : Number.MAX_SAFE_INTEGER;
  return {
    uri: uri.toString(),
    name: posix.basename(uri.path),
    outdated,
    entryPoints,
    cases: runnableCases(shader).map(({ name }) => name),
    bindings: [...bindings.values()].sort((a, b) => order(a) - order(b)),
  };
}

export function runView({ result, phase, progress, until }: Running, current: Shader): RunView {
  const { shader, selected, planned, verdicts, adapter } = result;
  const place = (span: Span): Place => ({ ...placeIn(shader, span), ofRun: true });
  const failed = verdicts.filter(({ comparison }) => comparison.wrong > 0).map(({ expectation }) => expectation);
  const errors = result.diagnostics
    .filter(({ severity }) => severity === "error")
    .flatMap(({ span, related }) => [span, ...related.map((note) => note.span)]);
  return {
    name: selected.name,
    status: phase === "running" ? phase : result.status,
    progress,
    stale: shader.source.text !== current.source.text,
    engine: result.engine,
    adapter: adapter && { name: adapter.name, software: adapter.software },
    statistics: result.statistics,
    checked: phase === "checking" ? "running" : result.checks?.coverage.statement,
    diagnostics: result.diagnostics.map(({ severity, code, message, span }) => ({
      severity,
      code,
      message,
      place: place(span),
    })),
    entries: [...new Set(selected.directives.flatMap((line) => (line.kind === "run" ? line.entry.text : [])))],
    steps: (planned?.steps ?? []).map(({ label, passes, span }) => ({
      label,
      passes,
      place: place(span),
      failed: errors.some(({ start }) => start === span.start),
    })),
    until,
    expectations: { passed: verdicts.length - failed.length, total: verdicts.length },
    guesses: (planned?.guesses ?? []).map(({ text, reasons }) => ({
      text,
      reasons: reasons.map(({ message, span }) => ({ message, place: place(span) })),
    })),
    job: result.data?.job,
    resources: planned ? resourceViews(planned) : [],
  };
}

function resourceViews({ plan, outputs }: PlannedCase): ResourceView[] {
  const variables = plan.resources.map(({ name }) => new Set([name]));
  for (const { bindings } of dispatchesOf(plan))
    for (const { resource, variable } of bindings) variables[resource].add(variable);
  return plan.resources.map((resource, id) => ({
    id,
    variables: [...variables[id]],
    written: outputs.includes(id),
    ...describe(resource),
  }));
}

function describe(resource: Resource): Pick<ResourceView, "type" | "shape" | "format" | "size"> {
  if (resource.kind === "sampler")
    return { size: 0, format: [resource.filter, resource.address, resource.compare].filter(Boolean).join(", ") };
  const { type, shape } = resource;
  return resource.kind === "buffer"
    ? { type, shape, size: type.size }
    : { type, shape, format: resource.format, size: product(resource.extent) * formatOf(resource).size };
}
