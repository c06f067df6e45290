// Installs packages with the operating system's own package manager.
import { capture, findProgram, run } from "../programs.js";

let aptIsUpdated = false;

/**
 * Installs with the first of the named managers that this machine has and this user may use without a password.
 * @param {{ apt?: string[], dnf?: string[], brew?: string[] }} packages
 * @returns {Promise<boolean>} whether they are now installed
 */
export async function installSystemPackages({ apt, dnf, brew }) {
  if (apt && findProgram("apt-get") && mayAdminister()) {
    announce(apt, "apt");
    aptIsUpdated ||= await aptGet("update");
    return aptGet("install", "--yes", "--no-install-recommends", ...apt);
  }
  if (dnf && findProgram("dnf") && mayAdminister()) {
    announce(dnf, "dnf");
    return runAsRoot("dnf", "install", "--assumeyes", "--quiet", ...dnf);
  }
  if (brew && findProgram("brew")) {
    announce(brew, "Homebrew");
    return run("brew", ["install", ...brew]);
  }
  return false;
}

export function mayAdminister() {
  return isRoot() || capture("sudo", ["-n", "true"]).ok;
}

export function announce(packages, source) {
  console.error(`Installing ${packages.join(", ")} with ${source}...`);
}

function isRoot() {
  return process.getuid?.() === 0;
}

function aptGet(...args) {
  return runAsRoot("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120", ...args);
}

function runAsRoot(...line) {
  const [program, ...args] = isRoot() ? line : ["sudo", "-n", ...line];
  return run(program, args, { stdio: ["ignore", "ignore", "inherit"] });
}
