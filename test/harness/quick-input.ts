// VS Code's picker: the palette, Go to File, and the lists that commands open.
import type { Page } from "playwright-core";
import { eventually } from "./eventually.ts";

/** Opens the picker, types a query, and takes the row with this label. */
export async function quickOpen(page: Page, query: string, label: string): Promise<void> {
  // The list is made when the picker opens, so a command that is registered a moment later needs another try.
  await eventually(async () => {
    if (await page.locator(".quick-input-widget").isVisible()) await page.keyboard.press("Escape");
    // A click works wherever the focus is, while a webview passes keys on late or not at all.
    await page.locator(".command-center-quick-pick").click({ timeout: 5000 });
    await search(page, query, label, 5000);
  });
  await row(page, label).click();
}

/** Takes the row with this label in the picker that a command is opening. */
export async function choose(page: Page, placeholder: RegExp, label: string): Promise<void> {
  await page.locator(".quick-input-widget").getByPlaceholder(placeholder).waitFor();
  await search(page, label, label);
  await row(page, label).click();
}

async function search(page: Page, query: string, label: string, timeout?: number) {
  await page.locator(".quick-input-box input").fill(query, { timeout });
  await row(page, label).waitFor({ timeout });
}

function row(page: Page, label: string) {
  const labels = page.locator(".quick-input-list .label-name");
  return labels.filter({ has: page.getByText(label, { exact: true }) }).first();
}
