import type { Bound, Dispatch, Pair } from "../plan/plan.ts";
import { bindGroupOf, boundSize, entryOf } from "./bind-groups.ts";
import type { Instruments } from "./instruments.ts";
import type { Pipeline } from "./pipelines.ts";
import type { Slice } from "./schedule.ts";
import type { Prepared } from "./submission.ts";

interface Group {
  handle: GPUBindGroup;
  /** For each dynamic offset, in the order of the binding numbers: how far it moves with a pass, or `control`. */
  strides: (number | "control")[];
  /** Whether an offset follows the pass. */
  varies: boolean;
}

interface Step {
  dispatch: Dispatch;
  pipeline: Pipeline;
  immediate?: Bound;
  /** As its resources lie now, and as they would after its own swap. */
  groups?: Group[];
  swappedGroups?: Group[];
}

/** Encodes the slices of one compute pass. Calls into WebGPU are most of a small dispatch's cost, so it makes few. */
export class Dispatcher {
  private step?: Step;
  private pipeline?: Pipeline;
  private readonly bound: Group[] = [];
  private control?: number;

  constructor(
    readonly pass: GPUComputePassEncoder,
    private readonly prepared: Prepared,
    private readonly instruments: Instruments,
  ) {}

  dispatch(slice: Slice): void {
    const { pass, bound } = this;
    const { dispatch, index, size } = slice;
    if (this.step?.dispatch !== dispatch) {
      const immediate = dispatch.bindings.find(({ entry }) => !entry);
      this.step = { dispatch, pipeline: this.prepared.pipelines[index], immediate };
    }
    const { step } = this;
    if (this.pipeline !== step.pipeline) pass.setPipeline((this.pipeline = step.pipeline).handle);

    const control = this.instruments.offsets.get(slice)!;
    (step.groups ??= this.groupsOf(step)).forEach((group, number) => {
      if (bound[number] === group && !group.varies && (number > 0 || control === this.control)) return;
      const offsets = group.strides.map((stride) => (stride === "control" ? control : slice.pass * stride));
      pass.setBindGroup(number, (bound[number] = group).handle, offsets);
    });
    this.control = control;
    if (step.immediate) this.setImmediates(step.immediate, slice);
    pass.dispatchWorkgroups(size[0], size[1], size[2]);
  }

  /** Says that the workspace has exchanged two resources. */
  swapped(pair: Pair): void {
    const { step } = this;
    if (step?.dispatch.swap === pair) [step.groups, step.swappedGroups] = [step.swappedGroups, step.groups];
    else this.step = undefined;
  }

  private groupsOf({ dispatch, pipeline }: Step): Group[] {
    const { workspace, scopes } = this.prepared;
    const { control, report } = this.instruments;
    return pipeline.groups.map((layout, number) => {
      const own = dispatch.bindings.filter(({ entry }) => entry?.group === number);
      const entries = own.map((bound) => entryOf(workspace, bound));
      const dynamic: { binding: number; stride: number | "control" }[] = own.flatMap(({ entry, perPass }) =>
        perPass ? { binding: entry!.binding, stride: perPass.stride } : [],
      );
      const varies = dynamic.length > 0;
      if (number === 0) {
        entries.push(control, ...(pipeline.reports ? [report] : []));
        dynamic.push({ binding: control.binding, stride: "control" });
      }
      return {
        handle: bindGroupOf(workspace.context, layout, entries, (create) => scopes.watch(dispatch.span, create)),
        strides: dynamic.sort((a, b) => a.binding - b.binding).map(({ stride }) => stride),
        varies,
      };
    });
  }

  private setImmediates(immediate: Bound, { pass }: Slice): void {
    const { plan, held } = this.prepared.workspace;
    const start = pass * (immediate.perPass?.stride ?? 0);
    this.pass.setImmediates(0, held[immediate.resource].bytes!.slice(start, start + boundSize(plan, immediate)));
  }
}
