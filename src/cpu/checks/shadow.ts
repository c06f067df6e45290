import type { Variable } from "../../wgsl/variables.ts";
import type { Kernel } from "../compiler/entry.ts";
import type { AccessWatcher } from "../runtime/views.ts";
import type { Space } from "../runtime/workgroup.ts";
import type { Clock } from "./clock.ts";
import type { Recorder } from "./recorder.ts";

export interface ShadowShape {
  /** A cell stands for 2 to this power bytes: the least alignment among the scalars and vectors that are accessed. */
  shift: number;
  /** Words in a cell: the stamps of a write and a read, their two sites, and perhaps a second reader. */
  words: 3 | 4;
}

export function shadowShape({ sites, workgroup }: Kernel, variable: Variable): ShadowShape {
  const own = sites.accesses.all.filter((site) => site.variable === variable);
  const shift = own.reduce((least, { size }) => Math.min(least, Math.ceil(Math.log2(size))), 4);
  // Between two waits, each invocation runs to the end before the next starts, so the first reader is the only one
  // that a writer must meet. Past a wait that does not order this memory, the first reader may itself be the writer.
  const resumes = workgroup.waits.slice(1).some((wait) => wait.kind !== "barrier" || wait.space !== variable.space);
  return { shift, words: resumes && own.some((site) => !site.writes || site.atomic) ? 4 : 3 };
}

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
  private readonly words: number;
  /** The write that `raced` is to record. */
  private offset = 0;
  private site = 0;

  constructor(
    private readonly recorder: Recorder,
    readonly space: Space,
    size: number,
    { shift, words }: ShadowShape,
    allocate = (bytes: number): ArrayBuffer => new ArrayBuffer(bytes),
  ) {
    this.clock = recorder.clock;
    this.generation = this.clock.generation;
    this.shift = shift;
    this.words = words;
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
    for (let cell = 0; cell < this.cells.length; cell += this.words) {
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
    const cell = (offset >> this.shift) * this.words;
    if (this.conflicts(cells[cell]))
      this.recorder.conflict(this, offset, cells[cell], this.sites[2 * cell + 4], site, false);
    const earlier = cells[cell + 1];
    if (earlier >= this.fence) {
      if (this.words === 4) this.readAgain(cell, site);
    } else if (earlier >= this.group || earlier < this.start) {
      // A reader in an earlier workgroup is kept instead, since it conflicts with every later writer.
      cells[cell + 1] = this.clock.now;
      this.sites[2 * cell + 5] = site;
      if (this.words === 4) cells[cell + 3] = 0;
    }
  }

  write(offset: number, site: number): boolean {
    const { cells } = this;
    const cell = (offset >> this.shift) * this.words;
    const reader = cells[cell + 1];
    if (
      this.conflicts(cells[cell]) ||
      this.conflicts(reader) ||
      (this.words === 4 && reader >= this.fence && cells[cell + 3] !== 0)
    ) {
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
    const cell = (offset >> this.shift) * this.words;
    const [writer, reader] = [cells[cell], cells[cell + 1]];
    if (this.conflicts(writer)) recorder.conflict(this, offset, writer, sites[2 * cell + 4], site, same);
    if (this.conflicts(reader)) recorder.conflict(this, offset, reader, sites[2 * cell + 5], site, false);
    else if (this.words === 4 && reader >= this.fence && cells[cell + 3] !== 0) {
      recorder.conflict(
        this,
        offset,
        (reader & ~clock.mask) + sites[2 * cell + 6] - 1,
        sites[2 * cell + 7],
        site,
        false,
      );
    }
    cells[cell] = clock.now;
    sites[2 * cell + 4] = site;
  }

  /** Whether any byte from `offset` up to `end` was ever written. */
  wasWritten(offset: number, end: number): boolean {
    for (let cell = offset >> this.shift; cell <= (end - 1) >> this.shift; cell++)
      if (this.cells[cell * this.words] !== 0) return true;
    return false;
  }

  private conflicts(stamp: number): boolean {
    if (stamp < this.group) return stamp >= this.start;
    return stamp >= this.fence && ((stamp ^ this.clock.now) & this.clock.mask) !== 0;
  }

  private readAgain(cell: number, site: number): void {
    const { now, mask } = this.clock;
    if (this.cells[cell + 3] !== 0 || ((this.cells[cell + 1] ^ now) & mask) === 0) return;
    this.sites[2 * cell + 6] = (now & mask) + 1;
    this.sites[2 * cell + 7] = site;
  }
}
