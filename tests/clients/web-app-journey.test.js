import assert from "node:assert/strict";
import { test } from "node:test";
import ExcelJS from "exceljs";
import { INSECURE_HOST } from "./support/browser.js";
import { assertSameBytes, noise } from "./support/bytes.js";
import { startNginx } from "./support/nginx.js";
import { downloadBy } from "./support/page.js";
import { startProxy } from "./support/proxy.js";
import { unzip } from "./support/unzip.js";
import { within } from "./support/wait.js";
import { setUpWebApp, WebApp } from "./support/web-app.js";

const { server, open } = await setUpWebApp({ SATCHEL_JOBS__RETRY_DELAY: "50ms" });

const EXAM = "期末试卷（二）.pdf";
const MARKS = "成绩单.xlsx";
const RENAMED = "期中试卷.pdf";
// The first is hashed in several pieces, goes by tus, and is past nginx's default limit on a body.
const FILES = { [EXAM]: noise("exam", 9_000_001), [MARKS]: noise("marks", 20_000), "空.txt": "" };

async function uploadTwice(app, proxy) {
  await server.withoutStore(async () => {
    await app.upload(FILES);
    await app.reaches(EXAM, "Queued");
    await app.row(EXAM).getByText("Queued").waitFor();
  });
  await app.finishes("3 sent · 0 instant · 0 failed");
  for (const name of Object.keys(FILES)) {
    await app.reaches(name, "Stored");
    await app.row(name).getByText("Stored").waitFor();
  }

  const requests = proxy.uploads.length;
  assert.ok(requests > 0);
  await app.upload(FILES);
  await app.answer("Keep both");
  await app.finishes("0 sent · 3 instant · 0 failed");
  await app.reaches(EXAM, "Instant");
  assert.equal(proxy.uploads.length, requests, "no file bytes were sent");
  await app.sees("6 files");
  await app.button("Close", app.tray).click();
}

async function searchAndRename(app) {
  const { page, search } = app;
  await search.fill("试卷");
  await app.lists([EXAM, EXAM]);
  await app.row(EXAM).first().click();
  await page.keyboard.press("F2");
  await page.getByRole("textbox", { name: "New name" }).waitFor();
  // Typing replaces what is selected, which must leave the extension.
  await page.keyboard.insertText("期中试卷");
  await page.keyboard.press("Enter");
  await app.lists([EXAM, RENAMED]);
}

async function exportAndZip(app) {
  await app.page.getByRole("columnheader").locator("label").click();
  const list = await downloadBy(app.button("Export to Excel"));
  const [sheet] = (await new ExcelJS.Workbook().xlsx.load(list.bytes)).worksheets;
  assert.deepEqual(sheet.getColumn(1).values.slice(2), [EXAM, RENAMED]);

  const entries = await unzip((await downloadBy(app.button("Download as ZIP"))).bytes);
  assert.deepEqual(
    entries.map(({ name }) => name),
    [EXAM, RENAMED],
  );
  entries.forEach(({ content }) => assertSameBytes(content, FILES[EXAM]));

  await app.button("Clear selection").click();
  await app.tick(RENAMED);
  const saved = await downloadBy(app.button("Download"));
  assert.equal(saved.name, RENAMED);
  assertSameBytes(saved.bytes, FILES[EXAM]);
}

async function deleteAndUndo(app, otherTab) {
  await app.button("Move to trash").click();
  await app.sees("1 file moved to the trash");
  await Promise.all([app.lists([EXAM]), otherTab.lists([EXAM])]);
  await app.button("Undo").click();
  await Promise.all([app.lists([EXAM, RENAMED]), otherTab.lists([EXAM, RENAMED])]);
}

/** Each gives the app's address, when the server is at `url`. */
const WAYS_IN = {
  "at the root": (t, url) => url,
  "on plain HTTP": (t, url) => url.replace("127.0.0.1", INSECURE_HOST),
  "under a sub-path behind nginx": startNginx,
};

for (const [way, addressOf] of Object.entries(WAYS_IN)) {
  test(`upload, search, rename, export, ZIP, delete and undo ${way}`, async (t) => {
    const proxy = await startProxy(server.url);
    t.after(() => proxy.stop());
    const { app, page } = await open(t, { root: await addressOf(t, proxy.url) });
    assert.equal(await page.evaluate("isSecureContext"), way !== "on plain HTTP");
    await app.sees("No files yet");

    await uploadTwice(app, proxy);
    await searchAndRename(app);
    await exportAndZip(app);
    const otherTab = await WebApp.open(page.context(), page.url());
    await otherTab.lists([EXAM, RENAMED]);
    await deleteAndUndo(app, otherTab);
  });

  test(`uploads carry on across a crash of the server ${way}`, async (t) => {
    const proxy = await startProxy(server.url);
    t.after(() => proxy.stop());
    const { app, drive } = await open(t, { root: await addressOf(t, proxy.url) });
    // One goes by tus, and the other in a multipart request.
    const names = [MARKS, EXAM];
    const stalls = names.map(() => proxy.stallNextUpload());
    await app.upload({ [EXAM]: FILES[EXAM], [MARKS]: FILES[MARKS] });
    await within(Promise.all(stalls.map(({ reached }) => reached)), "the requests to arrive");

    await server.crash(async () => {
      stalls.forEach(({ release }) => release());
      await app.sees("No connection to the server");
      for (const name of names) await app.reaches(name, "Reconnecting");
    });
    await app.finishes("2 sent · 0 instant · 0 failed");
    await app.lists(names);
    await app.page.getByText("No connection to the server").waitFor({ state: "detached" });
    assert.deepEqual(await drive.names(), names);
    for (const name of names) assertSameBytes(await drive.read(name), FILES[name]);
  });
}
