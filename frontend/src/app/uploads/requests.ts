import type { ApolloClient } from "@apollo/client";
import {
  InstantUploadDocument,
  PurgeFilesDocument,
  TrashFilesDocument,
  UploadFilesDocument,
  type CreatedFragment,
} from "#graphql";
import { dataOf } from "../api/client";
import type { FetchOptions } from "../api/fetchWithProgress";
import { persist } from "./persist";
import { modifiedAtOf, type Job, type Upload } from "./Upload";

function detailsOf({ file, folderPath }: Job) {
  return { folderPath: folderPath || null, modifiedAt: modifiedAtOf(file) };
}

/** What all the uploads of a batch have in common. */
function termsOf([first]: Upload[]) {
  return { folderId: first?.job.folderId, ifExists: first?.job.ifExists ?? "KEEP_BOTH" };
}

/** Makes files of content that the drive already holds. The other uploads are left as they are. */
export async function tryInstant(client: ApolloClient, uploads: Upload[]) {
  const files = uploads.map(({ job, size }) => ({
    ...detailsOf(job),
    name: job.file.name,
    size,
    sha256: job.sha256 ?? "",
  }));
  const variables = { ...termsOf(uploads), files };
  const { answer } = await persist(uploads, (key) =>
    dataOf(client.mutate({ mutation: InstantUploadDocument, variables, ...under(key) })),
  );
  await settle(client, uploads, answer.results, "instant");
}

/** Sends the files' bytes in one request, and gives its key. */
export async function sendBytes(client: ApolloClient, uploads: Upload[]): Promise<string> {
  const total = uploads.reduce((sum, { size }) => sum + size, 0);
  const variables = {
    ...termsOf(uploads),
    files: uploads.map(({ job }) => job.file),
    details: uploads.map(({ job }) => detailsOf(job)),
  };
  const controller = new AbortController();
  let hasLeft = false;

  function onProgress(share: number) {
    hasLeft = share === 1;
    let rest = Math.round(share * total);
    for (const upload of uploads) {
      const bytes = Math.min(rest, upload.size);
      upload.enter("sending", bytes);
      rest -= bytes;
    }
  }
  // Files in one request can only be stopped together, and only until its last byte has left.
  // Otherwise it runs on, and `settle` removes what was cancelled.
  function onStop() {
    if (!hasLeft && uploads.every((upload) => upload.hasEnded)) controller.abort();
  }
  uploads.forEach((upload) => (upload.onStop = onStop));

  const { key, answer } = await persist(uploads, (key) => {
    onProgress(0);
    const options = under(key, { signal: controller.signal, onProgress });
    return dataOf(client.mutate({ mutation: UploadFilesDocument, variables, ...options }));
  });
  await settle(client, uploads, answer.results, "queued");
  return key;
}

function under(key: string, fetchOptions: FetchOptions = {}) {
  const context = { headers: { "idempotency-key": key }, fetchOptions };
  // The list learns of new files from their events, and thousands of them would swell the cache.
  return { context, fetchPolicy: "no-cache" } as const;
}

async function settle(
  client: ApolloClient,
  uploads: Upload[],
  results: CreatedFragment[],
  phase: "instant" | "queued",
) {
  const ids: string[] = [];
  uploads.forEach((upload, index) => {
    const { file, outcome, error } = results[index] ?? {};
    // With any other outcome the file was there before, and is not this upload's to remove.
    if (file && outcome === "CREATED" && upload.isStopped) {
      ids.push(file.id);
    } else if (file && outcome) {
      upload.land(file.id, outcome, phase);
    } else if (error?.code !== "CONTENT_UNKNOWN") {
      upload.fail(error?.code ?? "INTERNAL");
    }
  });
  if (ids.length === 0) return;
  try {
    await client.mutate({ mutation: TrashFilesDocument, variables: { ids } });
    await client.mutate({ mutation: PurgeFilesDocument, variables: { ids } });
  } catch {
    // They stay in the list, where they can be deleted by hand. The rest of the batch goes on.
  }
}
