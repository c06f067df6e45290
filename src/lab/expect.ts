import { compare, type Comparison, defaultTolerances } from "../data/compare.ts";
import type { Generator } from "../data/recipe.ts";
import { collect, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { expectationFailed } from "../diagnostics/results.ts";
import type { Expectation } from "../plan/expectations.ts";
import type { DataResource } from "../plan/plan.ts";
import { leafAt } from "../data/scalars.ts";
import { type Scalar, scalarCount, scalarType } from "../wgsl/data-type.ts";
import type { Data } from "./result.ts";

export interface Verdict {
  expectation: Expectation;
  expected: Generator;
  comparison: Comparison;
}

/** Holds a finished job against its `expect` lines, and adds an error for each that fails. */
export async function judge(data: Data, diagnostics: Diagnostic[]): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const expectation of data.planned.expectations) {
    const { resource, offset, type, moment, needs, span, name, after, tolerance } = expectation;
    const present = new Map(await Promise.all(needs.map(async (id) => [id, await data.bytes(id, moment)] as const)));
    const expected = collect(diagnostics, () => expectation.expected((id) => present.get(id)!));
    if (!expected) continue;
    const last = leafAt(type, scalarCount(type) - 1);
    const bytes = await data.bytes(resource, moment, offset, last.offset + scalarType(last.scalar).size);
    const comparison = compare(
      type,
      bytes,
      expected,
      (scalar) => tolerance ?? toleranceOf(data.resource(resource), scalar),
    );
    verdicts.push({ expectation, expected, comparison });
    const step = data.planned.steps[after - 1] as (typeof data.planned.steps)[number] | undefined;
    const note = step && { span: step.span, message: `Checked after step ${after}, ${step.label}.` };
    if (comparison.wrong > 0) diagnostics.push(expectationFailed(span, name, type, comparison, note));
  }
  return verdicts;
}

/** A texel is as precise as its format, whatever it is loaded as. */
export function toleranceOf(resource: DataResource, scalar: Scalar): number {
  const format = resource.kind === "texture" && scalar === "f32" ? resource.format : "";
  const steps: [RegExp, number][] = [[/rgb10a2/, 1e-3], [/rg11b10/, 1 / 32], [/8snorm|srgb|16float/, 1e-2], [/8unorm/, 1 / 250], [/16.norm/, 4e-5]]; // prettier-ignore
  return steps.find(([pattern]) => pattern.test(format))?.[1] ?? defaultTolerances[scalar];
}
