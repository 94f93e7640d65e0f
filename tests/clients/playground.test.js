import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "./support/browser.js";
import { assertSameBytes, noise } from "./support/bytes.js";
import { Playground } from "./support/playground.js";
import { startProxy } from "./support/proxy.js";
import { startServer } from "./support/server.js";
import { slowUpload } from "./support/slow-upload.js";
import { eventually } from "./support/wait.js";

// The browser comes first, so that its absence leaves no server running.
const browser = await launchBrowser();
after(() => browser.close());
const server = await startServer();
after(() => server.stop());

const open = (t, key, root = server.url) =>
  Playground.open(t, browser, `${root}/playground${key ? `#key=${key}` : ""}`);

async function uploadAndDownload(playground) {
  const name = '期末试卷 "二".pdf';
  const content = noise("playground", 2 * 1024 * 1024);
  await playground.choose({ [name]: content });
  await playground.run();
  const { data } = await playground.result(/uploadFile/);
  assert.equal(data.uploadFile.file.name, name);
  await playground.card(name, "STORED").waitFor();

  const saved = await playground.download(name);
  assert.match(saved.name, /^期末试卷 .二.\.pdf$/);
  assertSameBytes(saved.bytes, content);
}

test("the first start's link leads to an upload that reaches STORED", async (t) => {
  const [link, key] = await eventually("the link", () =>
    /http\S+\/playground#key=(\S+)/.exec(server.printed.join("\n")),
  );
  const playground = await Playground.open(t, browser, link);
  assert.equal(await playground.keyField.inputValue(), key);
  assert.equal(playground.page.url(), `${server.url}/playground`);
  await uploadAndDownload(playground);

  await playground.page.reload();
  await playground.card("期末试卷", "STORED").waitFor();
});

test("it works under a reverse proxy's sub-path", async (t) => {
  const proxy = await startProxy(server.url, "/drive");
  t.after(() => proxy.stop());
  const playground = await open(t, (await server.newDrive()).key, proxy.url);
  await uploadAndDownload(playground);

  await playground.openExample("Status of one file");
  await playground.run();
  await playground.result(/STORED/);
  await playground.openExample("Download as ZIP");
  await playground.run();
  assert.match((await playground.download("Download this result")).name, /\.zip$/);
  assert.deepEqual(proxy.strays, []);
});

test("every example runs as it stands", async (t) => {
  const drive = await server.newDrive();
  const playground = await open(t, drive.key);
  await playground.choose({ "期末试卷.pdf": "exam", "notes.txt": "notes" });

  // A subscription gives no sign of having reached the server, so upload until it reports.
  const uploadUntil = (pattern) => async () => {
    let seen = false;
    const result = playground.result(pattern).finally(() => (seen = true));
    const uploads = eventually("a report", () => seen || playground.uploadNow());
    return (await Promise.all([result, uploads]))[0];
  };
  const shows = (pattern) => () => playground.result(pattern);
  const saves = (pattern) => async () => {
    assert.match((await playground.download("Download this result")).name, pattern);
    return playground.result(/url"/i);
  };
  const steps = [
    ["Upload a file", shows(/期末试卷\.pdf/)],
    ["Upload a batch", shows(/期末试卷\.pdf[^]*notes\.txt/)],
    ["Instant upload", shows(/"Copy of /)],
    ["Who am I", shows(new RegExp(drive.name))],
    ["List files", shows(/"totalCount": 4/)],
    ["Search, with pinyin", shows(/期末试卷\.pdf/)],
    ["One file", saves(/^Copy of /)],
    ["Upload progress", uploadUntil(/"phase": "DONE"/)],
    ["File events", uploadUntil(/"kind"/)],
    ["Status of one file", shows(/STORED/)],
    ["Export to Excel", saves(/\.xlsx$/)],
    ["Download as ZIP", saves(/\.zip$/)],
    ["Rename", shows(/"Renamed /)],
    ["Upload into a folder", shows(/"path": "Grade 7\/Maths\/期末试卷\.pdf"/)],
    ["List a folder", shows(/"name": "Grade 7"/)],
    ["Versions", shows(/"versions": \[/)],
    ["Share a file", shows(/#share=/)],
    ["Move to trash", shows(/"trashedAt": "/)],
    ["Restore", shows(/"trashedAt": null/)],
    ["Move to trash", shows(/"trashedAt": "/)],
    ["Purge", shows(/"name"/)],
  ];
  const offered = await playground.examples.getByRole("button").allTextContents();
  assert.deepEqual(new Set(steps.map(([title]) => title)), new Set(offered));

  for (const [title, outcome] of steps) {
    await playground.openExample(title);
    await playground.run();
    const result = await outcome();
    assert.deepEqual(Object.keys(result), ["data"], title);
    assert.doesNotMatch(JSON.stringify(result), /"error":\{/, title);
  }
});

test("an upload shows in the strip while its bytes arrive", async (t) => {
  const drive = await server.newDrive();
  const playground = await open(t, drive.key);
  const receiving = playground.card("slow.mp4", "RECEIVING");
  let seen = false;
  const enough = async () => (seen = await receiving.isVisible());
  await slowUpload(drive, { name: "slow.mp4", enough });
  assert.ok(seen);
  await playground.card("slow.mp4", "STORED").waitFor();
  await receiving.waitFor({ state: "detached" });
});

test("a missing key, a wrong key and a missing file each get a hint", async (t) => {
  const playground = await open(t);
  await playground.openExample("Who am I");
  await playground.run();
  await playground.result(/No API key is set/);

  await playground.keyField.fill("wrong");
  await playground.page.getByText("The server refused this key").waitFor();
  await playground.openExample("File events");
  await playground.run();
  await playground.result(/refused the API key/);

  const drive = await server.newDrive();
  await playground.keyField.fill(drive.key);
  await playground.page.getByText(drive.name).waitFor();
  await playground.openExample("Rename");
  await playground.examples.getByText("Upload a file first").waitFor();
  await playground.openExample("Upload a file");
  await playground.run();
  await playground.result(/No file is picked/);
});

test("opening an example keeps what the reader wrote", async (t) => {
  const playground = await open(t);
  const editor = playground.page.locator(".graphiql-query-editor");
  await editor.click();
  await playground.page.keyboard.press("ControlOrMeta+a");
  await playground.page.keyboard.insertText("query Mine { __typename }");
  const tab = playground.page.getByTitle("Mine");
  await tab.waitFor();
  await playground.openExample("Who am I");

  await tab.click();
  await editor.getByText("Mine").waitFor();
  await playground.run();
  await playground.result(/"__typename": "Query"/);
});
