import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ApolloClient, gql, InMemoryCache } from "@apollo/client";
import UploadHttpLink from "apollo-upload-client/UploadHttpLink.mjs";
import { assertSameBytes, noise, sha256 } from "./support/bytes.js";
import { startServer } from "./support/server.js";

const server = await startServer();
after(() => server.stop());

const RESULT = gql`
  fragment Result on FileResult {
    file { id name size sha256 downloadUrl }
    error { code }
  }
`;
const UPLOAD = gql`
  mutation Upload($file: Upload!, $sha256: String) {
    result: uploadFile(file: $file, sha256: $sha256) { ...Result }
  }
  ${RESULT}
`;
const UPLOAD_BATCH = gql`
  mutation UploadBatch($files: [Upload!]!) {
    result: uploadFiles(files: $files) { ...Result }
  }
  ${RESULT}
`;

async function mutate(drive, mutation, variables, headers = {}) {
  const link = new UploadHttpLink({ uri: drive.endpoint, headers: drive.headers });
  const client = new ApolloClient({ link, cache: new InMemoryCache() });
  return (await client.mutate({ mutation, variables, context: { headers } })).data.result;
}

async function assertHolds(drive, { file, error }, name, content) {
  assert.equal(error, null);
  assert.deepEqual(
    { name: file.name, size: file.size, sha256: file.sha256 },
    { name, size: Buffer.byteLength(content), sha256: sha256(content) },
  );
  assertSameBytes((await drive.download(file.downloadUrl)).bytes, content);
}

test("one file downloads byte for byte, at once and again when stored", async () => {
  const drive = await server.newDrive();
  const content = noise("lecture", 5 * 1024 * 1024 + 17);
  const result = await mutate(drive, UPLOAD, { file: new File([content], "lecture.mp4") });
  await assertHolds(drive, result, "lecture.mp4", content);
  await drive.stored(result.file.id);
  await assertHolds(drive, result, "lecture.mp4", content);
});

test("a batch is answered in order, an empty file included", async () => {
  const drive = await server.newDrive();
  // More than ten parts, so that sorting their names as text would show.
  const contents = Array.from({ length: 12 }, (_, index) => noise("batch", index * 30_011));
  const files = contents.map((content, index) => new File([content], `${index}.bin`));
  const results = await mutate(drive, UPLOAD_BATCH, { files });
  assert.equal(results.length, files.length);
  for (const [index, result] of results.entries()) {
    await assertHolds(drive, result, `${index}.bin`, contents[index]);
  }
});

test("the same File twice is sent as one part and makes two files", async () => {
  const drive = await server.newDrive();
  const content = noise("twice", 200_000);
  const file = new File([content], "twice.pdf");
  const [first, second] = await mutate(drive, UPLOAD_BATCH, { files: [file, file] });
  await assertHolds(drive, first, "twice.pdf", content);
  await assertHolds(drive, second, "twice.pdf", content);
  assert.notEqual(first.file.id, second.file.id);
});

test("a bad name spoils no other item of its batch", async () => {
  const drive = await server.newDrive();
  const files = [new File(["a"], "x".repeat(256)), new File(["b"], "good.txt")];
  const [bad, good] = await mutate(drive, UPLOAD_BATCH, { files });
  assert.deepEqual([bad.file, bad.error.code], [null, "INVALID_NAME"]);
  await assertHolds(drive, good, "good.txt", "b");
});

for (const name of [
  "期末试卷（二）.pdf",
  'the "final" draft.docx',
  "it's 100% done; a=b & c+d #1?.txt",
  "🎒 trip 👩‍🏫.png",
  "Übung.docx".normalize("NFD"),
  `${"卷".repeat(200)}.doc`,
]) {
  test(`the name ${name.slice(0, 40)} survives upload and download`, async () => {
    const drive = await server.newDrive();
    const result = await mutate(drive, UPLOAD, { file: new File(["content"], name) });
    await assertHolds(drive, result, name.normalize("NFC"), "content");

    const disposition = (await drive.download(result.file.downloadUrl)).headers.get(
      "content-disposition",
    );
    const [, encoded] = /filename\*=UTF-8''([^;]+)/i.exec(disposition) ?? assert.fail(disposition);
    assert.equal(decodeURIComponent(encoded), name.normalize("NFC"));
  });
}

test("a wrong checksum makes no file", async () => {
  const drive = await server.newDrive();
  const variables = { file: new File(["sent"], "a.txt"), sha256: sha256("meant") };
  assert.equal((await mutate(drive, UPLOAD, variables)).error.code, "CHECKSUM_MISMATCH");
  assert.deepEqual(await drive.files(), []);
});

test("a request repeated under one Idempotency-Key makes one file", async () => {
  const drive = await server.newDrive();
  const file = new File(["once"], "once.txt");
  const send = () => mutate(drive, UPLOAD, { file }, { "idempotency-key": "lost-answer" });
  assert.equal((await send()).file.id, (await send()).file.id);
  assert.equal((await drive.files()).length, 1);
});

test("a wrong key reaches the client as UNAUTHENTICATED", async () => {
  const drive = await server.newDrive();
  const file = new File(["refused"], "a.txt");
  await assert.rejects(
    mutate(drive, UPLOAD, { file }, { authorization: "Bearer wrong" }),
    (error) => {
      // Apollo parses a 401's body or keeps it as text, depending on its media type.
      const errors = error.errors ?? JSON.parse(error.bodyText).errors;
      return errors[0].extensions.code === "UNAUTHENTICATED";
    },
  );
  assert.deepEqual(await drive.files(), []);
});
