import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../paths.js";

/** Nothing opens by itself, and nothing asks the network. */
const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.enableExperiments": false,
  "chat.disableAIFeatures": true,
  "security.workspace.trust.enabled": false,
  "extensions.ignoreRecommendations": true,
  "extensions.autoCheckUpdates": false,
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
};

/** A fresh VS Code profile, so that the user's own settings and extensions are neither read nor changed. */
export function createProfile(settings = {}) {
  const folder = temporaryFolder("profile");
  const userData = join(folder, "data");
  mkdirSync(join(userData, "User"), { recursive: true });
  writeFileSync(join(userData, "User/settings.json"), JSON.stringify({ ...quietSettings, ...settings }, null, 2));
  return { folder, args: [`--user-data-dir=${userData}`, `--extensions-dir=${join(folder, "extensions")}`] };
}
