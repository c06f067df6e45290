// The suites that Mocha runs in plain Node. `.mocharc.json` holds their options.
import { join } from "node:path";
import { root } from "../paths.js";
import { run } from "../programs.js";
import { provideChromium } from "../provision/chromium.js";
import { provideCodeServer } from "../provision/code-server.js";
import { createVsix } from "../vsix.js";

export function runInNode(files, flags, variables) {
  const mocha = join(root, "node_modules/mocha/bin/mocha.js");
  const strict = process.env.CI ? ["--forbid-only"] : [];
  return run(process.execPath, [mocha, ...files, ...strict, ...flags], { env: { ...process.env, ...variables } });
}

/** Installs and packs beforehand, so that neither counts against a test's time. */
export async function runInBrowser(files, flags, variables) {
  await provideCodeServer();
  await provideChromium();
  return runInNode(files, ["--timeout=120s", "--slow=20s", ...flags], {
    ...variables,
    WGSL_LAB_VSIX: await createVsix(),
  });
}
