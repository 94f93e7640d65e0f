import assert from "node:assert/strict";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { buildSchema, parse, validate } from "graphql";
import { build, preview } from "vite";
import { launchBrowser } from "./support/browser.js";
import { assertSameBytes, noise } from "./support/bytes.js";
import { downloadBy, guardedContext, onDisk, pickFiles } from "./support/page.js";
import { startProxy } from "./support/proxy.js";
import { startServer } from "./support/server.js";

const read = (name) => readFile(path.join(import.meta.dirname, name), "utf8");
const guide = await read("../../docs/apollo.md");
/** Each block of code that has a file's name above it. */
const files = [...guide.matchAll(/^`([\w.]+)`\n\n```\w+\n([^]*?)^```/gm)];

test("the guide installs what its code imports, at the versions tested here", async () => {
  const { devDependencies } = JSON.parse(await read("package.json"));
  const [, command] = /npm install ([^`]+)/.exec(guide);
  const installed = new Map([...command.matchAll(/(\S+)@(\d+)/g)].map((match) => match.slice(1)));
  for (const [name, major] of installed)
    assert.match(devDependencies[name], RegExp(`^.${major}\\.`));
  const imported = [...guide.matchAll(/ from "((?:@[\w-]+\/)?[\w-]+)/g)].map(([, name]) => name);
  assert.ok(imported.length > 0);
  assert.deepEqual(
    imported.filter((name) => !installed.has(name)),
    [],
  );
});

test("the guide's other operations fit the schema", async () => {
  const schema = buildSchema(await read("../../schema.graphql"));
  const operations = [...guide.matchAll(/^```graphql\n([^]*?)^```/gm)];
  assert.ok(operations.length > 0);
  for (const [, operation] of operations) assert.deepEqual(validate(schema, parse(operation)), []);
});

test("the guide's app uploads, reports progress and stays live on another origin", async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const [root] = await onDisk(t, { app: null });
  await symlink(path.join(import.meta.dirname, "node_modules"), path.join(root, "node_modules"));
  await mkdir(path.join(root, "dist"));
  const vite = { root, configFile: false, logLevel: "error" };
  // The site comes first, because the server has to be told its origin.
  const site = await preview({ ...vite, preview: { host: "127.0.0.1", port: 0 } });
  t.after(() => site.close());
  const { origin } = new URL(site.resolvedUrls.local[0]);
  const server = await startServer({ SATCHEL_CORS__ORIGINS: origin });
  t.after(() => server.stop());
  const proxy = await startProxy(server.url);
  t.after(() => proxy.stop());
  for (const [, name, code] of files) {
    await writeFile(path.join(root, name), code.replace("http://127.0.0.1:8000", proxy.url));
  }
  await build(vite);

  const drive = await server.newDrive();
  const page = await (await guardedContext(t, browser, [origin, proxy.url])).newPage();
  page.on("dialog", (dialog) => dialog.accept(drive.key));
  await page.goto(origin);
  const sees = (text) => page.getByText(text).first().waitFor();
  const content = noise("guide", 3_000_000);
  const picker = page.locator("input");

  await pickFiles(picker, { "试卷.pdf": content });
  await sees("试卷.pdf: DONE, 3000000 bytes");
  await sees("试卷.pdf STORED");
  await pickFiles(picker, { "副本.pdf": content });
  await sees("副本.pdf: INSTANT");
  assert.equal(proxy.uploads.length, 1);

  await drive.upload("from elsewhere.txt", "text");
  await sees("from elsewhere.txt STORED");
  assertSameBytes((await downloadBy(page.getByRole("link", { name: "副本.pdf" }))).bytes, content);
});
