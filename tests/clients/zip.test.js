import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertSameBytes, noise } from "./support/bytes.js";
import { startServer } from "./support/server.js";
import { unzip } from "./support/unzip.js";

const server = await startServer();
after(() => server.stop());

const ARCHIVE = `mutation ($selection: FileSelection!) {
  archiveFiles(selection: $selection) { url error { code } }
}`;

/** The entries of the selection's archive, as `{ name, content }`. */
async function archived(drive, selection = { filter: {} }) {
  const { archiveFiles } = await drive.query(ARCHIVE, { selection });
  assert.equal(archiveFiles.error, null);
  const { bytes, headers } = await drive.download(archiveFiles.url);
  assert.equal(headers.get("content-type"), "application/zip");
  return unzip(bytes);
}

/** Archives files of these names. Returns each one's entry name, in the same order. */
async function entryNames(names) {
  const drive = await server.newDrive();
  for (const [index, name] of names.entries()) await drive.upload(name, String(index));
  const entries = (await archived(drive)).sort((a, b) => Number(a.content) - Number(b.content));
  assert.deepEqual(
    entries.map(({ content }) => Number(content)),
    [...names.keys()],
  );

  const result = entries.map(({ name }) => name);
  const folded = result.map((name) => name.normalize("NFD").toLowerCase());
  assert.equal(new Set(folded).size, names.length, `${result} clash on Windows or macOS`);
  return result;
}

test("Chinese names, emoji, and large and empty files extract unchanged", async () => {
  const drive = await server.newDrive();
  const files = {
    "期末试卷（二）.pdf": noise("exam", 3 * 1024 * 1024 + 5),
    "🎒.txt": "compressible ".repeat(10_000),
    "empty.txt": "",
  };
  for (const [name, content] of Object.entries(files)) await drive.upload(name, content);

  const entries = await archived(drive);
  assert.deepEqual(entries.map(({ name }) => name).sort(), Object.keys(files).sort());
  for (const { name, content } of entries) assertSameBytes(content, files[name]);
});

test("equal and clashing names become distinct and stay readable", async () => {
  const names = ["report.pdf", "report.pdf", "REPORT.PDF", "report (1).pdf", "report (2).pdf"];
  for (const name of await entryNames(names)) assert.match(name, /^report.*\.pdf$/i);
  for (const name of await entryNames(["试卷.doc", "试卷.doc"]))
    assert.match(name, /^试卷.*\.doc$/);
});

test("names that Windows forbids become legal and distinct", async () => {
  const names = ["a:b.txt", "a?b.txt", "a*b.txt", "a_b.txt", 'a"<>|.txt', "dot", "dot."];
  names.push("CON", "nul.txt", "Com1.tar.gz", "LPT9.doc");
  for (const name of await entryNames(names)) {
    assert.doesNotMatch(name, /[<>:"/\\|?*]|[. ]$/);
    assert.doesNotMatch(name, /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i);
  }
});

test("long Chinese names fit the 255 bytes that file systems allow", async () => {
  const stem = "卷".repeat(200);
  for (const name of await entryNames([`${stem}一.doc`, `${stem}二.doc`])) {
    assert.ok(Buffer.byteLength(name) <= 255, `${Buffer.byteLength(name)} bytes`);
    assert.match(name, /^卷{20}.*\.doc$/);
  }
});

test("only the ticked files are archived", async () => {
  const drive = await server.newDrive();
  const ticked = await drive.upload("ticked.txt", "shared content");
  await drive.upload("other.txt", "shared content");
  const entries = await archived(drive, { ids: [ticked.id] });
  assert.deepEqual(entries, [{ name: "ticked.txt", content: Buffer.from("shared content") }]);
});

test("folders keep their tree, and equal names in different folders stay as they are", async () => {
  const drive = await server.newDrive();
  const paths = ["a.txt", "七年级/a.txt", "七年级/数学/a.txt"];
  const [, { folder }] = await drive.fill(paths);
  const filesOf = (entries) =>
    entries
      .filter(({ name }) => !name.endsWith("/"))
      .map(({ name, content }) => [name, String(content)])
      .sort();
  const expected = paths.map((path) => [path, path]).sort();

  assert.deepEqual(filesOf(await archived(drive)), expected);
  assert.deepEqual(filesOf(await archived(drive, { folderIds: [folder.id] })), expected.slice(1));
});
