// Desktop VS Code: the user's own, or a download.
import { downloadAndUnzipVSCode, ProgressReportStage } from "@vscode/test-electron";
import { SetupError } from "../command.js";
import { userCache } from "../paths.js";
import { capture, findProgram } from "../programs.js";
import { announce, installSystemPackages } from "./system.js";

const version = "1.114.0";

/** The library's own reporter leaves a spinner running for ever when there is no network. */
const reporter = {
  report: ({ stage }) => stage === ProgressReportStage.ResolvingCDNLocation && announce(["VS Code"], "test-electron"),
  error() {},
};

/** `WGSL_LAB_VSCODE=browser` passes over the desktop program even where there is one. */
export function prefersBrowser() {
  return process.env.WGSL_LAB_VSCODE === "browser";
}

export function hasDisplay() {
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** The command line of the user's own VS Code, if they have one. */
export function findDesktop() {
  const macApplication = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code";
  return findProgram("code", macApplication, "code-insiders", "codium");
}

/** The executable of a downloaded VS Code that can start here. Throws where there can be none. */
export async function downloadDesktop() {
  const executable = await downloadAndUnzipVSCode({ version, cachePath: userCache, reporter });
  if (process.platform !== "linux") return executable;

  const starts = () => capture(executable, ["--version"], { env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" } }).ok;
  const libraries = ["libgtk-3-0", "libnss3", "libgbm1", "libasound2-dev", "libxkbfile1"];
  if (!starts() && !((await installSystemPackages({ apt: libraries })) && starts())) {
    throw new SetupError(`VS Code lacks libraries: \`sudo apt-get install ${libraries.join(" ")}\``);
  }
  return executable;
}

/** The path of Xvfb, which stands in for a display. */
export async function provideXvfb() {
  if (!findProgram("Xvfb")) await installSystemPackages({ apt: ["xvfb"], dnf: ["xorg-x11-server-Xvfb"] });
  const xvfb = findProgram("Xvfb");
  if (!xvfb) throw new SetupError("there is no display, and no Xvfb: `sudo apt-get install xvfb`");
  return xvfb;
}
