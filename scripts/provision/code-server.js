import { join } from "node:path";
import { SetupError } from "../command.js";
import { findProgram } from "../programs.js";
import { condaPrefix } from "./conda.js";

/** The command line of code-server, VS Code in a browser. Its version is fixed because tests depend on its markup. */
export async function provideCodeServer() {
  const chosen = process.env.WGSL_LAB_CODE_SERVER;
  if (chosen) {
    if (!findProgram(chosen)) throw new SetupError(`WGSL_LAB_CODE_SERVER is ${chosen}, which is not a program.`);
    return [findProgram(chosen)];
  }
  if (process.platform === "win32") throw new SetupError("code-server has no Windows build. Run this under WSL.");
  const prefix = await condaPrefix("code-server=4.114");
  // The package's own launcher takes whichever Node is on PATH, and splits arguments at spaces.
  return [join(prefix, "bin/node"), join(prefix, "share/code-server/out/node/entry.js")];
}
