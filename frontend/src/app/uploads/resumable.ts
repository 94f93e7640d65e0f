import { DetailedError, Upload as TusUpload, type HttpResponse } from "tus-js-client";
import type { UploadOutcome } from "#graphql";
import { TUS_ENDPOINT } from "../../common/urls";
import { knownProblem, problemOf, problemOfStatus, ProblemError } from "../api/problems";
import { persist } from "./persist";
import { tusUrlOf, type UnfinishedUploads } from "./UnfinishedUploads";
import { modifiedAtOf, type Job, type Upload } from "./Upload";

/** What a dropped connection costs at most, behind a proxy that buffers requests. */
const CHUNK_BYTES = 32 << 20;
const STALL_MS = 60_000;
const NOTE_MS = 500;

/** The server will not go on with an upload that it has refused for one of these. */
const FINAL = ["CHECKSUM_MISMATCH", "NOT_FOUND", "INVALID_NAME", "TOO_LARGE"];

function metadataOf({ file, folderId, folderPath, ifExists, sha256 }: Job) {
  const modifiedAt = modifiedAtOf(file);
  const all = { filename: file.name, folderId, folderPath, modifiedAt, ifExists, sha256 };
  return Object.fromEntries(Object.entries(all).filter((it): it is [string, string] => !!it[1]));
}

const responseOf = (error: Error) =>
  error instanceof DetailedError ? error.originalResponse : null;

function problemOfResponse(response: HttpResponse | null) {
  if (!response) return "NETWORK";
  const status = response.getStatus();
  // The server is still busy with an earlier try, whose connection it has not yet found dead.
  if (status === 409 || status === 423) return "UNAVAILABLE";
  return knownProblem(response.getHeader("Satchel-Error-Code")) ?? problemOfStatus(status);
}

/** One try, from wherever the server has got to. It gives the answer that completes the upload. */
function transfer(upload: Upload, notes: UnfinishedUploads) {
  const { job } = upload;
  const resumedId = job.unfinished?.id;
  let [id, notedAt] = [resumedId ?? "", 0];
  let watchdog: number | undefined;

  return new Promise<{ id: string; response: HttpResponse }>((resolve, reject) => {
    const interrupt = () => {
      void tus.abort();
      if (job.unfinished) notes.note(job, id, job.unfinished.bytesSent);
      reject(new ProblemError("NETWORK"));
    };
    const expectProgress = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(interrupt, STALL_MS);
    };
    const tus: TusUpload = new TusUpload(job.file, {
      // Given both, the library starts from nothing when a proxy answers for an absent server.
      ...(resumedId ? { uploadUrl: tusUrlOf(resumedId) } : { endpoint: TUS_ENDPOINT }),
      headers: notes.headers,
      metadata: metadataOf(job),
      chunkSize: CHUNK_BYTES,
      retryDelays: null,
      storeFingerprintForResuming: false,
      onBeforeRequest() {
        // The library's own `abort` is forgotten if it comes before the first request.
        if (upload.hasEnded) throw new ProblemError("INTERRUPTED");
        expectProgress();
      },
      onUploadUrlAvailable() {
        // The server may name its public address, or not know the path that a proxy gives it.
        id = tus.url?.split("/").at(-1) ?? id;
        tus.url = tusUrlOf(id);
        if (!upload.hasEnded) notes.note(job, id, upload.bytesSent);
        else if (!resumedId) notes.terminate(id);
      },
      onProgress(bytesSent) {
        if (upload.hasEnded || !job.unfinished) return;
        expectProgress();
        upload.enter("sending", bytesSent);
        job.unfinished.bytesSent = bytesSent;
        if (performance.now() < notedAt + NOTE_MS || bytesSent === 0) return;
        notedAt = performance.now();
        notes.note(job, id, bytesSent);
      },
      onSuccess: ({ lastResponse }) => resolve({ id, response: lastResponse }),
      onError(error): void {
        const response = responseOf(error);
        const hasExpired = resumedId && [404, 410].includes(response?.getStatus() ?? 0);
        if (!hasExpired) return reject(new ProblemError(problemOfResponse(response)));
        notes.forget(job);
        clearTimeout(watchdog);
        resolve(transfer(upload, notes));
      },
    });
    upload.onStop = () => {
      // One that is being created has to be heard of, to be removed.
      if (!id) return;
      // Once the last byte has left, only the answer tells whether a cancel came in time.
      if (upload.phase === "paused" || upload.bytesSent < upload.size) interrupt();
    };
    upload.enter("sending", upload.bytesSent);
    tus.start();
  }).finally(() => {
    clearTimeout(watchdog);
    upload.onStop = undefined;
  });
}

/** Sends one large file by tus, and gives the key of its progress. */
export async function sendResumably(upload: Upload, notes: UnfinishedUploads): Promise<string> {
  try {
    const { id, response } = (await persist([upload], () => transfer(upload, notes))).answer;
    const fileId = response.getHeader("Satchel-File-Id");
    if (!fileId) throw new ProblemError("INTERNAL");
    notes.forget(upload.job);
    upload.land(fileId, response.getHeader("Satchel-Outcome") as UploadOutcome, "queued");
    return id;
  } catch (error) {
    if (FINAL.includes(problemOf(error))) notes.discard(upload.job);
    throw error;
  }
}
