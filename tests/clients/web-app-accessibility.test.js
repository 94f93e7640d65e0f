import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { driveScreens, entranceScreens, NAMES, sharingScreens } from "./support/screens.js";
import { setUpWebApp } from "./support/web-app.js";

const { server, join } = await setUpWebApp();

const PHONE = { viewport: { width: 360, height: 720 }, hasTouch: true, isMobile: true };

for (const [name, options] of Object.entries({
  "in English and light": { locale: "en-US", colorScheme: "light" },
  "in Chinese and dark": { locale: "zh-CN", colorScheme: "dark" },
  "on a phone": PHONE,
})) {
  test(`no screen has a serious axe-core finding or scrolls sideways ${name}`, async (t) => {
    const drive = await server.newDrive();
    await drive.fill(NAMES);
    await server.org("quota", drive.id, "1GiB");
    // Colours cannot be judged in the middle of a fade.
    const { app, page } = await join(t, drive, "ADMIN", { reducedMotion: "reduce", ...options });
    const findings = [];
    for (const screens of [driveScreens, sharingScreens, entranceScreens]) {
      for await (const screen of screens(app, drive)) {
        await page.locator('[aria-busy="true"]').waitFor({ state: "detached" });
        if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
        const { violations, passes } = await page.evaluate("axe.run()");
        assert.ok(passes.length > 0);
        for (const { id, impact, nodes } of violations) {
          if (["serious", "critical"].includes(impact))
            findings.push(`${screen}: ${id} at ${nodes[0].html}`);
        }
        const width = await page.evaluate("document.documentElement.scrollWidth");
        if (width > page.viewportSize().width) findings.push(`${screen}: ${width} pixels wide`);
      }
    }
    assert.deepEqual(findings, []);
  });
}
