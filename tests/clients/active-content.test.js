import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "./support/browser.js";
import { startServer } from "./support/server.js";

// The browser comes first, so that its absence leaves no server running.
const browser = await launchBrowser();
after(() => browser.close());
const server = await startServer();
after(() => server.stop());

// Only a script that runs with the app's origin can write to that origin's storage.
const SCRIPT = 'localStorage.setItem("ran", "yes")';
const HTML = `<!doctype html><script>${SCRIPT}</script>`;
const SVG = `<svg xmlns="http://www.w3.org/2000/svg"><script>${SCRIPT}</script></svg>`;
const XHTML = `<html xmlns="http://www.w3.org/1999/xhtml"><script>${SCRIPT}</script></html>`;

async function runsAsTheApp(context, url) {
  const viewer = await context.newPage();
  await viewer.goto(url).catch((error) => {
    // Saving the file instead of showing it is safe too.
    if (!error.message.includes("Download is starting")) throw error;
  });
  const app = await context.newPage();
  await app.goto(`${server.url}/playground`);
  return app.evaluate('localStorage.getItem("ran") === "yes"');
}

async function newContext(t) {
  const context = await browser.newContext();
  t.after(() => context.close());
  return context;
}

for (const [name, contentType, body] of [
  ["page.html", "text/html", HTML],
  ["drawing.svg", "image/svg+xml", SVG],
  ["page.xhtml", "application/xhtml+xml", XHTML],
  ["data.xml", "text/xml", XHTML],
  ["no extension", "text/html", HTML],
]) {
  test(`the script in "${name}" does not run as the app when opened inline`, async (t) => {
    const drive = await server.newDrive();
    const { inlineUrl } = await drive.stored((await drive.upload(name, body)).id);
    assert.equal((await drive.download(inlineUrl)).bytes.toString(), body);
    const url = server.url + inlineUrl;
    assert.equal(await runsAsTheApp(await newContext(t), url), false);

    // The control: the same bytes without the server's headers do run, so the probe works.
    const unguarded = await newContext(t);
    await unguarded.route("**/control", (route) => route.fulfill({ contentType, body }));
    assert.equal(await runsAsTheApp(unguarded, `${server.url}/control`), true);
  });
}
