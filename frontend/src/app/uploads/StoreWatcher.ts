import type { ApolloClient } from "@apollo/client";
import {
  defer,
  map,
  mergeAll,
  retry,
  Subject,
  takeWhile,
  tap,
  type Observable,
  type Subscription,
} from "rxjs";
import {
  UploadProgressDocument,
  UploadStatusDocument,
  type UploadPhase,
  type UploadStatus,
} from "#graphql";
import { problemOf } from "../api/problems";
import { backOff } from "../api/wait";
import type { Upload } from "./Upload";

/** A socket runs at most 200 operations, and a store that is down can hold any number of batches. */
const MOST_OPEN = 50;

function show(upload: Upload | undefined, state: UploadPhase | UploadStatus, bytesDone = 0) {
  if (state === "QUEUED") upload?.enter("queued");
  if (state === "STORING") upload?.enter("storing", bytesDone);
  if (state === "DONE" || state === "STORED") upload?.enter("stored");
  if (state === "FAILED") upload?.fail("NOT_STORED");
}

function dataOrThrow<T>({ data, error }: { data: T | undefined; error?: Error }): T {
  if (data === undefined) throw error ?? new Error("The report has no data.");
  return data;
}

/**
 * Follows answered uploads into the object store. Both subscriptions start with the present state,
 * so one that opens late, or again after a reconnect, misses nothing.
 */
export class StoreWatcher {
  #feeds = new Subject<Observable<unknown>>();
  #running?: Subscription;

  constructor(private readonly client: ApolloClient) {}

  /** `uploads` are the files of the request with this key, in its order. */
  followRequest(key: string, uploads: Upload[]) {
    const options = { query: UploadProgressDocument, variables: { key } };
    this.#follow(() =>
      this.client.subscribe({ ...options, fetchPolicy: "no-cache" }).pipe(
        map((result) => dataOrThrow(result).uploadProgress),
        // Any other report is of an earlier try under this key, whose connection the server has
        // not yet found dead. The files then have to be asked one by one.
        takeWhile(
          ({ index, fileId }) => uploads[index]?.hasEnded || uploads[index]?.fileId === fileId,
        ),
        tap({
          next: ({ index, phase, bytesDone }) => show(uploads[index], phase, bytesDone),
          complete: () => uploads.forEach((upload) => this.followFile(upload)),
        }),
      ),
    );
  }

  followFile(upload: Upload) {
    const id = upload.fileId;
    if (upload.hasEnded || id === undefined) return;
    const options = { query: UploadStatusDocument, variables: { id } };
    this.#follow(() =>
      this.client.subscribe({ ...options, fetchPolicy: "no-cache" }).pipe(
        takeWhile(({ error }) => problemOf(error) !== "NOT_FOUND"),
        tap({
          next: (result) => show(upload, dataOrThrow(result).uploadStatus.status),
          // With no last status, it was purged.
          complete: () => upload.fail("NOT_FOUND"),
        }),
      ),
    );
  }

  stop() {
    this.#running?.unsubscribe();
    this.#running = undefined;
  }

  #follow(open: () => Observable<unknown>) {
    this.#running ??= this.#feeds.pipe(mergeAll(MOST_OPEN)).subscribe();
    this.#feeds.next(defer(open).pipe(retry({ delay: (_, failures) => backOff(failures) })));
  }
}
