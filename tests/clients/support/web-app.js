import { after } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { launchBrowser } from "./browser.js";
import { guardedContext, pickFiles } from "./page.js";
import { startServer } from "./server.js";
import { eventually } from "./wait.js";

export const PASSWORD = "correct horse 电池";

/** A browser and a server for one test file, and a way to open the app on a drive of its own. */
export async function setUpWebApp(settings) {
  // The browser comes first, so that its absence leaves no server running.
  const browser = await launchBrowser();
  after(() => browser.close());
  const server = await startServer(settings);
  after(() => server.stop());

  let people = 0;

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

  /** Invites someone to a drive, and opens the app as them, signed in by the cookie. */
  async function join(t, drive, role, { root = server.url, ...options } = {}) {
    const [username, name] = [`teacher${++people}`, `Teacher ${people}`];
    const { id, fragment } = await drive.invite(name, role);
    const app = await visit(t, `${root}/${fragment}`, options);
    await app.accept(username);
    return { app, page: app.page, id, username, name };
  }
  return { server, visit, open, join };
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

  field(label) {
    return this.page.getByLabel(label, { exact: true });
  }

  /** A file's or a folder's row in the table, or its card in the grid. */
  row(name) {
    const label = this.page.locator(".file-name").and(this.page.getByTitle(name, { exact: true }));
    return this.page.locator("[data-item]", { has: label });
  }

  /** The row of a person, a key, a link or a version. */
  record(text) {
    return this.page.locator(".records > li", { hasText: text });
  }

  /** Fills in an invitation's page, in either language, and waits for the drive. */
  async accept(username, password = PASSWORD) {
    await this.page.locator("[autocomplete=username]").fill(username);
    for (const field of await this.page.locator("[type=password]").all())
      await field.fill(password);
    await this.page.keyboard.press("Enter");
    await this.page.locator('.list[aria-busy="false"]').waitFor();
  }

  async signIn(username, password = PASSWORD) {
    await this.field("Username").fill(username);
    await this.field("Password").fill(password);
    await this.button("Sign in").click();
  }

  async enter(folder) {
    await this.row(folder).dblclick();
    await this.page.getByRole("heading", { name: folder, exact: true }).waitFor();
  }

  /** Answers a question, by the first words of one of its buttons. */
  answer(words) {
    const name = new RegExp(`^${words}`);
    return this.page.getByRole("alertdialog").getByRole("button", { name }).click();
  }

  /** What a row's menu offers. */
  async commandsOf(name) {
    await this.row(name).getByRole("button").click();
    const items = this.page.getByRole("menuitem").locator("span");
    await items.first().waitFor();
    const offered = await items.allTextContents();
    await this.page.keyboard.press("Escape");
    await this.page.getByRole("menu").waitFor({ state: "detached" });
    return offered;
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
    const finished = this.tray.filter({ hasText: "Uploads finished" });
    try {
      await finished.getByText(counts, { exact: true }).waitFor();
    } catch (cause) {
      const shown = JSON.stringify(await this.tray.allInnerTexts()).slice(0, 1000);
      throw new Error(`The tray shows ${shown}.`, { cause });
    }
  }

  /** Waits until the list holds exactly these names, in this order. */
  async lists(expected) {
    let names;
    await eventually(
      () => `the list to be ${JSON.stringify(expected)}, and not ${JSON.stringify(names)}`,
      async () => {
        names = await this.page.locator("[data-item] .file-name").allTextContents();
        return isDeepStrictEqual(names, expected);
      },
    );
  }
}
