import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { PATIENCE_MS } from "./wait.js";

/** Fails the test if a page throws, breaks its CSP or calls a host that is not in `links`. */
export async function guardedContext(t, browser, links, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const hosts = links.map((link) => new URL(link).host);
  const faults = [];
  const checkHost = (url) => {
    // The browser's own PDF viewer loads its parts under other schemes.
    const isRemote = /^(http|ws)/.test(url) && !hosts.includes(new URL(url).host);
    if (isRemote) faults.push(`request to ${url}`);
  };
  context.on("request", (request) => checkHost(request.url()));
  context.on("page", (page) => page.on("websocket", (socket) => checkHost(socket.url())));
  context.on("weberror", (fault) => faults.push(fault.error().message));
  // A request that the policy blocks shows up only here.
  context.on("console", (message) => {
    if (/Content.Security.Policy/i.test(message.text())) faults.push(message.text());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context;
}

/** Presses a button that opens the file chooser, and picks files given as `{ name: content }`. */
export async function pickFiles(button, files) {
  const payloads = Object.entries(files).map(([name, content]) => ({
    name,
    mimeType: "application/octet-stream",
    buffer: Buffer.from(content),
  }));
  await pickPaths(button, payloads);
}

/** The same for what is on the disk: files, or one folder. */
export async function pickPaths(button, paths) {
  const [chooser] = await Promise.all([button.page().waitForEvent("filechooser"), button.click()]);
  await chooser.setFiles(paths);
}

/**
 * Writes `{ path: content }` to the disk for the length of a test, where `null` makes a folder. It
 * gives the paths of what is at the top.
 */
export async function onDisk(t, files) {
  const directory = await mkdtemp(path.join(tmpdir(), "satchel-files-"));
  t.after(() => rm(directory, { recursive: true }));
  const paths = new Set();
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(directory, name);
    await mkdir(content === null ? file : path.dirname(file), { recursive: true });
    if (content !== null) await writeFile(file, content);
    paths.add(path.join(directory, name.split("/")[0]));
  }
  return [...paths];
}

/** Drags files onto the page as the desktop would, which a scripted event cannot imitate. */
export async function dropFiles(page, paths) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }
}

/** Clicks something that starts a download, and gives the saved file. */
export async function downloadBy(control) {
  const [download] = await Promise.all([control.page().waitForEvent("download"), control.click()]);
  const bytes = await buffer(await download.createReadStream());
  return { name: download.suggestedFilename(), bytes };
}
