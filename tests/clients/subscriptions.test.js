import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { noise } from "./support/bytes.js";
import { startServer } from "./support/server.js";
import { slowUpload } from "./support/slow-upload.js";
import { overMultipartHttp, overWebSocket } from "./support/transports.js";

const server = await startServer();
after(() => server.stop());

const STATUS = "subscription ($id: ID!) { uploadStatus(fileId: $id) { id status revision } }";
const PROGRESS = `subscription ($key: String) {
  uploadProgress(key: $key) { key index name fileId phase bytesDone bytesTotal }
}`;
const EVENTS = `subscription ($after: String) {
  fileEvents(after: $after) { cursor kind fileId file { name } }
}`;

const isMidway = ({ phase, bytesDone }) => phase === "RECEIVING" && bytesDone > 0;
const cursorNow = async (drive) =>
  (await drive.query("{ files { eventCursor } }")).files.eventCursor;

function assertAscending(numbers) {
  assert.deepEqual(
    numbers,
    numbers.toSorted((a, b) => a - b),
  );
}

for (const [client, subscribe] of [
  ["graphql-ws", overWebSocket],
  ["Apollo multipart HTTP", overMultipartHttp],
]) {
  describe(client, () => {
    test("uploadStatus follows a new file to STORED and completes", async (t) => {
      const drive = await server.newDrive();
      const { id } = await drive.upload("lecture.mp4", noise("status", 8 * 1024 * 1024));
      const states = await subscribe(t, drive, STATUS, { id }).completed();
      assert.deepEqual([states.at(-1).id, states.at(-1).status], [id, "STORED"]);
      assertAscending(states.map(({ revision }) => revision));
    });

    test("uploadStatus reports a file that was stored before it opened", async (t) => {
      const drive = await server.newDrive();
      const { id } = await drive.upload("early.txt", "early");
      await drive.stored(id);
      const states = await subscribe(t, drive, STATUS, { id }).completed();
      assert.deepEqual(
        states.map(({ status }) => status),
        ["STORED"],
      );
    });

    test("uploadStatus tells nothing of another organization's file", async (t) => {
      const { id } = await (await server.newDrive()).upload("private.txt", "private");
      const feed = subscribe(t, await server.newDrive(), STATUS, { id });
      await feed.failed();
      assert.deepEqual(feed.items, []);
    });

    test("uploadProgress follows one request from its first bytes to DONE", async (t) => {
      const drive = await server.newDrive();
      const feed = subscribe(t, drive, PROGRESS, { key: "watched" });
      await drive.upload("another request.txt", "unwatched");
      const file = await slowUpload(drive, {
        name: "课件.pptx",
        headers: { "idempotency-key": "watched" },
        enough: () => feed.items.some(isMidway),
      });

      const reports = await feed.completed();
      for (const { key, index, name } of reports) {
        assert.deepEqual({ key, index, name }, { key: "watched", index: 0, name: "课件.pptx" });
      }
      assert.equal(reports.find(isMidway)?.fileId, null);
      assertAscending(reports.filter(isMidway).map(({ bytesDone }) => bytesDone));
      const { phase, fileId, bytesDone, bytesTotal } = reports.at(-1);
      assert.deepEqual(
        { phase, fileId, bytesDone, bytesTotal },
        { phase: "DONE", fileId: file.id, bytesDone: file.size, bytesTotal: file.size },
      );
    });

    test("uploadProgress may open after its request has ended", async (t) => {
      const drive = await server.newDrive();
      const headers = { "idempotency-key": "past" };
      const { id } = await slowUpload(drive, { name: "past.bin", headers, enough: () => true });
      await drive.stored(id);
      const last = (await subscribe(t, drive, PROGRESS, { key: "past" }).completed()).at(-1);
      assert.deepEqual([last.fileId, last.phase], [id, "DONE"]);
    });

    test("uploadProgress without a key follows any upload of the caller", async (t) => {
      const drive = await server.newDrive();
      const feed = subscribe(t, drive, PROGRESS);
      const enough = () => feed.items.some(isMidway);
      const { id } = await slowUpload(drive, { name: "any.bin", enough });
      const reports = await feed.until(({ fileId, phase }) => fileId === id && phase === "DONE");
      assert.ok(reports.some(isMidway));
    });

    test("fileEvents delivers a file's whole life in order, and resumes", async (t) => {
      const drive = await server.newDrive();
      const feed = subscribe(t, drive, EVENTS, { after: await cursorNow(drive) });
      await (await server.newDrive()).upload("foreign.txt", "foreign");
      const { id } = await drive.upload("草稿.docx", "draft");
      await drive.stored(id);
      const [created] = await feed.until(({ kind }) => kind === "STATUS_CHANGED");
      assert.equal(created.file.name, "草稿.docx");

      await drive.query(
        `mutation ($id: ID!) {
          renameFile(id: $id, name: "定稿.docx") { __typename }
          deleteFiles(ids: [$id]) { __typename }
          restoreFiles(ids: [$id]) { __typename }
          again: deleteFiles(ids: [$id]) { __typename }
          purgeFiles(ids: [$id]) { __typename }
        }`,
        { id },
      );
      const isPurge = ({ kind }) => kind === "PURGED";
      const events = await feed.until(isPurge);
      assert.deepEqual(
        events.map(({ kind }) => kind).filter((kind) => kind !== "STATUS_CHANGED"),
        ["CREATED", "RENAMED", "TRASHED", "RESTORED", "TRASHED", "PURGED"],
      );
      assert.deepEqual(new Set(events.map(({ fileId }) => fileId)), new Set([id]));
      assert.equal(events.at(-1).file, null);

      const renamed = events.findIndex(({ kind }) => kind === "RENAMED");
      const resumed = subscribe(t, drive, EVENTS, { after: events[renamed].cursor });
      const outline = (list) => list.map(({ cursor, kind }) => [cursor, kind]);
      assert.deepEqual(outline(await resumed.until(isPurge)), outline(events.slice(renamed + 1)));
    });

    test("fileEvents refuses a bad cursor", async (t) => {
      const feed = subscribe(t, await server.newDrive(), EVENTS, { after: "not a cursor" });
      const failure = await feed.failed();
      assert.match((failure.errors ?? failure)[0].message, /cursor/i);
    });
  });
}

const stranger = { endpoint: `${server.url}/graphql`, headers: { authorization: "Bearer wrong" } };

test("a socket with a wrong key is closed", async (t) => {
  const { code } = await overWebSocket(t, stranger, EVENTS).failed();
  assert.equal(typeof code, "number");
  assert.notEqual(code, 1006, "the server should close it with a close frame");
});

test("a multipart subscription with a wrong key is UNAUTHENTICATED", async (t) => {
  const failure = await overMultipartHttp(t, stranger, EVENTS).failed();
  const errors = failure.errors ?? JSON.parse(failure.bodyText).errors;
  assert.equal(errors[0].extensions.code, "UNAUTHENTICATED");
});
