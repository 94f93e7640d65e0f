import assert from "node:assert/strict";
import { test } from "node:test";
import ExcelJS from "exceljs";
import { downloadBy } from "./support/page.js";
import { unzip } from "./support/unzip.js";
import { eventually } from "./support/wait.js";
import { setUpWebApp } from "./support/web-app.js";

const { server, open } = await setUpWebApp({ SATCHEL_LIMITS__BATCH_ITEMS: "20" });

const numbered = (count) => Array.from({ length: count }, (_, index) => `第${index + 1}课.docx`);
const TRASH = "mutation ($ids: [ID!]!) { deleteFiles(ids: $ids) { error { code } } }";

test("order, page, filter and layout live in the URL", async (t) => {
  const lessons = numbered(53);
  const { app, page } = await open(t, { names: [...lessons, "photo.JPG"] });
  await page.getByRole("columnheader", { name: "Modified" }).click();
  await app.choose(app.button("Type"), "Documents");
  lessons.reverse();
  await app.lists(lessons.slice(0, 50));
  await app.link("Page 2").click();
  await page.getByRole("radio", { name: "Grid" }).click();
  assert.equal(
    new URL(page.url()).search,
    "?layout=grid&sort=modified_at&direction=desc&type=document&page=2",
  );

  await page.reload();
  await app.lists(lessons.slice(50));
  await app.sees("51–53 of 53 files");
  await page.goBack();
  await page.goBack();
  await app.lists(lessons.slice(0, 50));
  await app.choose(app.button("Type: Documents"), "Images");
  await app.lists(["photo.JPG"]);
  await app.choose(app.button("Modified"), "Before this year");
  await app.sees("No files match");
  await app.button("Clear filters").click();
  await app.sees("1–50 of 54 files");
});

test("a URL with nonsense, or a page past the end, still shows the files", async (t) => {
  const { app } = await open(t, { names: ["a.txt"], query: "?page=1e99&sort=x&size=-1&type=%00" });
  await app.lists(["a.txt"]);
});

test("search waits for an input method to finish its word", async (t) => {
  const { app, page } = await open(t, { names: ["试卷.pdf", "notes.txt"] });
  const searches = new Set();
  page.on("request", (request) => searches.add(request.postDataJSON()?.variables?.filter?.search));
  const keyboard = await page.context().newCDPSession(page);
  await page.clock.install();
  await page.keyboard.press("/");
  await keyboard.send("Input.imeSetComposition", {
    text: "shi'juan",
    selectionStart: 8,
    selectionEnd: 8,
  });
  await page.clock.runFor(2000);
  assert.equal(await app.search.inputValue(), "shi'juan");
  await keyboard.send("Input.insertText", { text: "试卷" });
  await app.lists(["试卷.pdf"]);
  assert.deepEqual([...searches].filter(Boolean), ["试卷"]);

  await app.search.fill("note");
  await app.lists(["notes.txt"]);
  await app.search.fill("sj");
  await app.lists(["试卷.pdf"]);
  assert.equal(await page.getByRole("button", { name: "Search engine" }).count(), 0);
});

test("all matching files go into a ZIP or an export, beyond the page", async (t) => {
  const lessons = numbered(52);
  const { app, page } = await open(t, { names: [...lessons, "other.txt"], query: "?search=课" });
  await app.tick(lessons[0]);
  await page.keyboard.press("ControlOrMeta+a");
  await app.sees("50 selected");
  await app.button("Select all 52").click();
  await app.sees("52 selected");
  assert.equal(await app.button("Download").count(), 0);

  const entries = await unzip((await downloadBy(app.button("Download as ZIP"))).bytes);
  assert.deepEqual(entries.map(({ name }) => name).sort(), lessons.sort());
  const { bytes } = await downloadBy(app.button("Export to Excel"));
  assert.equal((await new ExcelJS.Workbook().xlsx.load(bytes)).worksheets[0].rowCount, 1 + 52);
});

test("several files download one by one", async (t) => {
  const { app, page } = await open(t, { names: ["甲.txt", "乙.txt", "丙.txt"] });
  const saved = [];
  page.on("download", (download) => saved.push(download.suggestedFilename()));
  await app.tick("甲.txt", "丙.txt");
  await app.button("Download").click();
  await eventually("two downloads", () => saved.length === 2);
  assert.deepEqual(saved.sort(), ["丙.txt", "甲.txt"]);
});

test("the trash restores, deletes forever and empties, in batches", async (t) => {
  const lessons = numbered(45);
  const { app, page, drive } = await open(t, { names: lessons });
  await page.getByRole("columnheader").locator("label").click();
  await app.button("Move to trash").click();
  await app.sees("45 files moved to the trash");
  await app.link("Trash").click();
  await app.sees("deleted forever after 30 days");

  await app.command(lessons[0], "Restore");
  await app.sees("1 file restored");
  await app.command(lessons[1], "Delete forever");
  await app.button("Cancel").click();
  await app.command(lessons[2], "Delete forever");
  await app.button("Delete forever", page.getByRole("alertdialog")).click();
  await app.sees("1 file deleted forever");

  await app.button("Empty trash").click();
  await app.button("Delete forever", page.getByRole("alertdialog")).click();
  await app.sees("The trash has been emptied");
  await app.sees("The trash is empty");
  assert.deepEqual(await drive.names(), [lessons[0]]);
});

test("the keyboard alone selects, previews, renames, deletes and undoes", async (t) => {
  const { app, page, drive } = await open(t, { names: ["c.txt", "b.tar.gz", "a.txt"] });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const focusIsOn = (name) => app.row(name).and(page.locator(":focus")).waitFor();
  await app.button("Status").focus();
  await press("Tab");
  await focusIsOn("a.txt");
  await press("Enter");
  await app.dialog.locator("pre").getByText("a.txt").waitFor();
  await press("Escape");
  await focusIsOn("a.txt");

  await press("ArrowDown", "F2");
  await page.keyboard.type("x/");
  await press("Enter");
  await app.sees("without / or \\");
  await press("Backspace", "ArrowLeft", "w", "Enter");
  await app.lists(["a.txt", "c.txt", "wx.gz"]);
  await focusIsOn("wx.gz");
  await press("F2", "z", "Escape");
  await focusIsOn("wx.gz");

  await press("Shift+F10");
  await page.getByRole("menuitem", { name: "Rename" }).waitFor();
  await press("Escape");
  await focusIsOn("wx.gz");
  await press("Shift+ArrowUp", "Delete");
  await app.sees("2 files moved to the trash");
  await app.lists(["a.txt"]);
  await press("ControlOrMeta+z");
  await app.sees("2 files restored");
  assert.deepEqual(await drive.names(), ["a.txt", "c.txt", "wx.gz"]);
});

test("other people's changes appear, and a file that leaves is no longer selected", async (t) => {
  const { app, drive, files } = await open(t, { names: ["a.txt", "b.txt"] });
  await app.tick("a.txt", "b.txt");
  const markup = "<img src=x onerror=alert(1)>.txt";
  await drive.upload(markup, "text");
  await app.lists([markup, "a.txt", "b.txt"]);
  await app.sees("2 selected");
  await drive.query(TRASH, { ids: [files[0].id] });
  await app.lists([markup, "b.txt"]);
  await app.sees("1 selected");
  await app.sees("14 B used");
});

test("an expired cursor makes the app list again", async (t) => {
  const { app, page, drive } = await open(t);
  let expire;
  await page.routeWebSocket(/graphql/, (socket) => {
    const upstream = socket.connectToServer();
    socket.onMessage((message) => {
      const { id, type } = JSON.parse(message);
      if (type !== "subscribe" || expire) return upstream.send(message);
      const payload = [{ message: "Expired.", extensions: { code: "CURSOR_EXPIRED" } }];
      expire = () => socket.send(JSON.stringify({ id, type: "error", payload }));
    });
  });
  await page.reload();
  await eventually("the subscription", () => expire);
  await drive.fill(["missed.txt"]);
  expire();
  await app.lists(["missed.txt"]);
  await drive.fill(["later.txt"]);
  await app.lists(["later.txt", "missed.txt"]);
});

test("the list stays while the server is away, and is live again afterwards", async (t) => {
  const { app, page, drive } = await open(t, { names: ["a.txt"] });
  await server.crash(async () => {
    await app.sees("No connection to the server");
    await page.waitForEvent("requestfailed");
    await app.command("a.txt", "Move to trash");
    await app.sees("1 file could not be changed. The server cannot be reached.");
    await app.lists(["a.txt"]);
  });
  await page.getByText("No connection to the server").waitFor({ state: "detached" });
  await drive.fill(["b.txt"]);
  await app.lists(["a.txt", "b.txt"]);
});

test("a list that cannot be loaded says so, and can be tried again", async (t) => {
  const { app, page, drive, files } = await open(t, { names: ["a.txt"] });
  await drive.stored(files[0].id);
  await drive.query(TRASH, { ids: [files[0].id] });
  await page.route("**/graphql", (route) => route.abort());
  await app.link("Trash").click();
  await app.sees("The server cannot be reached.");
  await page.unroute("**/graphql");
  await app.button("Try again").click();
  await app.lists(["a.txt"]);
});
