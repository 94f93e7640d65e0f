import assert from "node:assert/strict";
import { test } from "node:test";
import { downloadBy } from "./support/page.js";
import { eventually } from "./support/wait.js";
import { setUpWebApp, WebApp } from "./support/web-app.js";

const { server, visit, open } = await setUpWebApp();

test("the first start's link signs in, until someone signs out in any tab", async (t) => {
  const [link] = await eventually("the link", () =>
    /http\S+\/#key=\S+/.exec(server.printed.join("\n")),
  );
  const app = await visit(t, link);
  await app.sees("My organization");
  assert.equal(app.page.url(), `${server.url}/`);

  const otherTab = await WebApp.open(app.page.context(), server.url);
  await otherTab.choose(otherTab.button("Settings"), "Sign out");
  await Promise.all([app.sees("Sign in to Satchel"), otherTab.sees("Sign in to Satchel")]);
  await app.page.reload();
  await app.sees("Sign in to Satchel");
});

test("a typed key is checked, and stays in its own tab", async (t) => {
  const drive = await server.newDrive();
  const app = await visit(t, server.url);
  const field = app.page.getByLabel("Access key");
  for (const wrong of ["wrong", "密钥"]) {
    await app.page.reload();
    await app.button("Use an access key instead").click();
    await field.fill(wrong);
    await field.press("Enter");
    await app.sees("did not accept this key");
  }
  await field.fill(` ${drive.key} `);
  await app.button("Sign in").click();
  await app.sees(drive.name);
  await app.page.reload();
  await app.sees(drive.name);
  await (await WebApp.open(app.page.context(), server.url)).sees("Sign in to Satchel");
});

test("another key shows nothing of the last one's drive, and a wrong one signs out", async (t) => {
  const { app, page } = await open(t, { names: ["ours.txt"] });
  await app.upload({ "secret.txt": "secret" });
  await app.finishes("1 sent · 0 instant · 0 failed");
  const other = await server.newDrive();
  await other.fill(["theirs.txt"]);
  await page.goto(`${server.url}/#key=${other.key}`);
  await app.lists(["theirs.txt"]);
  assert.equal(await app.tray.count(), 0);

  await page.goto(`${server.url}/#key=wrong`);
  await app.sees("did not accept this key");
});

test("an app that opens while the server is away starts by itself later", async (t) => {
  const { app, page } = await open(t, { names: ["a.txt"] });
  await page.route("**/graphql", (route) => route.fulfill({ status: 502, body: "Bad Gateway" }));
  await page.reload();
  await app.sees("The server is not available right now.");
  await page.unroute("**/graphql");
  await app.lists(["a.txt"]);
});

test("language and theme follow the browser, until they are chosen", async (t) => {
  const { app, page } = await open(t, { names: ["a.txt"], locale: "zh-CN", colorScheme: "dark" });
  const html = page.locator("html");
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const dark = await background();
  assert.equal(await html.getAttribute("lang"), "zh-CN");
  const { name } = await downloadBy(app.button("将当前列表导出为 Excel"));
  assert.match(name, /\.xlsx$/);

  await app.choose(app.button("设置"), "浅色");
  await app.choose(app.button("设置"), "English");
  await app.row("a.txt").getByText("Stored").waitFor();
  await page.reload();
  await app.sees("Upload files");
  assert.equal(await html.getAttribute("lang"), "en");
  assert.notEqual(await background(), dark);
});
