import { controlSize, controlWords, type Program, readReport, reportWords } from "../instrument/program.ts";
import type { Bound, Dispatch } from "../plan/plan.ts";
import type { Span } from "../source/span.ts";
import { roundUp } from "../wgsl/data-type.ts";
import type { ErrorScopes } from "./device.ts";
import type { Pipeline } from "./pipelines.ts";
import { Lease, type Pooled } from "./pool.ts";
import { submitAndRead } from "./readback.ts";
import type { Command, Slice } from "./schedule.ts";
import type { Workspace } from "./workspace.ts";

/** The largest alignment that a device may ask of a dynamic offset. */
const controlStride = 256;
const reportSize = 4 * reportWords;

export interface Batch {
  commands: Command[];
  fuel: number;
  /** Whether it starts the job, and so must restore the inputs; whether it ends it. */
  first: boolean;
  last: boolean;
}

export interface Submitted {
  /** The loop that ran out of fuel. If there is one, the resources hold nonsense. */
  tripped?: number;
  /** From timestamps, where they are fine enough to tell. */
  gpuMs?: number;
}

/** Encodes one batch of a job's commands, submits it and waits for it. */
export class Submission {
  private readonly scratch: Lease;
  private control!: Pooled<GPUBuffer>;
  /** The report's words, then two timestamps. */
  private status!: Pooled<GPUBuffer>;
  private reportTexture?: Pooled<GPUTexture>;

  constructor(
    private readonly workspace: Workspace,
    private readonly program: Program,
    /** By the number of the dispatch. */
    private readonly pipelines: readonly Pipeline[],
    private readonly scopes: ErrorScopes,
  ) {
    this.scratch = new Lease(workspace.context.pool);
  }

  async submit(batch: Batch, span: Span): Promise<Submitted> {
    const { device, pool } = this.workspace.context;
    try {
      const { heads, reading, submitted } = this.scopes.watch(span, () => {
        const encoder = device.createCommandEncoder();
        const submitted = batch.first ? this.workspace.reset(encoder) : undefined;
        this.encode(encoder, batch);
        const heads = batch.last ? this.workspace.heads() : [];
        const status = { buffer: this.status.handle, offset: 0, size: reportSize + 16 };
        return { heads, submitted, reading: submitAndRead(device, pool, encoder, [status, ...heads]) };
      });
      // An error that the scopes caught says more than a failure to read.
      reading.catch(() => null);
      await this.scopes.check();
      const [status, ...bytes] = await reading;
      submitted?.();
      heads.forEach((head, index) => head.keep(bytes[index]));
      const [begin, end] = new BigUint64Array(status.buffer, reportSize);
      return {
        tripped: readReport(new Uint32Array(status.buffer, 0, reportWords)),
        gpuMs: end > begin ? Number(end - begin) / 1e6 : undefined,
      };
    } finally {
      this.scratch.end();
    }
  }

  private encode(encoder: GPUCommandEncoder, { commands, fuel }: Batch): void {
    const { workspace } = this;
    const { timestamps } = workspace.context;
    const controlOffsets = this.writeControls(
      commands.filter((command) => command.kind === "slice"),
      fuel,
    );
    this.status = this.scratch.buffer(reportSize + 16, "data");
    encoder.clearBuffer(this.status.handle);
    const reportRow = { buffer: this.status.handle };
    if (this.program.report.type === "texture") {
      const usage = GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
      this.reportTexture = this.scratch.texture({ format: "r32uint", size: [reportWords], usage }, reportSize);
      encoder.copyBufferToTexture(reportRow, { texture: this.reportTexture.handle }, [reportWords]);
    }

    const lastSlice = commands.findLastIndex(({ kind }) => kind === "slice");
    const lastPassFrom = commands.findLastIndex(
      ({ kind }, at) => at < lastSlice && (kind === "copy" || kind === "snapshot"),
    );
    let pass: GPUComputePassEncoder | undefined;
    let bound: { slice: Slice; groups: GPUBindGroup[] } | undefined;
    let begun = false;
    for (const [at, command] of commands.entries()) {
      if (command.kind === "slice") {
        if (!pass) {
          const writes = {
            ...(!begun && { beginningOfPassWriteIndex: 0 }),
            ...(at > lastPassFrom && { endOfPassWriteIndex: 1 }),
          };
          const timed = timestamps && Object.keys(writes).length > 0;
          pass = encoder.beginComputePass(timed ? { timestampWrites: { querySet: timestamps, ...writes } } : {});
          begun = true;
        }
        bound = this.dispatch(pass, command, controlOffsets, bound);
        continue;
      }
      bound = undefined;
      if (command.kind === "swap") {
        workspace.swap(command.pair);
        continue;
      }
      pass?.end();
      pass = undefined;
      if (command.kind === "copy") workspace.copy(encoder, command);
      else workspace.snapshot(encoder, command);
    }
    pass?.end();
    if (this.reportTexture)
      encoder.copyTextureToBuffer({ texture: this.reportTexture.handle }, reportRow, [reportWords]);
    if (timestamps && begun) encoder.resolveQuerySet(timestamps, 0, 2, this.status.handle, reportSize);
  }

  /** Passes over the same box share a record. Returns where each slice's record lies. */
  private writeControls(slices: Slice[], fuel: number): Map<Slice, number> {
    const offsets = new Map<Slice, number>();
    const records: number[][] = [];
    let previous: Slice | undefined;
    for (const slice of slices) {
      const { dispatch, index, offset, size } = slice;
      const same =
        previous?.dispatch === dispatch &&
        size.every((n, axis) => n === previous!.size[axis] && offset[axis] === previous!.offset[axis]);
      if (!same) {
        const { workgroups: grid, workgroupSize } = dispatch;
        records.push(controlWords({ offset, fuel, slice: size, step: index - slices[0].index, grid, workgroupSize }));
      }
      offsets.set(slice, (records.length - 1) * controlStride);
      previous = slice;
    }
    const words = new Uint32Array((Math.max(1, records.length) * controlStride) / 4);
    records.forEach((record, index) => words.set(record, (index * controlStride) / 4));
    this.control = this.scratch.buffer(words.byteLength, "data");
    this.workspace.context.device.queue.writeBuffer(this.control.handle, 0, words);
    return offsets;
  }

  /** Sets only the state that differs from the `previous` dispatch of the same pass encoder. */
  private dispatch(
    pass: GPUComputePassEncoder,
    slice: Slice,
    controlOffsets: Map<Slice, number>,
    previous?: { slice: Slice; groups: GPUBindGroup[] },
  ): { slice: Slice; groups: GPUBindGroup[] } {
    const { dispatch, index, size } = slice;
    const pipeline = this.pipelines[index];
    const sameStep = previous?.slice.dispatch === dispatch;
    const groups = sameStep
      ? previous.groups
      : pipeline.groups.map((_, group) => this.bindGroup(dispatch, pipeline, group));
    if (!sameStep) pass.setPipeline(pipeline.handle);
    const control = controlOffsets.get(slice)!;
    if (
      !sameStep ||
      control !== controlOffsets.get(previous.slice) ||
      dispatch.bindings.some(({ perPass }) => perPass)
    ) {
      const varying = dispatch.bindings.filter(({ perPass }) => perPass);
      groups.forEach((bindGroup, group) => {
        // Dynamic offsets go in the order of the binding numbers.
        const offsets = varying.flatMap(({ entry, perPass }) =>
          entry?.group === group ? [[entry.binding, slice.pass * perPass!.stride]] : [],
        );
        if (group === 0) offsets.push([this.program.control.binding, control]);
        pass.setBindGroup(
          group,
          bindGroup,
          offsets.sort(([a], [b]) => a - b).map(([, offset]) => offset),
        );
      });
      const immediate = dispatch.bindings.find(({ entry }) => !entry);
      if (immediate) {
        const start = slice.pass * (immediate.perPass?.stride ?? 0);
        pass.setImmediates(
          0,
          this.workspace.immediate(immediate.resource).slice(start, start + this.boundSize(immediate)),
        );
      }
    }
    pass.dispatchWorkgroups(size[0], size[1], size[2]);
    return { slice, groups };
  }

  private bindGroup(dispatch: Dispatch, pipeline: Pipeline, group: number): GPUBindGroup {
    const { device, bindGroups } = this.workspace.context;
    const parts = dispatch.bindings.filter(({ entry }) => entry?.group === group).map((bound) => this.part(bound));
    if (group === 0) {
      const { control, status, reportTexture, program } = this;
      parts.push({
        binding: program.control.binding,
        id: control.id,
        resource: () => ({ buffer: control.handle, size: controlSize }),
      });
      if (pipeline.reports) {
        const resource = (): GPUBindingResource =>
          reportTexture?.handle.createView() ?? { buffer: status.handle, size: reportSize };
        parts.push({ binding: program.report.binding, id: (reportTexture ?? status).id, resource });
      }
    }
    const layout = pipeline.groups[group];
    const key = `${layout.id}: ${parts.map(({ id }) => id).join()}`;
    let bindGroup = bindGroups.get(key);
    if (!bindGroup) {
      bindGroup = this.scopes.watch(dispatch.span, () =>
        device.createBindGroup({
          layout: layout.handle,
          entries: parts.map(({ binding, resource }) => ({ binding, resource: resource() })),
        }),
      );
      bindGroups.set(key, bindGroup);
    }
    return bindGroup;
  }

  private part(bound: Bound): { binding: number; id: string | number; resource: () => GPUBindingResource } {
    const { binding, layout } = bound.entry!;
    const { plan, context } = this.workspace;
    const resource = plan.resources[bound.resource];
    if (resource.kind === "sampler") {
      const { id, handle } = context.sampler(resource);
      return { binding, id, resource: () => handle };
    }
    const { id, handle } = this.workspace.live(bound.resource);
    if (resource.kind === "buffer") {
      // A pooled buffer may be larger, and `arrayLength` follows the bound size.
      const size = this.boundSize(bound);
      return { binding, id: `${id}+${size}`, resource: () => ({ buffer: handle as GPUBuffer, size }) };
    }
    const dimension = (layout.texture ?? layout.storageTexture)?.viewDimension ?? "2d";
    return {
      binding,
      id,
      resource: () => (handle as GPUTexture).createView({ dimension, ...(!layout.texture && { mipLevelCount: 1 }) }),
    };
  }

  private boundSize({ resource, perPass }: Bound): number {
    const bound = this.workspace.plan.resources[resource];
    return roundUp(4, perPass?.size ?? (bound.kind === "buffer" ? bound.type.size : 0));
  }
}
