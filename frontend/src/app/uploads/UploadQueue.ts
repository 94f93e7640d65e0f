import { makeVar, type ApolloClient } from "@apollo/client";
import { RetryFilesDocument, type AccountQuery } from "#graphql";
import { dataOf } from "../api/client";
import { problemOf } from "../api/problems";
import { sleep } from "../api/wait";
import { refreshList } from "../files/refreshList";
import { Hasher } from "./Hasher";
import { sendBytes, tryInstant } from "./requests";
import { Speedometer } from "./Speedometer";
import { StoreWatcher } from "./StoreWatcher";
import { summarize } from "./summary";
import { Upload } from "./Upload";

/** A browser opens six connections to a host, and the list and thumbnails need some. */
const LANES = 3;
const BATCH_FILES = 100;
/** What a dropped connection costs at most, unless one file is larger. */
const BATCH_BYTES = 8 << 20;
const PUBLISH_MS = 200;

const unended = (uploads: Upload[]) => uploads.filter((upload) => !upload.hasEnded);

/** Takes files in batches through hashing, instant upload and sending, a few batches at a time. */
export class UploadQueue {
  /** What the tray shows. It is renewed a few times a second, however much changes. */
  readonly state = makeVar({
    uploads: [] as readonly Upload[],
    summary: summarize([]),
    bytesPerSecond: 0,
  });

  #uploads: Upload[] = [];
  #waiting: Upload[] = [];
  #busyLanes = 0;
  /** Grows with each "cancel all", which also stops files that are still being added. */
  #round = 0;
  #publishing?: number;
  readonly #hasher = new Hasher();
  readonly #speedometer = new Speedometer();
  readonly #watcher: StoreWatcher;

  constructor(
    private readonly client: ApolloClient,
    private readonly limits: AccountQuery["server"],
  ) {
    this.#watcher = new StoreWatcher(client);
  }

  async add(files: readonly File[]) {
    // A drop after a clean finish gets counts of its own.
    if (this.#uploads.every((upload) => upload.hasEnded && upload.phase !== "failed"))
      this.#uploads = [];
    const round = this.#round;
    let pauseAt = performance.now() + 10;
    for (const file of files) {
      const upload = new Upload(file, this.#changed);
      this.#uploads.push(upload);
      this.#enqueue(upload);
      // Reading a file's size asks the disk, and thousands in a row would freeze the page.
      if (performance.now() < pauseAt) continue;
      await sleep(0);
      if (round !== this.#round) return;
      pauseAt = performance.now() + 10;
    }
  }

  retry(which: (upload: Upload) => boolean) {
    this.#uploads = this.#uploads.map((old) => {
      if (!old.canRetry || !which(old)) return old;
      const upload = new Upload(old.file, this.#changed);
      if (old.fileId) void this.#storeAgain(old.fileId, upload);
      else this.#enqueue(upload);
      return upload;
    });
  }

  cancelAll() {
    this.#round++;
    this.#uploads.forEach((upload) => upload.cancel());
  }

  clear() {
    this.cancelAll();
    this.#hasher.stop();
    this.#watcher.stop();
    this.#uploads = [];
    this.#publish();
  }

  #enqueue(upload: Upload): void {
    if (upload.size > this.limits.maxFileSize) return upload.fail("TOO_LARGE");
    this.#waiting.push(upload);
    this.#changed();
    if (this.#busyLanes < LANES) void this.#runLane();
  }

  async #runLane() {
    this.#busyLanes++;
    // Lets the caller add the rest of its files, so that the first batch is not of one.
    await sleep(0);
    while (this.#waiting.length > 0) {
      const batch = this.#takeBatch();
      await this.#send(batch).catch((error: unknown) => {
        batch.forEach((upload) => upload.fail(problemOf(error)));
      });
    }
    if (--this.#busyLanes === 0) void refreshList(this.client);
  }

  #takeBatch(): Upload[] {
    const next = this.#waiting.slice(0, Math.min(BATCH_FILES, this.limits.maxBatchItems));
    let bytes = 0;
    const overflow = next.findIndex(({ size }) => (bytes += size) > BATCH_BYTES);
    return unended(this.#waiting.splice(0, overflow < 0 ? next.length : Math.max(overflow, 1)));
  }

  async #send(batch: Upload[]) {
    const hashes = await Promise.all(batch.map((upload) => this.#hasher.hash(upload)));
    const hashed = batch.flatMap((upload, index) => {
      const sha256 = hashes[index];
      return sha256 && !upload.hasEnded ? [{ upload, sha256 }] : [];
    });
    if (hashed.length > 0) await tryInstant(this.client, hashed);

    const rest = unended(batch);
    if (rest.length === 0) return;
    const key = await sendBytes(this.client, rest);
    if (unended(rest).length > 0) this.#watcher.followRequest(key, rest);
  }

  /** The file exists, and sending it again would make a second one. */
  async #storeAgain(id: string, upload: Upload): Promise<void> {
    upload.fileId = id;
    upload.enter("queued");
    try {
      const retrying = this.client.mutate({
        mutation: RetryFilesDocument,
        variables: { ids: [id] },
      });
      const [result] = (await dataOf(retrying)).results;
      if (result?.error?.code !== "NOT_FOUND") {
        this.#watcher.followFile(upload);
        return;
      }
      upload.fileId = undefined;
      upload.enter("waiting");
      this.#enqueue(upload);
    } catch (error) {
      upload.fail(problemOf(error));
    }
  }

  readonly #changed = () => {
    this.#publishing ??= setTimeout(() => this.#publish(), PUBLISH_MS);
  };

  #publish() {
    clearTimeout(this.#publishing);
    this.#publishing = undefined;
    const summary = summarize(this.#uploads);
    this.#speedometer.record(summary.bytesSent);
    this.state({ uploads: this.#uploads, summary, bytesPerSecond: this.#speedometer.read() });
  }
}
