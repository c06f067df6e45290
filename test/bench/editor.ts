// In a real VS Code in a browser: the time from a keystroke to its squiggle.
import { launch } from "../harness/workbench.ts";
import { median, printHardware, table } from "./timing.ts";

function shader(lines: number): string {
  const functions = Array.from(
    { length: Math.floor(lines / 8) },
    (_, n) => `fn step${n}(i: u32, x: f32) -> f32 {
  var sum = x;
  for (var k = 0u; k < 4u; k++) {
    sum += data[(i + k) % arrayLength(&data)] * ${n}.5;
  }
  return select(sum, -sum, i % ${n + 2}u == 0u);
}
`,
  );
  return `const typed = 1;
@group(0) @binding(0) var<storage, read> data: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&out) { out[id.x] = step0(id.x, 1); }
}
${functions.join("\n")}
//@ data = random(4096)
`;
}

const sizes = [100, 1000, 10_000];
const workbench = await launch({ files: Object.fromEntries(sizes.map((lines) => [`${lines}.wgsl`, shader(lines)])) });
const { page } = workbench;
const p95 = (times: number[]) => times.toSorted((a, b) => a - b)[Math.ceil(0.95 * times.length) - 1];

/** Presses a key, and measures in the page until a squiggle has come or gone. */
async function press(key: string, squiggles: boolean): Promise<number> {
  await page.evaluate(`window.latency = new Promise((resolve) => {
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
    new MutationObserver((_, observer) => {
      if (!pressed || !!document.querySelector(".monaco-editor.focused .squiggly-error") !== ${squiggles}) return;
      observer.disconnect();
      resolve(performance.now() - pressed);
    }).observe(document.querySelector(".monaco-editor.focused"), { childList: true, subtree: true });
  }), undefined`);
  await page.keyboard.press(key);
  return page.evaluate("window.latency");
}

try {
  printHardware("code-server in headless Chromium, drawn in software");
  const row = table("Lines", "Keystroke to squiggle", "p95");
  for (const lines of sizes) {
    await workbench.open(`${lines}.wgsl`);
    await page.keyboard.press("End");
    const times = [];
    for (let round = 0; round < 45; round++) {
      // Another text each round, so that no answer comes from a cache.
      await page.keyboard.press("ArrowLeft");
      await page.keyboard.insertText(round % 15 === 0 ? " + 1" : "0");
      await page.keyboard.press("End");
      await page.waitForTimeout(250);
      const ms = await press("$", true);
      await press("Backspace", false);
      if (round >= 5) times.push(ms);
    }
    row(lines, median(times), p95(times));
    await workbench.command("File: Revert File");
  }
} finally {
  await workbench.close();
}
