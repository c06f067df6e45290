import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { root } from "./paths.js";

const dist = join(root, "dist");

/** Writes beside the bundles the licences of the libraries in them, which their source maps name. */
export function writeNotices() {
  const sources = globSync("*.map", { cwd: dist, absolute: true }).flatMap((map) => readJson(map).sources);
  const packages = new Set(sources.flatMap((source) => packageFolder(source) ?? []));
  const notices = [...packages].map(notice).sort();
  const text = ["WGSL Lab bundles the following libraries.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`);
  writeFileSync(join(dist, "ThirdPartyNotices.txt"), `${text}\n`);
}

/** The innermost installed package: a library's own source map may name packages that it was built from. */
function packageFolder(source) {
  return [...source.matchAll(/node_modules\/(@[^/]+\/)?[^/]+/g)]
    .map((match) => resolve(dist, source.slice(0, match.index + match[0].length)))
    .findLast((folder) => existsSync(join(folder, "package.json")));
}

function notice(folder) {
  const { name, version, license, repository } = readJson(join(folder, "package.json"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (!license && texts.length === 0) throw new Error(`${name} is bundled, but states no licence.`);
  const heading = `${name} ${version} (${license ?? "see below"})`;
  return [heading, repository?.url ?? repository, ...texts].filter(Boolean).join("\n\n");
}

function readJson(file) {
  return JSON.parse(readFileSync(file, "utf8"));
}
