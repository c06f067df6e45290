// Reads the Problems view.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { eventually } from "./eventually.ts";

export interface Problem {
  file: string;
  severity: string;
  message: string;
  source: string;
  code: string;
  /** Both count from 1. */
  line: number;
  column: number;
}

export async function readProblems(page: Page, ready: (problems: Problem[]) => boolean): Promise<Problem[]> {
  await page.locator(".markers-panel").waitFor();
  return eventually(async () => {
    const problems = await visibleProblems(page);
    assert.ok(ready(problems), `The Problems list stayed at ${JSON.stringify(problems, null, 2)}`);
    return problems;
  });
}

async function visibleProblems(page: Page): Promise<Problem[]> {
  const rows = await page.locator(".markers-panel .monaco-list-row").evaluateAll((elements) =>
    elements.map((row) => ({
      index: Number(row.getAttribute("data-index")),
      level: Number(row.getAttribute("aria-level")),
      icon: row.querySelector(".marker-icon .codicon")?.className ?? "",
      texts: [".label-name", ".marker-message", ".marker-source", ".marker-code", ".marker-line"].map((selector) =>
        Array.from(row.querySelectorAll(selector), (part) => part.textContent).join("\n"),
      ),
    })),
  );

  const problems: Problem[] = [];
  let file = "";
  for (const { level, icon, texts } of rows.sort((a, b) => a.index - b.index)) {
    const [name, message, source, code, position] = texts;
    if (level === 1) file = name;
    if (level !== 2) continue;
    const [line, column] = position.match(/\d+/g)!.map(Number);
    problems.push({ file, severity: /codicon-(\w+)/.exec(icon)![1], message, source, code, line, column });
  }
  return problems;
}
