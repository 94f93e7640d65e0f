// Measures the first screen's script, and a drop of many small files. It fails past a budget.
/* global document, requestAnimationFrame, window */
import assert from "node:assert/strict";
import { cpus, loadavg } from "node:os";
import { test } from "node:test";
import { noise } from "./support/bytes.js";
import { dropFiles, onDisk } from "./support/page.js";
import { setUpWebApp } from "./support/web-app.js";

const FILES = 10_000;
const FILE_BYTES = 4096;

const { open } = await setUpWebApp();
console.log(`${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(2)}`);

test("the first screen needs under 300 KiB of compressed script", async (t) => {
  const { page } = await open(t, { names: ["a.txt"] });
  const resources = await page.evaluate(() =>
    performance.getEntriesByType("resource").map((it) => it.toJSON()),
  );
  const scripts = resources.filter(({ name }) => name.endsWith(".js"));
  const kib = scripts.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0) / 1024;
  t.diagnostic(`${kib.toFixed(0)} KiB in ${scripts.length} scripts`);
  assert.ok(kib > 0 && kib < 300);
});

/** Runs in the page. From the drop until the tray has finished, it notes the time between frames. */
function watchFrames() {
  window.watched = new Promise((resolve) => {
    const gaps = [];
    let [start, last] = [];
    const frame = () => {
      const now = performance.now();
      gaps.push(now - last);
      last = now;
      if (document.querySelector(".tray h2")?.textContent !== "Uploads finished")
        requestAnimationFrame(frame);
      else resolve({ seconds: (last - start) / 1000, gaps });
    };
    const begin = () => {
      start = last = performance.now();
      requestAnimationFrame(frame);
    };
    window.addEventListener("drop", begin, { capture: true, once: true });
  });
}

/** Drops `paths`, gives any `answer`, and holds the time until these `counts` to its budget. */
async function measure(t, app, { round, paths, answer, counts }) {
  await app.page.evaluate(watchFrames);
  await dropFiles(app.page, paths);
  if (answer) await app.answer(answer);
  const { seconds, gaps } = await app.page.evaluate(() => window.watched);
  await app.finishes(counts);
  await app.button("Close", app.tray).click();

  gaps.sort((a, b) => a - b);
  const gap = (share) => gaps[Math.floor(share * (gaps.length - 1))].toFixed(0);
  t.diagnostic(
    `${round}: ${seconds.toFixed(1)} s; between frames: median ${gap(0.5)} ms, 99th percentile ${gap(0.99)} ms, longest ${gap(1)} ms`,
  );
  assert.ok(seconds < 60);
  assert.ok(gaps.at(-1) < 1000);
}

function homework(t, folderOf) {
  const contents = Array.from({ length: FILES }, (_, n) => [
    `${folderOf(n)}作业 ${n}.docx`,
    noise(String(n), FILE_BYTES),
  ]);
  return onDisk(t, Object.fromEntries(contents));
}

const ALL_SENT = "10,000 sent · 0 instant · 0 failed";
const countOf = async (drive) => (await drive.query("{ files { totalCount } }")).files.totalCount;

test(`${FILES} small files finish within a minute, on a page that keeps drawing`, async (t) => {
  const { app, drive } = await open(t);
  const paths = await homework(t, () => "");
  await measure(t, app, { round: "new", paths, counts: ALL_SENT });
  const counts = "0 sent · 10,000 instant · 0 failed";
  await measure(t, app, { round: "again", paths, answer: "Keep both", counts });
  assert.equal(await countOf(drive), 2 * FILES);
});

test("so does one folder that holds them in 250 others", async (t) => {
  const { app, drive } = await open(t);
  const paths = await homework(t, (n) => `作业/${n % 250} 班/`);
  await measure(t, app, { round: "new", paths, counts: ALL_SENT });
  const counts = "0 sent · 0 instant · 0 failed · 10,000 skipped";
  await measure(t, app, { round: "again", paths, answer: "Skip", counts });
  assert.equal(await countOf(drive), FILES);
});
