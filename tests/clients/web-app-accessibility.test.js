import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { setUpWebApp } from "./support/web-app.js";

const { open } = await setUpWebApp();

const NAMES = [...Array.from({ length: 50 }, (_, index) => `${index}.docx`), "old.zip", "通知.txt"];
const PHONE = { viewport: { width: 360, height: 720 }, hasTouch: true, isMobile: true };

/** Goes through every screen, by controls that are the same in either language. */
async function* screens(app) {
  const { page } = app;
  const shown = (selector) => page.locator(selector).first().waitFor();
  const escape = async (selector) => {
    await page.keyboard.press("Escape");
    await page.locator(selector).waitFor({ state: "detached" });
  };
  const fromMenu = async (button, place) => {
    await button.click();
    await page.getByRole("menuitem").nth(place).click();
  };
  const more = (name) => app.row(name).getByRole("button");
  const settings = page.locator(".account button");

  yield "table";
  const file = (name) => ({ name, mimeType: "text/plain", buffer: Buffer.from("new") });
  await page.locator("input[type=file]").setInputFiles([file("new.txt"), file("x".repeat(256))]);
  await shown('.tray [data-phase="stored"]');
  yield "upload tray";
  await page.locator(".tray header button").last().click();

  await more("通知.txt").click();
  yield "selection and menu";
  await page.getByRole("menuitem").nth(4).click();
  await shown(".rename input");
  yield "rename";
  await escape(".rename");
  await fromMenu(more("通知.txt"), 0);
  await shown("pre");
  yield "preview";
  await escape(".preview");
  await fromMenu(more("old.zip"), -1);
  await shown(".toast");
  yield "toast";
  await page.locator(".toast button").last().click();

  await page.getByRole("radio").last().click();
  await app.tick("通知.txt");
  yield "grid";
  await page.locator(".sidebar a").last().click();
  await app.lists(["old.zip"]);
  yield "trash";
  await page.locator(".list-header button").first().click();
  await shown(".modal");
  yield "confirmation";
  await escape(".modal");
  await app.search.fill("nothing");
  await shown(".notice");
  yield "no matches";

  await settings.click();
  yield "settings";
  await page.getByRole("menuitem").first().click();
  await shown(".shortcuts");
  yield "shortcuts";
  await escape(".modal");
  await fromMenu(settings, -1);
  await shown(".sign-in");
  yield "sign-in";
}

for (const [name, options] of Object.entries({
  "in English and light": { locale: "en-US", colorScheme: "light" },
  "in Chinese and dark": { locale: "zh-CN", colorScheme: "dark" },
  "on a phone": PHONE,
})) {
  test(`no screen has a serious axe-core finding or scrolls sideways ${name}`, async (t) => {
    // Colours cannot be judged in the middle of a fade.
    const { app, page } = await open(t, { names: NAMES, reducedMotion: "reduce", ...options });
    await page.evaluate(axe.source);
    const findings = [];
    for await (const screen of screens(app)) {
      await page.locator('[aria-busy="true"]').waitFor({ state: "detached" });
      const { violations, passes } = await page.evaluate("axe.run()");
      assert.ok(passes.length > 0);
      for (const { id, impact, nodes } of violations) {
        if (["serious", "critical"].includes(impact))
          findings.push(`${screen}: ${id} at ${nodes[0].html}`);
      }
      const width = await page.evaluate("document.documentElement.scrollWidth");
      if (width > page.viewportSize().width) findings.push(`${screen}: ${width} pixels wide`);
    }
    assert.deepEqual(findings, []);
  });
}
