// `npm run bench [-- NAME...]`: builds, and runs each test/bench/NAME.ts in a process of its own.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, command, SetupError } from "./command.js";
import { root } from "./paths.js";
import { run } from "./programs.js";
import { provideAdapter } from "./provision/adapter.js";

const folder = join(root, "test/bench");

await command(async (names) => {
  const known = benchmarks();
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new SetupError(`${unknown} is not a benchmark (${known.join(", ")}).`);
  await build();
  const env = { ...process.env, ...(await provideAdapter()) };

  for (const name of names.length > 0 ? names : known) {
    console.log(`\n=== ${name} ===`);
    if (await run(process.execPath, ["--import=tsx", join(folder, `${name}.ts`)], { cwd: root, env })) continue;
    console.error(`The ${name} benchmark did not finish.`);
    process.exitCode = 1;
  }
});

/** A file that exports something serves the benchmarks, and is not one. */
function benchmarks() {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".ts") && !/^export /m.test(readFileSync(join(folder, file), "utf8")))
    .map((file) => file.slice(0, -".ts".length));
}
