import assert from "node:assert/strict";
import { test } from "node:test";
import { picture, silence, video } from "./support/media.js";
import { startNginx } from "./support/nginx.js";
import { downloadBy } from "./support/page.js";
import { eventually } from "./support/wait.js";
import { setUpWebApp } from "./support/web-app.js";

// The public address is not the one that the tests use, as when a school's own network has another.
const { server, open } = await setUpWebApp({ SATCHEL_PUBLIC_URL: "http://127.0.0.1/public" });

const widthOf = (image) => eventually("the image", () => image.evaluate((it) => it.naturalWidth));

async function preview(t, name, content) {
  const { app, page, drive } = await open(t);
  await drive.upload(name, typeof content === "function" ? await content(page) : content);
  await app.row(name).dblclick();
  return app;
}

test("an image has a thumbnail and a preview, and a corrupt one an icon", async (t) => {
  const root = await startNginx(t, server.url);
  const { app, page, drive } = await open(t, { root, query: "?layout=grid" });
  await drive.upload("corrupt.png", "not a picture");
  await drive.upload("合影.png", await picture(page, 1000, 500));
  assert.equal(await widthOf(app.row("合影.png").locator("img")), 400);
  await app.row("corrupt.png").locator(".file-icon").waitFor();

  await app.row("合影.png").dblclick();
  await app.dialog.waitFor();
  await page.reload();
  assert.equal(await widthOf(page.getByRole("img", { name: "合影.png" })), 1000);
  await app.lists(["corrupt.png", "合影.png"]);
  await page.keyboard.press("ArrowLeft");
  await app.sees("No preview for this file");
  assert.equal(
    String((await downloadBy(app.button("Download", app.dialog).last())).bytes),
    "not a picture",
  );
});

for (const [name, content, expected] of [
  ["utf-8.txt", "期末试卷", "期末试卷"],
  ["gbk.csv", Buffer.from("c6dac4a9cad4beed", "hex"), "期末试卷"],
  ["utf-16.txt", Buffer.from("\ufeff期末试卷", "utf16le"), "期末试卷"],
  ["page.html", "<script>alert(1)</script>", "<script>alert(1)</script>"],
  ["empty.txt", "", ""],
  // The limit falls inside a character.
  ["long.txt", "卷".repeat(100_000), "卷".repeat(Math.floor((256 << 10) / 3))],
]) {
  test(`${name} is shown as text`, async (t) => {
    const app = await preview(t, name, content);
    assert.ok((await app.dialog.locator("pre").textContent()) === expected);
    assert.equal(
      await app.dialog.getByText("Showing the first").count(),
      Number(name === "long.txt"),
    );
  });
}

for (const [name, content, element] of [
  ["听力.wav", silence(60), "audio"],
  ["实验.webm", video, "video"],
]) {
  test(`${element} can be sought`, async (t) => {
    const player = (await preview(t, name, content)).dialog.locator(element);
    const end = await eventually("a range to seek in", () =>
      player.evaluate(({ seekable }) => seekable.length > 0 && seekable.end(0)),
    );
    await player.evaluate((it, time) => (it.currentTime = time), end / 2);
    await eventually("the seek", () => player.evaluate((it) => !it.seeking && it.readyState >= 2));
    assert.ok(Math.abs((await player.evaluate((it) => it.currentTime)) - end / 2) < 0.01);
  });
}

test("a PDF opens in the browser's own viewer", async (t) => {
  const { page } = await preview(t, "试卷.pdf", (page) => page.pdf());
  const frame = await eventually("the frame", () =>
    page.frames().find((it) => it.url().includes("/download/")),
  );
  assert.equal(await frame.evaluate("document.contentType"), "application/pdf");
});

test("keys stay in the preview at the last file, and delete nothing behind it", async (t) => {
  const { app, page, drive } = await open(t, { names: ["b.txt", "a.txt"] });
  await app.row("a.txt").dblclick();
  await app.button("Next file").press("Enter");
  await app.dialog.locator("pre").getByText("b.txt").waitFor();
  await page.keyboard.press("Delete");
  await page.keyboard.press("Escape");
  await app.dialog.waitFor({ state: "detached" });
  assert.deepEqual(await drive.names(), ["a.txt", "b.txt"]);
});

test("a link to a file that is gone says so", async (t) => {
  const { app } = await open(t, { query: "?preview=no-such-file" });
  await app.sees("This file is no longer here");
});
