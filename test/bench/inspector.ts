// The inspector in a real VS Code: a large buffer against a small one, what crosses to the webview, and its memory.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { counting } from "../browser/inspector-shaders.ts";
import { inspectorOf } from "../browser/inspector.ts";
import { launch } from "../harness/workbench.ts";
import { median, printHardware, table } from "./timing.ts";

const lengths = { "small.wgsl": 1000, "large.wgsl": 2 ** 24 };
const files = Object.fromEntries(
  Object.entries({ ...lengths, "often.wgsl": 2 ** 18 }).map(([file, n]) => [file, counting(n)]),
);
const rounds = 15;

/** Runs in the page. Times it from the news of a result to the first answered page. */
function watch(main) {
  const log = (window.log = { times: [] });
  let job, since;
  new MutationObserver(() => {
    const shown = main.querySelector(".data")?.dataset.job;
    if (shown && shown !== job && main.querySelector('[data-status="finished"]'))
      [job, since] = [shown, performance.now()];
    if (!since || !main.querySelector('.grid[aria-busy="false"] td.after:not(:empty)')) return;
    log.times.push(performance.now() - since);
    since = undefined;
  }).observe(main, { subtree: true, childList: true, attributes: true });
}

/** Counts all that passes between the browser and the server, of which the webview's messages are a part. */
async function meter(page) {
  const session = await page.context().newCDPSession(page);
  const traffic = { bytes: 0 };
  for (const event of ["Network.webSocketFrameReceived", "Network.webSocketFrameSent"])
    session.on(event, ({ response }) => (traffic.bytes += Buffer.byteLength(response.payloadData, "base64")));
  await session.send("Network.enable");
  // A socket is seen only if it is opened later.
  await page.reload();
  await page.waitForFunction(() => performance.getEntriesByName("code/didLoadExtensions").length > 0);
  return { traffic, session };
}

/** MiB that the browser, the server and the engines, all of which descend from this process, keep resident. */
function resident() {
  const all = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const processes = all.map((line) => line.trim().split(/\s+/).map(Number));
  const below = (parent) =>
    processes.reduce((sum, [pid, ppid, rss]) => sum + (ppid === parent ? rss + below(pid) : 0), 0);
  return Math.round(below(process.pid) / 1024);
}

async function measure(engine) {
  const settings = { "wgslLab.engine": engine, "wgslLab.checks": false, "wgslLab.timeout": 60 };
  const workbench = await launch({ files, settings });
  try {
    const { traffic, session } = await meter(workbench.page);
    const { panel, show, rerun, row, tab, says } = inspectorOf(workbench);
    const main = panel.locator("main");
    const settled = () => panel.locator('[aria-busy="true"]').first().waitFor({ state: "detached", timeout: 120_000 });
    await show("small.wgsl");
    await main.evaluate(watch);

    // They take turns, so that a change in the machine's load hits both alike. The first round warms up.
    const times = Object.fromEntries(Object.keys(lengths).map((file) => [file, []]));
    for (let round = 0; round <= rounds; round++) {
      for (const file of Object.keys(lengths)) {
        await show(file);
        await settled();
        await main.evaluate(runOnce);
        if (round > 0) times[file].push(await main.evaluate(() => window.log.times.at(-1)));
      }
    }

    const [firstPage, crossed] = [{}, {}];
    for (const [file, length] of Object.entries(lengths)) {
      firstPage[file] = median(times[file]);
      await show(file);
      await settled();
      const before = traffic.bytes;
      await rerun();
      await panel.locator(".grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
      await row(length - 1, length - 1, 0, length - 1);
      await says('[data-figure="max"]', `max ${length - 1}`);
      for (const view of ["Image", "Plot", "Histogram"]) {
        await tab(view);
        await settled();
      }
      crossed[file] = (traffic.bytes - before) / 1024;
      assert.ok(crossed[file] > 0);
    }

    await show("often.wgsl");
    const memory = [];
    for (let run = 1; run <= 220; run++) {
      await main.evaluate(runOnce);
      if (run % 100 !== 20) continue;
      await session.send("HeapProfiler.collectGarbage");
      const { usedSize } = await session.send("Runtime.getHeapUsage");
      memory.push(`${(usedSize / 2 ** 20).toFixed(1)} / ${resident()}`);
    }
    return { firstPage, crossed, memory };
  } finally {
    await workbench.close();
  }
}

/** Runs in the page: clicks Run, and waits until all of the new result is shown. */
function runOnce(main) {
  const last = main.querySelector(".data")?.dataset.job;
  main.querySelector(".go").click();
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      const done = main.querySelector(`[data-status="finished"] ~ .data:not([data-job="${last}"])`);
      if (done && !done.querySelector('[aria-busy="true"]')) resolve(observer.disconnect());
    });
    observer.observe(main, { subtree: true, childList: true, attributes: true });
  });
}

const results = [];
for (const engine of ["webview", "native"]) results.push({ engine, ...(await measure(engine)) });

printHardware("code-server in Chromium");
const pages = table(
  "Engine",
  "First page of 1,000",
  "of 16,777,216",
  "Ratio",
  "KiB to run and view 1,000",
  "16,777,216 (65,536 KiB)",
);
for (const { engine, firstPage, crossed } of results) {
  const [small, large] = Object.values(firstPage);
  pages(engine, small, large, large / small, ...Object.values(crossed));
}
const memories = table(
  "Engine",
  "MiB in the page's heap / in all processes, warm",
  "100 runs of 1 MiB later",
  "200 later",
);
for (const { engine, memory } of results) memories(engine, ...memory);
