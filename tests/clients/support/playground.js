import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { eventually, PATIENCE_MS } from "./wait.js";

/** The playground as a person uses it. */
export class Playground {
  /** Opens the page, and fails the test if it throws, breaks its CSP or calls another host. */
  static async open(t, browser, link) {
    const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const faults = [];
    const checkHost = (url) => {
      if (new URL(url).host !== new URL(link).host) faults.push(`request to ${url}`);
    };
    context.on("request", (request) => checkHost(request.url()));
    page.on("websocket", (socket) => checkHost(socket.url()));
    page.on("pageerror", (error) => faults.push(error.message));
    // A request that the policy blocks shows up only here.
    page.on("console", (message) => {
      if (/Content.Security.Policy/i.test(message.text())) faults.push(message.text());
    });
    t.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });

    await page.goto(link);
    await page.locator(".graphiql-response .CodeMirror").waitFor();
    await page.locator(".graphiql-query-editor .CodeMirror").waitFor();
    return new Playground(page);
  }

  constructor(page) {
    this.page = page;
    this.keyField = page.getByLabel("API key");
    this.examples = page.getByRole("navigation", { name: "Examples" });
    this.newestFiles = page.getByRole("region", { name: "Newest files" });
  }

  /** Picks files, given as `{ name: content }`. */
  async choose(files) {
    const chooser = this.page.waitForEvent("filechooser");
    await this.page.getByRole("button", { name: "Choose files" }).click();
    const payloads = Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: "application/octet-stream",
      buffer: Buffer.from(content),
    }));
    await (await chooser).setFiles(payloads);
  }

  uploadNow() {
    return this.page.getByRole("button", { name: "Upload now" }).click();
  }

  async openExample(title) {
    await this.examples.getByRole("button", { name: title, exact: true }).click();
    await this.examples.locator('[aria-current="true"]', { hasText: title }).waitFor();
  }

  run() {
    return this.page.getByRole("button", { name: /^Execute query/ }).click();
  }

  /** Waits for the result pane to match, and returns the JSON in it. */
  async result(pattern) {
    const pane = this.page.locator(".graphiql-response .CodeMirror");
    let text;
    await eventually(
      () => `${pattern} in the result, which reads: ${text}`,
      async () => pattern.test((text = await pane.evaluate((pane) => pane.CodeMirror.getValue()))),
    );
    return JSON.parse(text);
  }

  /** A file's card in the live strip, once it shows `status`. */
  card(name, status) {
    const cards = this.newestFiles.getByRole("listitem");
    return cards.filter({ hasText: name }).filter({ hasText: status }).first();
  }

  async download(linkName) {
    const started = this.page.waitForEvent("download");
    await this.page.getByRole("link", { name: linkName }).click();
    const download = await started;
    const bytes = await buffer(await download.createReadStream());
    return { name: download.suggestedFilename(), bytes };
  }
}
