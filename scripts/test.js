// `npm test [-- SUITE... FILE... MOCHA_FLAG...]`: builds, installs what is lacking, and runs the suites.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, command } from "./command.js";
import { temporaryFolder } from "./paths.js";
import { provideSoftwareAdapter } from "./provision/adapter.js";
import { selectSuites } from "./suites/select.js";

await command(async (args) => {
  const { suites, flags } = selectSuites(args);
  await build();
  const adapter = await provideSoftwareAdapter();

  const tallies = [];
  for (const suite of suites) tallies.push(await runSuite(suite, flags, adapter));

  const [passed, failed, skipped] = ["passes", "failures", "pending"].map((key) =>
    tallies.reduce((sum, tally) => sum + tally[key], 0),
  );
  if (passed + failed === 0) console.error("No test ran.");
  console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
  process.exitCode = passed > 0 && failed === 0 ? 0 : 1;
});

/** A suite that is empty, cannot start or dies counts as a failure, and the others still run. */
async function runSuite({ name, files, run }, flags, adapter) {
  console.log(`\n=== ${name} ===`);
  const tallyFile = join(temporaryFolder(name), "tally.json");
  let succeeded = false;
  try {
    if (files.length === 0) console.error("There are no test files.");
    else succeeded = await run(files, flags, { ...adapter, WGSL_LAB_TEST_TALLY: tallyFile });
  } catch (error) {
    console.error(error);
  }
  const counted = existsSync(tallyFile);
  const tally = counted ? JSON.parse(readFileSync(tallyFile, "utf8")) : { passes: 0, failures: 0, pending: 0 };
  if (tally.failures > 0 || (succeeded && counted)) return tally;
  console.error(`The ${name} suite did not finish.`);
  return { ...tally, failures: 1 };
}
