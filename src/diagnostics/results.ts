// Results that are not what they should be.
import type { Comparison, Difference } from "../data/compare.ts";
import { formatScalar } from "../data/format.ts";
import { leafAt } from "../data/scalars.ts";
import type { Span } from "../source/span.ts";
import type { DataType } from "../wgsl/data-type.ts";
import { type Diagnostic, error, type Note } from "./diagnostic.ts";
import { count, plural } from "./wording.ts";

function describe(name: string, type: DataType, { wrong, length, first, worst }: Comparison): string {
  const one = ({ index, expected, actual }: Difference): string => {
    const { path, scalar } = leafAt(type, index);
    return `\`${name}${path}\` is ${formatScalar(actual, scalar)}, expected ${formatScalar(expected, scalar)}`;
  };
  const error = worst && Number.isFinite(worst.error) ? Number(worst.error.toPrecision(3)) : undefined;
  if (length === 1 && first.length === 1) return `${one(first[0])}.${error ? ` The error is ${error}.` : ""}`;
  const listed = `${first.map(one).join("; ")}${wrong > first.length ? "; …" : "."}`;
  const largest = error
    ? `The largest error is ${error}, at \`${name}${leafAt(type, worst!.index).path}\`.`
    : `The largest error is no number: ${one(worst!)}.`;
  return `${count(wrong)} of ${plural(length, "element")} of \`${name}\` ${wrong === 1 ? "is" : "are"} wrong: ${listed} ${largest}`;
}

export function expectationFailed(
  span: Span,
  name: string,
  type: DataType,
  comparison: Comparison,
  step: Note | undefined,
): Diagnostic {
  return error("expect", span, describe(name, type, comparison), { related: step && [step] });
}

export function restingOnGuesses(finding: Diagnostic): Diagnostic {
  return {
    ...finding,
    severity: "info",
    message: `${finding.message} This rests on guessed inputs: pin or set them to be sure.`,
  };
}
