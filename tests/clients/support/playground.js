import { downloadBy, guardedContext, pickFiles } from "./page.js";
import { eventually } from "./wait.js";

/** The playground as a person uses it. */
export class Playground {
  static async open(t, browser, link) {
    const page = await (await guardedContext(t, browser, [link])).newPage();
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

  choose(files) {
    return pickFiles(this.page.getByRole("button", { name: "Choose files" }), files);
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

  download(linkName) {
    return downloadBy(this.page.getByRole("link", { name: linkName }));
  }
}
