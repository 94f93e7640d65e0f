import { after } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { launchBrowser } from "./browser.js";
import { guardedContext, pickFiles } from "./page.js";
import { startServer } from "./server.js";
import { eventually } from "./wait.js";

/** A browser and a server for one test file, and a way to open the app on a drive of its own. */
export async function setUpWebApp(settings) {
  // The browser comes first, so that its absence leaves no server running.
  const browser = await launchBrowser();
  after(() => browser.close());
  const server = await startServer(settings);
  after(() => server.stop());

  async function visit(t, link, options) {
    const context = await guardedContext(t, browser, [link], { locale: "en-US", ...options });
    return WebApp.open(context, link);
  }

  /** `names` are on the drive before the app opens. The other options are the browser's. */
  async function open(t, { names = [], root = server.url, query = "", ...options } = {}) {
    const drive = await server.newDrive();
    const files = await drive.fill(names);
    const app = await visit(t, `${root}/${query}#key=${drive.key}`, options);
    await app.page.locator('.list[aria-busy="false"]').waitFor();
    return { app, page: app.page, drive, files };
  }
  return { server, visit, open };
}

/** The web app as a person uses it, in English. */
export class WebApp {
  static async open(context, link) {
    const page = await context.newPage();
    await page.goto(link);
    return new WebApp(page);
  }

  constructor(page) {
    this.page = page;
    this.search = page.getByRole("searchbox");
    this.tray = page.getByRole("region", { name: "Uploads" });
    this.toolbar = page.getByRole("toolbar");
    this.dialog = page.getByRole("dialog");
  }

  button(name, within = this.page) {
    return within.getByRole("button", { name, exact: true });
  }

  link(name) {
    return this.page.getByRole("link", { name, exact: true });
  }

  /** A file's row in the table, or its card in the grid. */
  row(name) {
    return this.page.locator("[data-file]", { has: this.page.getByTitle(name, { exact: true }) });
  }

  async tick(...names) {
    for (const name of names) await this.row(name).locator("label").click();
  }

  /** Opens a button's menu and chooses from it. */
  async choose(button, item) {
    await button.click();
    await this.page.getByRole("menu").getByText(item, { exact: true }).click();
  }

  command(name, item) {
    return this.choose(this.row(name).getByRole("button"), item);
  }

  upload(files) {
    return pickFiles(this.button("Upload files", this.page.getByRole("navigation")), files);
  }

  sees(text) {
    return this.page.getByText(text).first().waitFor();
  }

  /** Waits until the tray's line for a file starts with this phase, or matches this pattern. */
  reaches(name, phase) {
    const line = this.tray.getByRole("listitem").filter({ hasText: name });
    return line.getByText(typeof phase === "string" ? new RegExp(`^${phase} ·`) : phase).waitFor();
  }

  async finishes(counts) {
    await this.tray
      .filter({ hasText: "Uploads finished" })
      .getByText(counts, { exact: true })
      .waitFor();
  }

  /** Waits until the list holds exactly these names, in this order. */
  async lists(expected) {
    let names;
    await eventually(
      () => `the list to be ${JSON.stringify(expected)}, and not ${JSON.stringify(names)}`,
      async () => {
        names = await this.page.locator("[data-file] .file-name").allTextContents();
        return isDeepStrictEqual(names, expected);
      },
    );
  }
}
