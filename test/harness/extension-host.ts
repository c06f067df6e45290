// What VS Code calls to run the extension suite. scripts/suites/extension-host.js is the other end.
import { appendFileSync } from "node:fs";
import { format } from "node:util";
import TallyReporter from "./reporter.cjs";

export async function run() {
  // Mocha is an ES module, and this file is bundled as CommonJS.
  const { default: Mocha } = await import("mocha");
  const { files, options, log } = JSON.parse(process.env.WGSL_LAB_TEST_JOB!);
  const print = (...values: unknown[]) => appendFileSync(log, `${format(...values)}\n`);
  Mocha.reporters.Base.consoleLog = print;
  Object.assign(globalThis, { printToTerminal: print });

  const mocha = new Mocha({ ...options, ui: "bdd", reporter: TallyReporter });
  for (const file of files) mocha.addFile(file);
  const failures = await new Promise<number>((resolve) => mocha.run(resolve)).catch((loadError) => {
    print(loadError);
    throw loadError;
  });
  if (failures > 0) throw new Error(`${failures} failed.`);
}
