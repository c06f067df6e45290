import type { Variable } from "../../wgsl/variables.ts";
import type { Kernel } from "../compiler/entry.ts";
import { maxAccessSites } from "../compiler/sites.ts";
import type { AccessWatcher } from "../runtime/views.ts";
import type { Space } from "../runtime/workgroup.ts";
import type { Clock } from "./clock.ts";
import type { Recorder } from "./recorder.ts";

export interface ShadowShape {
  /** A cell stands for 2 to this power bytes: the least alignment among the scalars and vectors that are accessed. */
  shift: number;
  /** Whether a cell's first reader can go on to write it after others have read it, with nothing to order them. */
  resumes: boolean;
}

export function shadowShape({ sites, workgroup }: Kernel, variable: Variable): ShadowShape {
  const own = sites.accesses.all.filter((site) => site.variable === variable);
  const shift = own.reduce((least, { size }) => Math.min(least, Math.ceil(Math.log2(size))), 4);
  // Between two waits, each invocation runs to the end before the next starts, so the first reader is the only one
  // that a writer must meet. Past a wait that does not order this memory, the first reader may itself be the writer.
  const resumes = workgroup.waits.slice(1).some((wait) => wait.kind !== "barrier" || wait.space !== variable.space);
  return { shift, resumes: resumes && own.some((site) => !site.writes || site.atomic) };
}

/** In a cell: the stamps of a write and a read, and their two sites. */
const words = 3;
/** Set in a read's site if the cell has a second reader. */
const readTwice = maxAccessSites;
/** A workgroup that shares more places than this between two barriers shows its mistakes in the first of them too. */
const maxSecondReaders = 2 ** 17;

/**
 * Remembers the last write and the first read of each scalar, vector or texel, and so finds accesses that nothing orders.
 * WGSL specification, "Memory Model": only a barrier for the address space orders two invocations, and only in one workgroup.
 */
export class Shadow implements AccessWatcher {
  /** Accesses before this stamp are ordered before all to come. */
  start = 0;
  /** The first stamp of the present workgroup. */
  group = 0;
  /** The workgroup's accesses before this stamp are behind a barrier. */
  fence = 0;
  private generation: number;
  private readonly clock: Clock;
  private readonly cells: Int32Array<ArrayBuffer>;
  private readonly sites: Uint16Array;
  private readonly shift: number;
  private readonly resumes: boolean;
  /** By cell, for reads since `secondReadersFrom`: the local index times `maxAccessSites`, plus the site. */
  private readonly secondReaders = new Map<number, number>();
  private secondReadersFrom = 0;
  /** The write that `raced` is to record. */
  private offset = 0;
  private site = 0;

  constructor(
    private readonly recorder: Recorder,
    readonly space: Space,
    size: number,
    { shift, resumes }: ShadowShape,
    allocate = (bytes: number): ArrayBuffer => new ArrayBuffer(bytes),
  ) {
    this.clock = recorder.clock;
    this.generation = this.clock.generation;
    this.shift = shift;
    this.resumes = resumes;
    this.cells = new Int32Array(allocate(4 * Math.ceil(size / 2 ** shift) * words));
    this.sites = new Uint16Array(this.cells.buffer);
  }

  get buffer(): ArrayBuffer {
    return this.cells.buffer;
  }

  beginDispatch(stamp: number, generation: number): void {
    this.start = this.group = this.fence = stamp;
    if (generation === this.generation) return;
    this.generation = generation;
    for (let cell = 0; cell < this.cells.length; cell += words) {
      // Untouched pages are left alone, so that the system need not provide them.
      if (this.cells[cell] > 1) this.cells[cell] = 1;
      if (this.cells[cell + 1] > 0) this.cells[cell + 1] = 0;
    }
  }

  beginWorkgroup(stamp: number): void {
    this.group = this.fence = stamp;
    if (this.space === "workgroup") this.start = stamp;
  }

  read(offset: number, site: number): void {
    const { cells } = this;
    const cell = (offset >> this.shift) * words;
    if (this.conflicts(cells[cell]))
      this.recorder.conflict(this, offset, cells[cell], this.sites[2 * cell + 4], site, false);
    const earlier = cells[cell + 1];
    if (earlier >= this.fence) {
      if (this.resumes && this.sites[2 * cell + 5] < readTwice) this.readAgain(cell, site);
    } else if (earlier >= this.group || earlier < this.start) {
      // A reader in an earlier workgroup is kept instead, since it conflicts with every later writer.
      cells[cell + 1] = this.clock.now;
      this.sites[2 * cell + 5] = site;
    }
  }

  write(offset: number, site: number): boolean {
    const { cells } = this;
    const cell = (offset >> this.shift) * words;
    const reader = cells[cell + 1];
    if (this.conflicts(cells[cell]) || this.conflicts(reader) || (this.resumes && this.hasSecondReader(cell))) {
      this.offset = offset;
      this.site = site;
      return true;
    }
    cells[cell] = this.clock.now;
    this.sites[2 * cell + 4] = site;
    return false;
  }

  raced(same: boolean): void {
    const { cells, sites, offset, site, recorder, clock } = this;
    const cell = (offset >> this.shift) * words;
    const [writer, reader] = [cells[cell], cells[cell + 1]];
    if (this.conflicts(writer)) recorder.conflict(this, offset, writer, sites[2 * cell + 4], site, same);
    if (same && this.conflicts(writer)) {
      // A reader that stored this value itself finds it whoever comes last, and any other has raced with `writer`.
    } else if (this.conflicts(reader)) {
      recorder.conflict(this, offset, reader, sites[2 * cell + 5] % readTwice, site, false);
    } else if (this.hasSecondReader(cell)) {
      const second = this.secondReaders.get(cell)!;
      const stamp = (reader & ~clock.mask) + Math.floor(second / maxAccessSites);
      recorder.conflict(this, offset, stamp, second % maxAccessSites, site, false);
    }
    cells[cell] = clock.now;
    sites[2 * cell + 4] = site;
  }

  /** Whether any byte from `offset` up to `end` was ever written. */
  wasWritten(offset: number, end: number): boolean {
    for (let cell = offset >> this.shift; cell <= (end - 1) >> this.shift; cell++)
      if (this.cells[cell * words] !== 0) return true;
    return false;
  }

  private conflicts(stamp: number): boolean {
    if (stamp < this.group) return stamp >= this.start;
    return stamp >= this.fence && ((stamp ^ this.clock.now) & this.clock.mask) !== 0;
  }

  private hasSecondReader(cell: number): boolean {
    return this.cells[cell + 1] >= this.fence && this.sites[2 * cell + 5] >= readTwice;
  }

  private readAgain(cell: number, site: number): void {
    const { now, mask } = this.clock;
    if (((this.cells[cell + 1] ^ now) & mask) === 0) return;
    if (this.secondReadersFrom !== this.fence) this.secondReaders.clear();
    this.secondReadersFrom = this.fence;
    if (this.secondReaders.size >= maxSecondReaders) return;
    this.secondReaders.set(cell, (now & mask) * maxAccessSites + site);
    this.sites[2 * cell + 5] += readTwice;
  }
}
