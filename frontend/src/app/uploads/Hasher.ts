import type { HashReport, HashRequest } from "./hash.worker";
import type { Upload } from "./Upload";

/** Hashes files off the main thread. */
export class Hasher {
  #worker?: Worker;
  #jobs = new Map<number, { upload: Upload; finish: (sha256: string | undefined) => void }>();
  #lastId = 0;

  /** Gives no hash for a file that cannot be read, which fails, or when the worker cannot run. */
  hash(upload: Upload): Promise<string | undefined> {
    const id = ++this.#lastId;
    upload.enter("hashing");
    upload.onStop = () => this.#post({ id });
    this.#post({ id, file: upload.job.file });
    return new Promise((finish) => this.#jobs.set(id, { upload, finish }));
  }

  stop() {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#jobs.forEach(({ finish }) => finish(undefined));
    this.#jobs.clear();
  }

  #post(request: HashRequest) {
    if (!this.#worker) {
      this.#worker = new Worker(new URL("./hash.worker.ts", import.meta.url), { type: "module" });
      this.#worker.onmessage = ({ data }: MessageEvent<HashReport>) => this.#receive(data);
      // Its script cannot be fetched while offline. The next batch starts another.
      this.#worker.onerror = () => this.stop();
    }
    this.#worker.postMessage(request);
  }

  #receive(report: HashReport) {
    const job = this.#jobs.get(report.id);
    if ("bytesDone" in report) return job?.upload.enter("hashing", report.bytesDone);
    this.#jobs.delete(report.id);
    if (report.sha256 === null) job?.upload.fail("UNREADABLE");
    job?.finish(report.sha256 ?? undefined);
  }
}
