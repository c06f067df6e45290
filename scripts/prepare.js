// npm runs this after `npm ci`, before `npm pack`, and in its own clone when it installs from a git URL.
// It imports nothing but Node before the dependencies are known to be there.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, realpathSync, renameSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { manifest, root } from "./paths.js";

// For `npm install --global GIT_URL`, npm prepares its clone with an install that inherits `--global` by mistake.
// That leaves the clone with no dependencies, and puts a link to it, soon to dangle, in place of the package's folder.
const preparingClone = Boolean(process.env._PACOTE_NO_PREPARE_);
if (preparingClone && !existsSync(join(root, "node_modules/esbuild"))) {
  restorePackageFolder();
  execSync("npm ci --global=false --location=project --prefix=. --include=dev --ignore-scripts", { stdio: "inherit" });
}
await import("./build.js");

function restorePackageFolder() {
  const modules = join(process.env.npm_config_global_prefix, process.platform === "win32" ? "" : "lib", "node_modules");
  const folder = join(modules, manifest.name);
  const isLink = lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || realpathSync(folder) !== realpathSync(root)) return;
  // npm has set the real folder aside under its name and a hash of 8 characters.
  const setAside = readdirSync(modules).find((name) => name.slice(0, -8) === `.${manifest.name}-`);
  if (!setAside) return;
  unlinkSync(folder);
  renameSync(join(modules, setAside), folder);
}
