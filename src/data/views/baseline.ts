import type { DataType } from "../../wgsl/data-type.ts";
import { answer, type Answer, type Query } from "../query.ts";

type Ask = (query: Query) => Promise<Answer>;

/** Answers as if an earlier run's result had been this run's input, so that all that marks changes compares the two. */
export function answerAgainst(query: Query, type: DataType, present: Ask, earlier: Ask): Promise<Answer> {
  return answer(query, type, (moment, offset, size) => {
    const bytes = { kind: "bytes", offset, size } as const;
    const read = moment === "before" ? earlier({ ...bytes, moment: "after" }) : present({ ...bytes, moment });
    return read as Promise<Uint8Array>;
  });
}
