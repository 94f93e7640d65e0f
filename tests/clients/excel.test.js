import assert from "node:assert/strict";
import { after, test } from "node:test";
import ExcelJS from "exceljs";
import { noise, sha256 } from "./support/bytes.js";
import { startServer } from "./support/server.js";

const server = await startServer();
after(() => server.stop());

const EXPORT = `mutation ($selection: FileSelection!, $timeZone: String, $locale: String) {
  exportFiles(selection: $selection, timeZone: $timeZone, locale: $locale) { url error { code } }
}`;
const HOUR_MS = 3_600_000;

async function exported(drive, variables) {
  const { exportFiles } = await drive.query(EXPORT, { selection: { filter: {} }, ...variables });
  assert.equal(exportFiles.error, null);
  const { bytes, headers } = await drive.download(exportFiles.url);
  assert.match(headers.get("content-type"), /spreadsheetml\.sheet/);

  const [sheet] = (await new ExcelJS.Workbook().xlsx.load(bytes)).worksheets;
  // ExcelJS counts rows and columns from 1, and gives each cell's value in its own type.
  const [header, ...rows] = sheet
    .getSheetValues()
    .slice(1)
    .map((row) => row.slice(1));
  return { sheet, header, rows, names: rows.map(([name]) => name).sort() };
}

test("a row holds the file's name, extension, size, status, SHA-256, path and uploader", async () => {
  const drive = await server.newDrive();
  const content = noise("exam", 123_456);
  await drive.stored((await drive.upload(["七年级", "数学", "期末试卷（二）.PDF"], content)).id);

  const { header, rows } = await exported(drive, { locale: "en" });
  assert.deepEqual(
    header.map((title) => title.toLowerCase().split(" ")[0]),
    ["name", "extension", "size", "status", "created", "updated", "sha-256", "path", "uploader"],
  );
  assert.equal(rows.length, 1);
  const [name, extension, size, status, , , digest, path, uploader] = rows[0];
  const { viewer } = await drive.query("{ viewer { name } }");
  assert.deepEqual([path, uploader], ["七年级/数学", viewer.name]);
  assert.deepEqual(
    [name, extension, size, status.toUpperCase(), digest],
    ["期末试卷（二）.PDF", "pdf", 123_456, "STORED", sha256(content)],
  );
});

for (const [locale, script] of [
  ["en", /^[ -~]+$/],
  ["zh-CN", /\p{Script=Han}/u],
]) {
  test(`the header is in ${locale}, frozen and filterable`, async () => {
    const drive = await server.newDrive();
    await drive.upload("a.txt", "a");
    await drive.upload("b.txt", "b");

    const { sheet, header } = await exported(drive, { locale });
    assert.equal(header.length, 9);
    header.toSpliced(6, 1).forEach((title) => assert.match(title, script));
    assert.match(header[6], /SHA-256/);
    assert.deepEqual([sheet.views[0].state, sheet.views[0].ySplit], ["frozen", 1]);
    assert.equal(sheet.autoFilter, "A1:I3");
  });
}

test("names that look like formulas, numbers or dates stay text", async () => {
  const drive = await server.newDrive();
  const names = ["=1+1", "=SUM(A1,A2).xlsx", "+1", "-1", "@A1", "{=A1}", "007", "1e5", "3.14"];
  names.push("2024-01-02", "TRUE", "#NAME?", "'quoted", "<b>&amp;.txt", "<r>rich<r>", "🎒.png");
  for (const name of names) await drive.upload(name, name);
  assert.deepEqual((await exported(drive)).names, names.sort());
});

// None of these zones has summer time, so the offsets hold all year.
for (const [timeZone, hours] of [
  ["UTC", 0],
  ["Asia/Shanghai", 8],
  ["Asia/Kolkata", 5.5],
  ["Pacific/Honolulu", -10],
]) {
  test(`times are date cells that show the clock in ${timeZone}`, async () => {
    const drive = await server.newDrive();
    const file = await drive.stored((await drive.upload("a.txt", "a")).id);
    const [row] = (await exported(drive, { timeZone })).rows;

    for (const [cell, instant] of [
      [row[4], file.createdAt],
      [row[5], file.updatedAt],
    ]) {
      assert.ok(cell instanceof Date, `${cell} is not a date cell`);
      // A cell has no zone, and ExcelJS reads its clock time as UTC.
      const drift = cell.getTime() - (Date.parse(instant) + hours * HOUR_MS);
      assert.ok(Math.abs(drift) <= 1000, `${cell.toISOString()} stands for ${instant}`);
    }
  });
}

test("only the ticked rows, or the filter's matches, are listed", async () => {
  const drive = await server.newDrive();
  const ticked = await drive.upload("notes.txt", "1");
  await drive.upload("数学试卷.pdf", "2");
  await drive.upload("语文试卷.pdf", "3");

  const namesOf = async (selection) => (await exported(drive, { selection })).names;
  assert.deepEqual(await namesOf({ ids: [ticked.id] }), ["notes.txt"]);
  assert.deepEqual(await namesOf({ filter: { search: "试卷" } }), ["数学试卷.pdf", "语文试卷.pdf"]);
});
