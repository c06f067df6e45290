import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "..");
export const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** What this checkout generates: test bundles, screenshots. */
export const checkoutCache = join(root, ".cache");

/** Installed programs are kept for the user, so that a second clone finds them. */
export const userCache = resolve(
  process.env.WGSL_LAB_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "wgsl-lab"),
);

let temporaryRoot;

/** A new folder that only this user can read, removed when the process exits. */
export function temporaryFolder(name) {
  if (!temporaryRoot) {
    temporaryRoot = realpathSync(mkdtempSync(join(tmpdir(), "wgsl-lab-")));
    process.on("exit", () => rmSync(temporaryRoot, { recursive: true, force: true, maxRetries: 5 }));
  }
  return mkdtempSync(join(temporaryRoot, `${name}-`));
}
