import assert from "node:assert/strict";
import { createCipheriv, createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { after, test } from "node:test";
import { Upload } from "tus-js-client";
import { onDisk } from "./support/page.js";
import { startProxy } from "./support/proxy.js";
import { startServer } from "./support/server.js";

const server = await startServer();
after(() => server.stop());

const MIB = 1 << 20;
const SIZE = 1024 * MIB;

/** Writes bytes that never repeat, so that a piece in the wrong place shows. Gives their SHA-256. */
async function writeNoise(path) {
  const cipher = createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16));
  const hash = createHash("sha256");
  const zeros = Buffer.alloc(4 * MIB);
  function* pieces() {
    for (let written = 0; written < SIZE; written += zeros.length) {
      const piece = cipher.update(zeros);
      hash.update(piece);
      yield piece;
    }
  }
  await writeFile(path, pieces());
  return hash.digest("hex");
}

test("tus-js-client resumes 1 GiB across a cut connection and a kill -9", async (t) => {
  const drive = await server.newDrive();
  const proxy = await startProxy(server.url);
  t.after(() => proxy.stop());
  const [path] = await onDisk(t, { "lesson.mp4": "" });
  const sha256 = await writeNoise(path);

  proxy.cutNextUpload(300 * MIB);
  const { reached, release } = proxy.stallNextUpload(300 * MIB);
  const finished = new Promise((onSuccess, onError) => {
    const upload = new Upload(createReadStream(path), {
      endpoint: `${proxy.url}/tus`,
      headers: drive.headers,
      metadata: { filename: "公开课.mp4", folderPath: "录像/七年级" },
      retryDelays: Array(200).fill(100),
      onSuccess,
      onError,
    });
    upload.start();
    t.after(() => upload.abort());
  });
  await Promise.race([reached, finished]);
  assert.deepEqual(await drive.names(), []);
  await server.crash(release);
  const { lastResponse } = await finished;

  const [start, afterCut, afterKill] = proxy.offsets;
  assert.equal(new Set(proxy.uploads).size, 1, "it was one upload throughout");
  assert.ok(start === 0 && afterCut > 200 * MIB, `it went on from ${afterCut} after the cut`);
  assert.ok(afterKill > afterCut + 200 * MIB, `it went on from ${afterKill} after the kill`);

  const id = lastResponse.getHeader("Satchel-File-Id");
  const query = "query ($id: ID!) { file(id: $id) { path size sha256 } }";
  const { file } = await drive.query(query, { id });
  assert.deepEqual(file, { path: "录像/七年级/公开课.mp4", size: SIZE, sha256 });

  const [{ downloadUrl }, ...others] = await drive.files();
  assert.deepEqual(others, []);
  const downloaded = createHash("sha256");
  for await (const piece of (await fetch(server.url + downloadUrl)).body) downloaded.update(piece);
  assert.equal(downloaded.digest("hex"), sha256);
});
