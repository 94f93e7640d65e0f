import assert from "node:assert/strict";
import { utimes, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { INSECURE_HOST } from "./support/browser.js";
import { downloadBy, dropFiles, onDisk, pickPaths } from "./support/page.js";
import { startProxy } from "./support/proxy.js";
import { setUpWebApp } from "./support/web-app.js";

const { server, open } = await setUpWebApp();

// A browser reads a folder 100 entries at a time.
const HOMEWORK = Array.from({ length: 120 }, (_, index) => `七年级/作业/${index}.txt`);
const FILES = [...HOMEWORK, "七年级/数学/试卷/期末.docx", "七年级/README", "通知.txt"];
const LITTER = ["七年级/.DS_Store", "七年级/数学/试卷/~$期末.docx", "七年级/照片/Thumbs.db"];
const FOLDERS = ["", "作业/", "数学/", "数学/试卷/", "照片/", "空/", "空/更空/"];
const TREE = [...FILES, ...FOLDERS.map((folder) => `七年级/${folder}`)].sort();

const withOwnNames = (paths) => Object.fromEntries(paths.map((path) => [path, path]));

test("a nested folder is dropped, then again to skip, to replace and to keep both", async (t) => {
  const root = server.url.replace("127.0.0.1", INSECURE_HOST);
  const { app, page, drive } = await open(t, { root });
  const dropped = await onDisk(t, {
    ...withOwnNames([...FILES, ...LITTER]),
    "七年级/空/更空": null,
  });
  const onDiskAt = (name) => path.join(dropped[0], "..", name);
  const written = new Date("2019-06-01T08:00:00Z");
  await utimes(onDiskAt("通知.txt"), written, written);

  await dropFiles(page, dropped);
  await app.finishes("123 sent · 0 instant · 0 failed");
  await app.sees("3 system files left out");
  assert.deepEqual(await drive.tree(), TREE);
  await app.row("通知.txt").getByText("2019").waitFor();
  const { modifiedAt } = (await drive.files()).find(({ name }) => name === "通知.txt");
  assert.equal(Date.parse(modifiedAt), written.getTime());

  await writeFile(onDiskAt("七年级/数学/试卷/期末.docx"), "corrected");
  await writeFile(onDiskAt("七年级/new.txt"), "new");
  await dropFiles(page, dropped);
  await app.sees("123 files are here already");
  await app.answer("Cancel");
  await app.tray.waitFor({ state: "detached" });
  assert.deepEqual(await drive.tree(), TREE);

  await dropFiles(page, dropped);
  await app.answer("Skip");
  await app.finishes("1 sent · 0 instant · 0 failed · 123 skipped");
  assert.notEqual(String(await drive.read("七年级/数学/试卷/期末.docx")), "corrected");

  await dropFiles(page, dropped);
  await app.answer("Replace");
  await app.finishes("0 sent · 0 instant · 0 failed · 1 replaced · 123 unchanged");
  assert.equal(String(await drive.read("七年级/数学/试卷/期末.docx")), "corrected");
  assert.deepEqual(await drive.tree(), [...TREE, "七年级/new.txt"].sort());

  await dropFiles(page, dropped);
  await app.answer("Keep both");
  await app.finishes("0 sent · 124 instant · 0 failed");
  await app.lists(["七年级", "通知.txt", "通知.txt"]);
});

test("a picked folder goes into the open one", async (t) => {
  const { app, page, drive } = await open(t, { names: ["to/a.txt"] });
  const [folder] = await onDisk(t, withOwnNames(["课件/一/b.txt", "课件/.DS_Store"]));
  await app.enter("to");
  await app.button("More ways to add").click();
  await pickPaths(page.getByRole("menuitem", { name: "Upload a folder" }), folder);
  await app.finishes("1 sent · 0 instant · 0 failed");
  await app.sees("1 system file left out");
  await app.lists(["课件", "a.txt"]);
  assert.equal(String(await drive.read("to/课件/一/b.txt")), "课件/一/b.txt");
});

test("an overwritten file's version is downloaded, restored and deleted", async (t) => {
  const { app, drive } = await open(t);
  await drive.upload("期末试卷.docx", "the exam");
  await app.upload({ "期末试卷.docx": "a lunch menu" });
  await app.answer("Replace");
  await app.finishes("0 sent · 0 instant · 0 failed · 1 replaced");
  await app.row("期末试卷.docx").getByText("12 B").waitFor();

  await app.command("期末试卷.docx", "Versions");
  const version = app.record("Replaced");
  const saved = await downloadBy(app.button("Download", version));
  assert.deepEqual([saved.name, String(saved.bytes)], ["期末试卷.docx", "the exam"]);
  await app.button("Restore", version).click();
  await app.record("Current").getByText("8 B").waitFor();
  assert.equal(String(await drive.read("期末试卷.docx")), "the exam");

  await app.button("Delete forever", version.filter({ hasText: "12 B" })).click();
  await app.answer("Delete forever");
  await app.record("12 B").waitFor({ state: "detached" });
  await app.sees("8 B used");
});

test("cancelling too late to stop a replacement does not remove the file", async (t) => {
  const proxy = await startProxy(server.url);
  t.after(() => proxy.stop());
  const { app, drive } = await open(t, { root: proxy.url, names: ["a.txt"] });
  const { release } = proxy.stallNextUpload();
  await app.upload({ "a.txt": "newer", "b.txt": "b" });
  await app.answer("Replace");
  await app.reaches("a.txt", "Sending");
  await app.button("Cancel a.txt").click();
  release();
  await app.finishes("1 sent · 0 instant · 0 failed · 1 replaced");
  assert.deepEqual(await drive.names(), ["a.txt", "b.txt"]);
});
