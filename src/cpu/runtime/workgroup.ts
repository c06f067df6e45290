import type { Span } from "../../source/span.ts";
import type { Scalar } from "../../wgsl/data-type.ts";

/** The address spaces that barriers order; textures are in `handle`. */
export type Space = "workgroup" | "storage" | "handle";

/** What happens when the invocations have reached a wait. */
export type Wait =
  | { kind: "barrier"; space: Space; span: Span }
  | { kind: "subgroup"; name: string; scalar: Scalar; width: number; span: Span }
  | { kind: "join" };
