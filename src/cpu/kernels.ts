import { LRUCache } from "lru-cache";
import { error, refuse } from "../diagnostics/diagnostic.ts";
import type { Dispatch } from "../plan/plan.ts";
import { analyze, type Module } from "../wgsl/module.ts";
import { isInput, type Variable } from "../wgsl/variables.ts";
import { Recorder } from "./checks/recorder.ts";
import { Shadow, shadowShape } from "./checks/shadow.ts";
import { compileKernel, type Kernel, type KernelOptions } from "./compiler/entry.ts";
import { Noise } from "./runtime/noise.ts";
import { viewsOf } from "./runtime/views.ts";
import { Watchdog } from "./runtime/watchdog.ts";

/**
 * `traced` tells of every access to a binding, and `checked` of those that can race, and of bounds and NaNs.
 * `rough` rounds floats worse than any GPU does.
 */
export type Build = "plain" | "reversed" | "rough" | "checked" | "traced";

const unbound = viewsOf();

/** Compiles entry points and keeps them, since V8 takes a while to optimise each. One kernel runs at a time. */
export class Kernels {
  readonly watchdog = new Watchdog();
  readonly noise = new Noise();
  readonly recorder = new Recorder();
  /** All the time spent on parsing and compiling. */
  compileMs = 0;
  private readonly used = new Set<Kernel>();
  private readonly files = new LRUCache<string, { module: Module; kernels: LRUCache<string, Kernel> }>({ max: 8 });

  module(text: string): Module {
    return this.file(text).module;
  }

  get(text: string, dispatch: Dispatch, build: Build): Kernel {
    const { module, kernels } = this.file(text);
    const key = JSON.stringify([dispatch.entry, dispatch.overrides, build]);
    if (!kernels.has(key))
      kernels.set(
        key,
        this.timed(() => this.compile(module, dispatch, build)),
      );
    const kernel = kernels.get(key)!;
    this.used.add(kernel);
    return kernel;
  }

  /** Lets go of the last job's memory, which kept kernels would otherwise keep too. */
  unbind(): void {
    for (const { inputs } of this.used) inputs.fill(unbound);
    this.used.clear();
    this.recorder.end();
  }

  private file(text: string): { module: Module; kernels: LRUCache<string, Kernel> } {
    if (!this.files.has(text))
      this.files.set(text, { module: this.timed(() => analyze(text)), kernels: new LRUCache({ max: 64 }) });
    return this.files.get(text)!;
  }

  private compile(module: Module, { entry: name, overrides, workgroupSize, span }: Dispatch, build: Build): Kernel {
    const [problem] = module.syntax.errors;
    if (problem) refuse(error("unsupported", problem, `The CPU engine cannot parse this: ${problem.message}`));
    const entry = module.kernel(name) ?? refuse(error("input", span, `There is no compute entry point \`${name}\`.`));
    const { watchdog, recorder } = this;
    const checked = build === "checked";
    const written = (variable: Variable): boolean => entry.uses.some((use) => use.variable === variable && use.writes);
    const options: KernelOptions = {
      ...{ module, entry, workgroupSize, watchdog },
      overrides: new Map(Object.entries(overrides)),
      reversed: build === "reversed",
      noise: build === "rough" ? this.noise : undefined,
      watch: {
        bounds: checked,
        numbers: checked,
        accesses: checked ? written : (variable) => build === "traced" && isInput(variable),
      },
    };
    if (!checked) return compileKernel(options);
    return compileKernel({ ...options, monitor: recorder, observer: recorder.clock }, (kernel) => {
      for (const { id, watched, input, size, variable } of kernel.memories) {
        if (watched && !input)
          kernel.owned[id].shadow = new Shadow(recorder, "workgroup", size!, shadowShape(kernel, variable!));
      }
    });
  }

  private timed<T>(work: () => T): T {
    const started = performance.now();
    const result = work();
    this.compileMs += performance.now() - started;
    return result;
  }
}
