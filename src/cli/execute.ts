import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { DataFormat } from "../data/files/write.ts";
import { collect, type Diagnostic, fileStart, hasError, merge } from "../diagnostics/diagnostic.ts";
import { unknownCase, unknownEntry } from "../diagnostics/input.ts";
import { internalError, noKernel } from "../diagnostics/running.ts";
import { messageOf, plural } from "../diagnostics/wording.ts";
import { hostCode, type HostLanguage } from "../host-code/host-code.ts";
import { cpuLauncher, dawnLauncher } from "../lab/hosts/launchers.ts";
import { Lab, type Settings } from "../lab/lab.ts";
import { Shader } from "../lab/shader.ts";
import { type Case, isTest } from "../plan/cases.ts";
import { junitReport, type TestRecord } from "./junit.ts";
import { OutputFolder } from "./outputs.ts";
import { type CaseReport, type FileReport, reportCase, reportDiagnostic, reportEntryPoint } from "./report.ts";
import { findShaders, readShader } from "./shader-files.ts";
import { renderReport } from "./text.ts";

export type CommandName = "check" | "inspect" | "run" | "test";

export interface Options extends Pick<Settings, "engine" | "target"> {
  directive?: string[];
  entry?: string;
  case?: string;
  json?: boolean;
  host?: HostLanguage;
  checks?: boolean;
  timeout?: number;
  maxMemory?: number;
  until?: number;
  values?: number;
  out?: string;
  format?: DataFormat;
  junit?: string;
}

export class UsageError extends Error {}

/** Carries out a command, and returns whether all went well. */
export async function execute(command: CommandName, paths: string[], options: Options): Promise<boolean> {
  const { engine, target, checks = true, timeout = 2, maxMemory = 2048 } = options;
  const settings = { engine, target, checks, timeout: 1000 * timeout, maxMemory: maxMemory * 2 ** 20 };
  const lab = new Lab(
    {
      compiler: dawnLauncher(__dirname, "compiler"),
      native: dawnLauncher(__dirname, "gpu"),
      cpu: cpuLauncher(__dirname),
    },
    () => settings,
  );
  try {
    lab.warmUp(command === "run" || command === "test");
    const files = await findShaders(paths);
    if (files.length === 0) throw new UsageError(`there is no .wgsl file in ${paths.join(", ")}`);
    return await new Invocation(lab, command, options, files).run();
  } finally {
    lab.close();
  }
}

class Invocation {
  private readonly tests: TestRecord[] = [];
  private readonly outputs?: OutputFolder;
  private selectedAny = false;

  constructor(
    private readonly lab: Lab,
    private readonly command: CommandName,
    private readonly options: Options,
    private readonly files: string[],
  ) {
    this.outputs =
      options.out === undefined ? undefined : new OutputFolder(options.out, options.format ?? "npy", files.length > 1);
  }

  async run(): Promise<boolean> {
    const { command, options, tests } = this;
    const counts = { error: 0, warning: 0, info: 0 };
    for (const file of this.files) {
      const text = await readShader(file);
      const roots = [process.cwd(), dirname(resolve(file))];
      const shader = new Shader(file, typeof text === "string" ? text : "", { directives: options.directive, roots });
      const { diagnostics, ...parts } =
        typeof text === "string"
          ? await this.examine(shader).catch((thrown: unknown) => ({ diagnostics: [internalError(messageOf(thrown))] }))
          : { diagnostics: [text] };
      const empty = command === "inspect" ? { entryPoints: [] } : command === "check" ? {} : { cases: [] };
      const report: FileReport = {
        file,
        diagnostics: diagnostics.map((diagnostic) => reportDiagnostic(shader.source, diagnostic)),
        ...empty,
        ...parts,
      };
      for (const { severity } of diagnostics) counts[severity]++;
      const errors = report.diagnostics.filter(({ severity }) => severity === "error");
      if (errors.length > 0 && !report.cases?.some(({ ok }) => !ok)) tests.push({ file, errors });

      const lines = diagnostics.map(({ span }) => shader.source.lineAt(span));
      const printed = options.json ? JSON.stringify(report) : renderReport(report, lines, command === "run");
      if (printed) await print(options.host ? process.stderr : process.stdout, printed);
    }

    const problem = this.unmatched();
    if (problem) await print(process.stderr, problem);
    if (options.junit) {
      await mkdir(dirname(options.junit), { recursive: true });
      await writeFile(options.junit, junitReport(tests));
    }
    const failed = tests.filter(({ report }) => !report?.ok).length;
    if (command === "test" && !options.json)
      await print(process.stdout, `${tests.length - failed} passed, ${failed} failed`);
    if (command === "check" && !options.json)
      await print(
        process.stdout,
        `${plural(this.files.length, "file")}: ${plural(counts.error, "error")}, ${plural(counts.warning, "warning")}`,
      );
    return counts.error === 0 && !problem;
  }

  /** Finding nothing to do is not a success. */
  private unmatched(): string | undefined {
    const { command, options } = this;
    if (this.selectedAny || this.tests.length > 0) return undefined;
    if (command === "test") return "No test was found: a test is a case with an `//@ expect` line.";
    return command === "run" || options.entry || options.case ? "No file has such a case or entry point." : undefined;
  }

  private async examine(
    shader: Shader,
  ): Promise<{ diagnostics: Diagnostic[] } & Pick<FileReport, "entryPoints" | "cases">> {
    const { lab, command, options } = this;
    const mistakes: Diagnostic[] = [];
    const cases = this.select(shader, mistakes);
    const diagnostics = merge(await lab.check(shader, cases), shader.parsed ? mistakes : []);
    this.selectedAny ||= cases.length > 0 && command !== "test";
    if (command === "check") return { diagnostics };
    if (command === "inspect") {
      const { module } = shader;
      const code =
        options.host &&
        !hasError(diagnostics) &&
        collect(diagnostics, () => hostCode(module, options.host!, { entry: options.entry }));
      if (code) await print(process.stdout, code.trimEnd());
      const kernels = options.host ? [] : module.kernels.filter(({ name }) => name === (options.entry ?? name));
      return {
        diagnostics: options.host ? diagnostics.filter(({ severity }) => severity === "error") : diagnostics,
        entryPoints: kernels.map((kernel) => reportEntryPoint(kernel, shader.overridesFor(kernel, cases))),
      };
    }

    const chosen = command === "test" ? cases.filter(isTest) : cases;
    // Among many files, one for other stages or a library of functions is no mistake.
    if (command === "run" && this.files.length === 1 && shader.module.kernels.length === 0 && !hasError(diagnostics))
      diagnostics.push(noKernel());
    const reports: CaseReport[] = [];
    const found: Diagnostic[][] = [];
    for (const selected of chosen) {
      const result = await lab.run(shader, selected, {
        alongside: chosen,
        until: options.until === undefined ? undefined : { steps: options.until },
      });
      if (options.checks !== false) await lab.verify(result);
      result.diagnostics.push(...((await this.outputs?.save(result, chosen.length > 1)) ?? []));
      const report = await reportCase(result, options.values ?? (options.json ? 1024 : 8));
      result.release();
      reports.push(report);
      found.push(result.diagnostics);
      const errors = result.diagnostics.filter(({ severity }) => severity === "error");
      this.tests.push({
        file: shader.source.file,
        report,
        errors: errors.map((error) => reportDiagnostic(shader.source, error)),
      });
    }
    return { diagnostics: merge(diagnostics, ...found), cases: reports };
  }

  /** Among several files, one without the entry point or case asked for is passed over. */
  private select({ module, cases }: Shader, mistakes: Diagnostic[]): readonly Case[] {
    const { entry, case: title } = this.options;
    const kernel = entry === undefined ? undefined : module.kernel(entry);
    const running = entry === undefined ? cases.all : kernel ? cases.running(kernel) : [];
    const selected =
      title === undefined ? running : running.filter(({ name, heading }) => name === title || heading === title);
    if (selected.length > 0 || this.files.length > 1) return selected;
    if (entry !== undefined && !kernel)
      mistakes.push(
        unknownEntry(
          { ...fileStart, text: entry },
          module.kernels.map(({ name }) => name),
        ),
      );
    else if (title !== undefined)
      mistakes.push(
        unknownCase(
          { ...fileStart, text: title },
          running.map(({ name }) => name),
        ),
      );
    return selected;
  }
}

/** Waits until the text is out, so that a slow reader does not make reports pile up in memory. */
function print(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((resolve) => stream.write(`${text}\n`, () => resolve()));
}
