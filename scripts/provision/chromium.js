import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { SetupError } from "../command.js";
import { root } from "../paths.js";
import { capture, findProgram, run } from "../programs.js";
import { announce, installSystemPackages, mayAdminister } from "./system.js";

const candidates = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** The path of a Chromium that starts, installed if there is none. */
export async function provideChromium() {
  const chosen = process.env.WGSL_LAB_CHROMIUM;
  if (chosen) {
    if (!findProgram(chosen)) throw new SetupError(`WGSL_LAB_CHROMIUM is ${chosen}, which is not a program.`);
    return findProgram(chosen);
  }
  const found = findChromium() ?? (await installFromSystem()) ?? (await installFromPlaywright());
  if (found) return found;
  throw new SetupError(
    "Chromium could not be installed. Install it (`sudo apt-get install chromium`), " +
      "or set WGSL_LAB_CHROMIUM to the path of Chrome or Chromium.",
  );
}

function findChromium() {
  // Ubuntu's package is a stub that fails where snaps do not run, so finding the file is not enough.
  return [...candidates.map((name) => findProgram(name)), chromium.executablePath()].find(
    (path) => path && existsSync(path) && capture(path, ["--version"]).ok,
  );
}

async function installFromSystem() {
  await installSystemPackages({ apt: ["chromium", "fonts-dejavu-core"], dnf: ["chromium"] });
  return findChromium();
}

async function installFromPlaywright() {
  announce(["chromium"], "Playwright");
  const libraries = findProgram("apt-get") && mayAdminister() ? ["--with-deps"] : [];
  const cli = join(root, "node_modules/playwright-core/cli.js");
  await run(process.execPath, [cli, "install", "--no-shell", ...libraries, "chromium"]);
  return findChromium();
}
