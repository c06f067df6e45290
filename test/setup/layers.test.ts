import assert from "node:assert/strict";
import { ESLint } from "eslint";
import ts from "typescript-eslint";
import { root } from "../../scripts/paths.js";

describe("the linter's layer rules", () => {
  // These files do not exist, so they have no types.
  const eslint = new ESLint({ cwd: root, overrideConfig: ts.configs.disableTypeChecked });

  async function forbidden(filePath: string, code: string) {
    const [{ messages }] = await eslint.lintText(code, { filePath });
    return messages.some(({ ruleId }) => ruleId?.startsWith("no-restricted-"));
  }

  const modules = ["vscode", "wesl", "node:fs", "path"];
  const allowed = {
    "src/editor/a.ts": ["vscode", "node:fs", "path"],
    "src/lab/dawn/a.ts": ["node:fs", "path"],
    "src/wgsl/a.ts": ["wesl"],
    "src/source/a.ts": ["wesl"],
    "src/gpu/a.ts": [],
    "webview/a.tsx": [],
  };
  for (const [file, names] of Object.entries<string[]>(allowed)) {
    it(`let ${file} import ${names.join(", ") || "none of them"}`, async () => {
      for (const name of modules) {
        assert.equal(await forbidden(file, `import "${name}";`), !names.includes(name), name);
        assert.equal(await forbidden(file, `await import("${name}");`), !names.includes(name), name);
      }
    });
  }
});
