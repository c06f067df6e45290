// Finds, runs and stops other programs.
import { once } from "node:events";
import { constants } from "node:os";
import spawn from "cross-spawn";
import which from "which";
import { root } from "./paths.js";

/** The path of the first of these programs that is installed. */
export function findProgram(...names) {
  return names.map((name) => name && which.sync(name, { nothrow: true })).find(Boolean);
}

/** Runs a program on this terminal, and says whether it succeeded. */
export async function run(program, args, options) {
  const [status] = await once(spawn(program, args, { cwd: root, stdio: "inherit", ...options }), "exit");
  return status === 0;
}

/** Runs a program quietly. */
export function capture(program, args, options) {
  const { status, stdout, stderr, error } = spawn.sync(program, args, { cwd: root, encoding: "utf8", ...options });
  return { ok: status === 0, status, stdout: stdout ?? "", stderr: error?.message ?? stderr };
}

/** Runs a program quietly, and returns what it printed, or throws it. */
export function output(program, args, options) {
  const { ok, stdout, stderr } = capture(program, args, options);
  if (!ok) throw new Error(`${program} ${args.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** Starts a POSIX server in a process group of its own, which ends with `stop()` or with this process. */
export function startServer(program, args, options) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], ...options, detached: true });
  const exited = new Promise((resolve) => child.once("exit", resolve).once("error", resolve));
  const kill = () => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // The whole group has ended already.
    }
  };
  exitOnSignals();
  process.prependListener("exit", kill);
  return {
    child,
    exited,
    async stop() {
      process.off("exit", kill);
      kill();
      await exited;
    },
  };
}

/** A signal's default action skips the exit handlers, which stop servers and remove temporary folders. */
export function exitOnSignals() {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.off(signal, exitBySignal).on(signal, exitBySignal);
}

function exitBySignal(signal) {
  process.exit(128 + constants.signals[signal]);
}
