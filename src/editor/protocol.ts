// All that passes between the extension host and the panel. It is JSON, with typed arrays.
import type { Answer, Query } from "../data/query.ts";
import type { Code, Severity } from "../diagnostics/diagnostic.ts";
import type { EngineKind } from "../lab/result.ts";
import type { Outcome, Progress, Statistics } from "../plan/engine.ts";
import type { ResourceId } from "../plan/plan.ts";
import type { PlanOptions } from "../plan/planner.ts";
import type { Span } from "../source/span.ts";
import type { DataType } from "../wgsl/data-type.ts";
import type { AccessMode, AddressSpace, Slot } from "../wgsl/variables.ts";

/** One message channel carries two conversations: the panel's with the editor, and its GPU engine's with the lab. */
export type Envelope = { link: "panel" | "engine"; message: unknown } | { link: "ready" };

export interface PanelFunctions {
  show(view: View): void;
}

export interface EditorFunctions {
  run(name: string, options?: { until?: PlanOptions["until"]; longer?: boolean }): void;
  cancel(): void;
  reveal(place: Place): void;
  pinInputs(): void;
  saveExpectation(resource: ResourceId): void;
  /** For results that lie with another engine than the panel's own. */
  query(job: number, resource: ResourceId, query: Query): Promise<Answer>;
}

export interface Place extends Span {
  /** From 1. */
  line: number;
  /** In the text that was run, which may be older than the one that the bindings are from. */
  ofRun?: boolean;
}

export interface View {
  /** Absent until a shader has been active. */
  shader?: ShaderView;
  run?: RunView;
  trusted: boolean;
}

export interface ShaderView {
  uri: string;
  name: string;
  /** The text has syntax errors, and this is about the last version that had none. */
  outdated: boolean;
  entryPoints: { name: string; place: Place; workgroupSize: (number | null)[]; workgroupMemory: number | null }[];
  /** The names of all that can be run: the cases, and the entry points that no case runs. */
  cases: string[];
  bindings: BindingView[];
}

/** A binding or an immediate. */
export interface BindingView {
  name: string;
  place: Place;
  slot?: Slot;
  space: AddressSpace;
  typeName: string;
  /** Absent where the type has no access mode of its own. */
  mode?: AccessMode;
  layout?: DataType;
  /** For each compute entry point that statically uses it. */
  uses: { entry: string; access: string; writes: boolean }[];
}

export interface RunView {
  name: string;
  status: Outcome["status"] | "running";
  progress?: Progress;
  /** The text has changed since. */
  stale: boolean;
  engine?: EngineKind;
  adapter?: { name: string; software: boolean };
  statistics?: Statistics;
  /** What the CPU engine's checks covered; "running" while they run. */
  checked?: string;
  diagnostics: { severity: Severity; code: Code; message: string; place: Place }[];
  entries: string[];
  steps: { label: string; passes: number; place: Place; failed: boolean }[];
  until?: PlanOptions["until"];
  expectations: { passed: number; total: number };
  guesses: { text: string; reasons: { message: string; place: Place }[] }[];
  /** Set while the engine holds the results. */
  job?: number;
  resources: ResourceView[];
}

export interface ResourceView {
  id: ResourceId;
  /** The variables that are bound to it, its owner first. */
  variables: string[];
  /** Absent for a sampler. */
  type?: DataType;
  /** Slowest axis first. */
  shape?: number[];
  /** A texture's format, or a sampler's options. */
  format?: string;
  /** In bytes. */
  size: number;
  written: boolean;
}
