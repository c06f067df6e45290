import type { DataType } from "../wgsl/data-type.ts";
import { summarize, type Summary } from "./summary.ts";

/** A point in a run: before its first step, after its last, or the snapshot with this number. */
export type Moment = "before" | "after" | number;

/** Gives bytes of one resource, laid out as its `type` says. Offset and size lie on whole texels of a texture. */
export type Reader = (moment: Moment, offset: number, size: number) => Promise<Uint8Array>;

/** What a viewer can ask about a resource. Engines answer where the data is, so that only the answer travels. */
export interface Queries {
  bytes: { ask: { moment: Moment; offset: number; size: number }; answer: Uint8Array };
  summary: { ask: { moment: Moment }; answer: Summary };
}

export type Query<Kind extends keyof Queries = keyof Queries> = { [K in Kind]: { kind: K } & Queries[K]["ask"] }[Kind];
export type Answer<Kind extends keyof Queries = keyof Queries> = Queries[Kind]["answer"];

export function answer(query: Query, type: DataType, read: Reader): Promise<Answer> {
  switch (query.kind) {
    case "bytes":
      return read(query.moment, query.offset, query.size);
    case "summary":
      return summarize(type, read, query.moment);
  }
}
