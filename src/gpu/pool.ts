import { roundUp } from "../wgsl/data-type.ts";

export interface Pooled<T extends GPUBuffer | GPUTexture = GPUBuffer | GPUTexture> {
  /** Never reused, so that a cached bind group cannot outlive what it binds. */
  readonly id: number;
  readonly handle: T;
  readonly bytes: number;
  /** Equal for objects that can stand in for each other. */
  readonly kind: string;
  /** Names the input that it holds. Such an object is found again by that name, and not filled again. */
  content?: string;
  /** The first bytes of that input, to answer for them without the GPU. */
  head?: Uint8Array;
}

const maxIdleBytes = 512 * 2 ** 20;
const maxIdleObjects = 512;

/** Filling a resident input of up to this size again costs less than keeping one more buffer. */
const smallInput = 64 * 2 ** 10;

/** Keeps buffers and textures between runs, within bounds. */
export class Pool {
  /** The most recently returned come last and are taken first, so that a repeated job gets the same objects. */
  private idle: Pooled[] = [];
  private nextId = 0;

  constructor(private readonly device: GPUDevice) {}

  /** The caller must fill it unless its `content` is the one asked for. */
  buffer(size: number, role: "data" | "staging", content?: string): Pooled<GPUBuffer> {
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;
    const usage = role === "data" ? STORAGE | UNIFORM | COPY_SRC | COPY_DST | QUERY_RESOLVE : MAP_READ | COPY_DST;
    // Four sizes for each power of two: at most a fifth is wasted.
    const step = Math.max(256, 2 ** (Math.floor(Math.log2(size)) - 2));
    const bytes = Math.min(roundUp(step, size), Math.max(roundUp(4, size), this.device.limits.maxBufferSize));
    return this.take(`${role} ${bytes}`, bytes, content, () => this.device.createBuffer({ size: bytes, usage }));
  }

  texture(descriptor: GPUTextureDescriptor, bytes: number, content?: string): Pooled<GPUTexture> {
    return this.take(JSON.stringify(descriptor), bytes, content, () => this.device.createTexture(descriptor));
  }

  give(object: Pooled): void {
    this.idle.push(object);
  }

  /** Destroys the longest idle objects beyond the bounds, or all of them. */
  trim(all = false): void {
    let bytes = this.idle.reduce((sum, object) => sum + object.bytes, 0);
    while (this.idle.length > (all ? 0 : maxIdleObjects) || bytes > maxIdleBytes) {
      const oldest = this.idle.shift()!;
      oldest.handle.destroy();
      bytes -= oldest.bytes;
    }
  }

  private take<T extends GPUBuffer | GPUTexture>(
    kind: string,
    bytes: number,
    content: string | undefined,
    create: () => T,
  ): Pooled<T> {
    let index = this.idle.findLastIndex((object) => object.kind === kind && object.content === content);
    if (index < 0 && content !== undefined) {
      index = this.idle.findIndex(
        (object) => object.kind === kind && object.content !== undefined && bytes <= smallInput,
      );
    }
    return index < 0
      ? { id: this.nextId++, handle: create(), bytes, kind }
      : (this.idle.splice(index, 1)[0] as Pooled<T>);
  }
}

/** What one job has taken from the pool. */
export class Lease {
  private readonly taken: Pooled[] = [];
  bytes = 0;

  constructor(private readonly pool: Pool) {}

  buffer(...request: Parameters<Pool["buffer"]>): Pooled<GPUBuffer> {
    return this.keep(this.pool.buffer(...request));
  }

  texture(...request: Parameters<Pool["texture"]>): Pooled<GPUTexture> {
    return this.keep(this.pool.texture(...request));
  }

  end(): void {
    while (this.taken.length > 0) this.pool.give(this.taken.pop()!);
  }

  private keep<T extends Pooled>(object: T): T {
    this.taken.push(object);
    this.bytes += object.bytes;
    return object;
  }
}
