import { count, listed, plural } from "./wording.ts";

/** The pass in which the checks stopped. All before it were checked whole, and none after it. */
export interface Gap {
  entry: string;
  /** Among the dispatches, from 0. */
  step: number;
  steps: number;
  pass: number;
  passes: number;
  workgroups: number;
  /** How many of its first and of its last workgroups were checked. */
  head: number;
  tail: number;
}

interface Covered {
  total: number;
  invocations: number;
  gap?: Gap;
  /** How often the race detector had to forget earlier accesses within a dispatch. */
  restarts: number;
  reversed?: boolean;
  subgroupSizes?: { tried: number[]; left: number[] };
}

/** What "no findings" is worth: the part of a job that the checks saw. */
export function coverageStatement({ total, invocations, gap, restarts, reversed, subgroupSizes }: Covered): string {
  const sizes = (list: number[]): string => listed(list.toSorted((a, b) => a - b).map(String));
  const whole = total === 1 ? "the one workgroup" : `all ${count(total)} workgroups`;
  return [
    gap ? partly(gap) : `Checked ${whole} (${plural(invocations, "invocation")}).`,
    restarts > 0 && "Races between accesses that are very far apart in the run may have been missed.",
    reversed !== undefined && (reversed ? "Also ran in reverse order." : "There was no time to try another order."),
    subgroupSizes &&
      `Ran with subgroups of ${sizes(subgroupSizes.tried)}${subgroupSizes.left.length > 0 ? `, but had no time for ${sizes(subgroupSizes.left)}` : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function partly({ entry, step, steps, pass, passes, workgroups, head, tail }: Gap): string {
  const where = [
    steps > 1 && `step ${step + 1} of ${steps}`,
    passes > 1 && `pass ${count(pass + 1)} of ${count(passes)}`,
  ].filter(Boolean);
  const name = `\`${entry}\`${where.length > 0 ? ` (${where.join(", ")})` : ""}`;
  const earlier = step > 0 || pass > 0;
  if (head === 0)
    return earlier
      ? `Checked everything before ${name}, but not all from there on.`
      : `The checks did not get through ${name}.`;
  const part = `the first ${count(head)}${tail > 0 ? ` and the last ${count(tail)}` : ""} of the ${count(workgroups)} workgroups`;
  return `Checked ${earlier ? "everything up to " : ""}${earlier ? `${name}, and there ${part}` : `${part} of ${name}`}. There was no time to check the rest.`;
}
