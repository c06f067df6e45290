import type { Moment } from "../data/query.ts";
import { expand, recipeKey, suppliedKeys } from "../data/recipe.ts";
import type { Scalars } from "../data/scalars.ts";
import type { Copy, DataResource, Pair, Plan, ResourceId, Snapshot } from "../plan/plan.ts";
import { storedSize } from "../plan/texture-storage.ts";
import { roundUp } from "../wgsl/data-type.ts";
import type { Context } from "./context.ts";
import type { ErrorScopes } from "./device.ts";
import { paint } from "./paint.ts";
import { Lease, type Pooled } from "./pool.ts";
import { type Range, submitAndRead } from "./readback.ts";
import { copyFirstLevel, copyLevels, describeTexture, needsPainting, packTexture, readTexels } from "./textures.ts";

/** So much of each buffer is kept on the CPU, so that a first page or a small result needs no further submission. */
const headSize = 16 * 2 ** 10;

interface Held {
  resource: DataResource;
  key: string;
  /** The input, which no step touches. A mutable buffer that starts as zeros needs none. */
  clean?: Pooled<GPUBuffer>;
  /** What dispatches bind. For a buffer that is only read, this is `clean`. */
  live: Pooled;
  moments: Map<Moment, GPUBuffer>;
  /** The first bytes after the run. */
  head?: Uint8Array;
  /** All of the input, for an immediate. */
  bytes?: Uint8Array<ArrayBuffer>;
}

/** The resources of one job on the device: made before its first step, and read on demand after its last. */
export class Workspace {
  readonly lease: Lease;
  uploaded = 0;
  private readonly held = new Map<ResourceId, Held>();

  constructor(
    readonly context: Context,
    readonly plan: Plan,
  ) {
    this.lease = new Lease(context.pool);
  }

  /** Names all inputs together. */
  get key(): string {
    return [...this.held.values()].map(({ key }) => key).join();
  }

  async allocate(scopes: ErrorScopes, supply: (key: string) => Promise<Scalars>): Promise<void> {
    const immediates = new Set(
      this.plan.steps
        .flatMap((step) => (step.kind === "dispatch" ? step.bindings.filter(({ entry }) => !entry) : []))
        .map(({ resource }) => resource),
    );
    for (const [id, resource] of this.plan.resources.entries()) {
      if (resource.kind === "sampler") continue;
      const held = scopes.watch(resource.span, () => this.take(resource));
      this.held.set(id, held);
      const { clean, key } = held;
      if (!clean || (clean.content === key && !immediates.has(id))) continue;

      const supplies = await Promise.all(
        suppliedKeys(resource.recipe).map(async (name) => [name, await supply(name)] as const),
      );
      const loaded = expand(resource.recipe, roundUp(4, resource.type.size), new Map(supplies));
      if (immediates.has(id)) held.bytes = loaded;
      if (clean.content === key) continue;
      const stored = resource.kind === "texture" ? packTexture(resource, loaded) : loaded;
      scopes.watch(resource.span, () => this.context.device.queue.writeBuffer(clean.handle, 0, stored));
      Object.assign(clean, { content: key, head: stored.slice(0, headSize) });
      this.uploaded += stored.length;
    }
  }

  private take(resource: DataResource): Held {
    const size = storedSize(resource);
    const layout = resource.kind === "texture" ? [resource.format, resource.extent, resource.mips].join() : size;
    const key = `${layout} ${recipeKey(resource.recipe)}`;
    const held = { resource, key, moments: new Map<Moment, GPUBuffer>() };
    if (resource.kind === "buffer" && resource.mutable && resource.recipe.length === 0) {
      return { ...held, live: this.lease.buffer(size, "data") };
    }
    const clean = this.lease.buffer(size, "data", key);
    if (resource.kind === "buffer")
      return { ...held, clean, live: resource.mutable ? this.lease.buffer(size, "data") : clean };
    return {
      ...held,
      clean,
      live: this.lease.texture(describeTexture(resource), size * resource.samples, resource.mutable ? undefined : key),
    };
  }

  /** Encodes what puts every resource into its state before the first step. Call what it returns once that is submitted. */
  reset(encoder: GPUCommandEncoder): () => void {
    const filled: Held[] = [];
    for (const held of this.held.values()) {
      const { resource, clean, live, key } = held;
      if (live.content === key) continue;
      if (!resource.mutable) filled.push(held);
      if (resource.kind === "buffer") {
        if (clean) encoder.copyBufferToBuffer(clean.handle, 0, live.handle as GPUBuffer, 0, storedSize(resource));
        else encoder.clearBuffer(live.handle as GPUBuffer, 0, storedSize(resource));
      } else if (needsPainting(resource)) {
        paint(this.context.device, encoder, this.lease, resource, clean!.handle, live.handle as GPUTexture);
      } else copyLevels(encoder, resource, clean!.handle, live.handle as GPUTexture);
    }
    return () => filled.forEach(({ live, key }) => (live.content = key));
  }

  live(id: ResourceId): Pooled {
    return this.held.get(id)!.live;
  }

  immediate(id: ResourceId): Uint8Array<ArrayBuffer> {
    return this.held.get(id)!.bytes!;
  }

  swap(pair: Pair): void {
    const [a, b] = pair.map((id) => this.held.get(id)!);
    [a.live, b.live] = [b.live, a.live];
  }

  copy(encoder: GPUCommandEncoder, step: Copy): void {
    const [from, to] = [step.from, step.to].map((id) => this.held.get(id)!);
    if (from.resource.kind === "texture") {
      encoder.copyTextureToTexture(
        { texture: from.live.handle as GPUTexture },
        { texture: to.live.handle as GPUTexture },
        from.resource.extent,
      );
    } else {
      const size = Math.min(storedSize(from.resource), storedSize(to.resource));
      encoder.copyBufferToBuffer(from.live.handle as GPUBuffer, 0, to.live.handle as GPUBuffer, 0, size);
    }
  }

  snapshot(encoder: GPUCommandEncoder, { moment, resources }: Pick<Snapshot, "resources"> & { moment: Moment }): void {
    for (const { resource, live, moments } of resources.map((id) => this.held.get(id)!)) {
      const size = storedSize(resource);
      const copy = moments.get(moment) ?? this.lease.buffer(size, "data").handle;
      moments.set(moment, copy);
      if (resource.kind === "texture") copyFirstLevel(encoder, resource, live.handle as GPUTexture, copy);
      else encoder.copyBufferToBuffer(live.handle as GPUBuffer, 0, copy, 0, size);
    }
  }

  /** The heads of the mutable buffers, to be read with the job's last submission. */
  heads(): (Range & { keep(bytes: Uint8Array): void })[] {
    return [...this.held.values()]
      .filter(({ resource }) => resource.kind === "buffer" && resource.mutable)
      .map((held) => ({
        buffer: held.live.handle as GPUBuffer,
        offset: 0,
        size: Math.min(headSize, storedSize(held.resource)),
        keep: (bytes) => (held.head = bytes),
      }));
  }

  read(id: ResourceId, moment: Moment, offset: number, size: number): Promise<Uint8Array> {
    const { resource } = this.held.get(id)!;
    const stored = (from: number, length: number): Promise<Uint8Array> =>
      this.readStored(id, resource.mutable ? moment : "before", from, length);
    return resource.kind === "texture" ? readTexels(resource, offset, size, stored) : stored(offset, size);
  }

  private async readStored(id: ResourceId, moment: Moment, offset: number, size: number): Promise<Uint8Array> {
    const held = this.held.get(id)!;
    const { resource, clean, live, moments } = held;
    if (size === 0 || (moment === "before" && !clean)) return new Uint8Array(size);
    const head = moment === "before" ? clean?.head : moment === "after" ? held.head : undefined;
    if (head && offset + size <= head.length) return head.slice(offset, offset + size);

    const { device, pool } = this.context;
    const encoder = device.createCommandEncoder();
    if (moment === "after" && resource.kind === "texture" && !moments.has(moment))
      this.snapshot(encoder, { moment, resources: [id] });
    const buffer =
      moment === "before"
        ? clean?.handle
        : (moments.get(moment) ?? (moment === "after" ? (live.handle as GPUBuffer) : undefined));
    if (!buffer) throw new Error(`The run kept no snapshot ${moment} of ${resource.name}.`);
    const start = offset - (offset % 4);
    const [bytes] = await submitAndRead(device, pool, encoder, [
      { buffer, offset: start, size: roundUp(4, offset + size) - start },
    ]);
    return bytes.length === size ? bytes : bytes.slice(offset - start, offset - start + size);
  }
}
