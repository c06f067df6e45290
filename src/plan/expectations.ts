import type { Moment } from "../data/query.ts";
import type { Generator } from "../data/recipe.ts";
import type { Span } from "../source/span.ts";
import type { DataType } from "../wgsl/data-type.ts";
import type { Variable } from "../wgsl/variables.ts";
import type { DataResource, ResourceId } from "./plan.ts";
import type { Resources } from "./resources.ts";
import type { Setting } from "./settings.ts";

/** What one part of a resource should hold at one moment. */
export interface Expectation {
  /** The `expect` line. */
  span: Span;
  /** The part, as the user wrote it. */
  name: string;
  resource: ResourceId;
  offset: number;
  type: DataType;
  moment: Moment;
  /** How many of the case's steps come before it. */
  after: number;
  /** Absent for the default of each scalar type. */
  tolerance?: number;
  /** The resources whose state at `moment` the expected values are computed from. */
  needs: ResourceId[];
  expected(now: (resource: ResourceId) => Uint8Array): Generator;
}

export function expectationOf(
  variable: Variable,
  setting: Setting,
  resources: Resources,
  origin: Setting | undefined,
): Omit<Expectation, "span" | "moment" | "after"> {
  const { part, values, shape } = setting;
  const resource = resources.dataOf(variable);
  const type = resources.sizedType(setting, resource, origin);
  const reads = values.kind === "deferred" ? values.reads : [];
  const ids = new Map(reads.map((read) => [read.variable, resources.idOf(read.variable)]));
  return {
    name: part.name,
    resource: resources.idOf(variable),
    offset: part.offset,
    type,
    needs: reads.filter(({ now }) => now).map((read) => ids.get(read.variable)!),
    expected(now) {
      if (values.kind !== "deferred") return values;
      const columns = shape?.at(-1) ?? resource.shape?.at(-1) ?? 2 ** 31;
      const list = values.compute(type, columns, (read, present) => {
        const source = resources.all[ids.get(read)!] as DataResource;
        return { resource: source, bytes: present ? now(ids.get(read)!) : resources.contents(source) };
      });
      return { kind: "list", list };
    },
  };
}
