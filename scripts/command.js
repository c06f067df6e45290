// What the npm commands share.
import { join } from "node:path";
import { root } from "./paths.js";
import { exitOnSignals, run } from "./programs.js";

/** A failure that the user can mend, so it is shown without a stack. */
export class SetupError extends Error {}

export async function command(main) {
  exitOnSignals();
  try {
    await main(process.argv.slice(2));
  } catch (error) {
    console.error(error instanceof SetupError ? error.message : error);
    process.exit(1);
  }
}

export async function build() {
  if (!(await run(process.execPath, [join(root, "scripts/build.js")]))) throw new SetupError("The build failed.");
}
