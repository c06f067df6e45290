// Results that are not what they should be.
import type { Comparison, Difference } from "../data/compare.ts";
import { formatScalar } from "../data/format.ts";
import { leafAt } from "../data/scalars.ts";
import type { Span } from "../source/span.ts";
import type { DataType } from "../wgsl/data-type.ts";
import { type Diagnostic, error, type Note, warning } from "./diagnostic.ts";
import { count, plural } from "./wording.ts";

function describe(
  name: string,
  type: DataType,
  { wrong, length, first, worst }: Comparison,
  how: string,
  instead: string,
): string {
  const one = ({ index, expected, actual }: Difference): string => {
    const { path, scalar } = leafAt(type, index);
    return `\`${name}${path}\` is ${formatScalar(actual, scalar)}, ${instead} ${formatScalar(expected, scalar)}`;
  };
  const largest =
    worst && Number.isFinite(worst.error)
      ? ` The largest error is ${Number(worst.error.toPrecision(3))}, at \`${name}${leafAt(type, worst.index).path}\`.`
      : "";
  if (length === 1 && first.length === 1) return `${one(first[0])}.${largest.replace(/ largest|, at .*(?=\.$)/g, "")}`;
  return `${count(wrong)} of ${plural(length, "element")} of \`${name}\` ${wrong === 1 ? "is" : "are"} ${how}: ${first.map(one).join("; ")}${wrong > first.length ? "; …" : "."}${largest}`;
}

export function expectationFailed(
  span: Span,
  name: string,
  type: DataType,
  comparison: Comparison,
  step: Note | undefined,
): Diagnostic {
  return error("expect", span, describe(name, type, comparison, "wrong", "expected"), { related: step && [step] });
}

export function enginesDisagree(
  span: Span,
  name: string,
  type: DataType,
  comparison: Comparison,
  adapter: string,
): Diagnostic {
  return warning(
    "mismatch",
    span,
    `On ${adapter}, ${describe(name, type, comparison, "not as on the CPU", "not")} Look for an operation that loses precision, or one whose result WGSL leaves open.`,
  );
}

export function restingOnGuesses(finding: Diagnostic): Diagnostic {
  return {
    ...finding,
    severity: "info",
    message: `${finding.message} This rests on guessed inputs: pin or set them to be sure.`,
  };
}
