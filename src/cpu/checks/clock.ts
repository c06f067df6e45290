import type { Barrier, Observer } from "../runtime/workgroup.ts";
import { indexAt } from "../../source/span.ts";
import type { Shadow } from "./shadow.ts";

/** Stamps stay small integers even where V8 compresses pointers. */
const lastStamp = 2 ** 30 - 2048;
/** Stamp 0 means never, and 1 means before the clock last started over. */
const firstStamp = 1024;

/** An invocation, by the index of its workgroup in the grid and its own index in the workgroup. */
export interface Invocation {
  workgroup: number;
  local: number;
}

/**
 * Workgroups run one after another, so one number says who made an access and when. An epoch is the stretch of one
 * workgroup between two barriers, and a stamp is its epoch plus the invocation's local index.
 */
export class Clock implements Observer {
  epoch = firstStamp;
  now = firstStamp;
  /** The bits of a stamp that hold the local index. */
  mask = 0;
  /** Counts the times that the stamps ran out. */
  generation = 0;
  workgroup = 0;
  lastBarrier?: Barrier;
  private workgroupStart = 0;
  private shadows: Shadow[] = [];
  /** Stretches of consecutive workgroups that took equally many stamps: the stamp at which each starts, and which they are. */
  private starts: number[] = [];
  private stretches: { first: number; last: number; stamps: number }[] = [];

  beginDispatch(invocations: number, shadows: Shadow[]): void {
    this.shadows = shadows;
    this.epoch = (this.epoch | 1023) + 1;
    this.mask = (1 << (32 - Math.clz32(invocations - 1))) - 1;
    [this.starts, this.stretches] = [[], []];
    for (const shadow of shadows) shadow.beginDispatch(this.epoch, this.generation);
  }

  beginWorkgroup(index: number): void {
    this.advance();
    const stretch = this.stretches.at(-1);
    const stamps = this.epoch - this.workgroupStart;
    if (stretch && index === stretch.last + 1 && (stretch.first === stretch.last || stretch.stamps === stamps)) {
      stretch.last = index;
      stretch.stamps = stamps;
    } else {
      this.starts.push(this.epoch);
      this.stretches.push({ first: index, last: index, stamps: 1 });
    }
    this.workgroup = index;
    this.workgroupStart = this.epoch;
    for (const shadow of this.shadows) shadow.beginWorkgroup(this.epoch);
  }

  barrier(barrier: Barrier): void {
    this.advance();
    this.lastBarrier = barrier;
    for (const shadow of this.shadows) if (shadow.space === barrier.space) shadow.fence = this.epoch;
  }

  /** Who has this stamp of the present dispatch. */
  invocation(stamp: number): Invocation {
    const local = stamp & this.mask;
    if (stamp >= this.workgroupStart) return { workgroup: this.workgroup, local };
    const position = indexAt(this.starts, stamp);
    const { first, last, stamps } = this.stretches[position];
    // The last workgroup of a stretch may have taken more stamps than the others.
    return { workgroup: Math.min(last, first + Math.floor((stamp - this.starts[position]) / stamps)), local };
  }

  private advance(): void {
    this.epoch += this.mask + 1;
    if (this.epoch < lastStamp) return;
    this.generation++;
    this.epoch = this.workgroupStart = firstStamp;
    [this.starts, this.stretches] = [[firstStamp], [{ first: this.workgroup, last: this.workgroup, stamps: 1 }]];
    for (const shadow of this.shadows) shadow.beginDispatch(firstStamp, this.generation);
  }
}
