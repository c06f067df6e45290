import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { sourceTooLarge, unreadable } from "../diagnostics/running.ts";
import { describeFailure } from "../lab/files.ts";
import { maxSourceSize } from "../source/source.ts";

/** The files named, and the `.wgsl` files below the folders named, outside hidden folders and `node_modules`. */
export async function findShaders(paths: readonly string[]): Promise<string[]> {
  const below = async (folder: string): Promise<string[]> => {
    // A folder that cannot be listed is reported when it is read as a file.
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => undefined);
    if (!entries) return [folder];
    const found = entries
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map(async (entry) => {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) return /^(\.|node_modules$)/.test(entry.name) ? [] : below(path);
        return /\.wgsl$/i.test(entry.name) ? [path] : [];
      });
    return (await Promise.all(found)).flat();
  };
  return [...new Set((await Promise.all(paths.map(below))).flat())];
}

/** A file's text, or why it cannot be had. */
export async function readShader(path: string): Promise<string | Diagnostic> {
  try {
    const { size } = await stat(path);
    if (size > maxSourceSize) return sourceTooLarge(size, maxSourceSize);
    const text = await readFile(path, "utf8");
    return text.includes("\0")
      ? unreadable("This is not UTF-8 text. If it was saved as UTF-16, save it as UTF-8.")
      : text;
  } catch (thrown) {
    return unreadable(`Cannot read this file: ${describeFailure(thrown)}`);
  }
}
