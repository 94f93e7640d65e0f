import type { ApolloClient } from "@apollo/client";
import { EnsureFoldersDocument, FilesAtDocument } from "#graphql";
import { dataOf } from "../api/client";
import { slices } from "../api/slices";
import { pathOf } from "./drop";
import { persist } from "./persist";
import type { Upload } from "./Upload";

const MOST_PATHS = 1000;

/** The folder that a drop goes to. A null id is the top level. */
export class Destination {
  readonly #batchSize: number;

  constructor(
    private readonly client: ApolloClient,
    readonly folderId: string | null,
    maxBatchItems: number,
  ) {
    this.#batchSize = Math.min(maxBatchItems, MOST_PATHS);
  }

  /** The uploads whose path is that of a file on the drive. */
  async namesakes(uploads: Upload[]): Promise<Set<Upload>> {
    const found = new Set<Upload>();
    for (const batch of slices(uploads, this.#batchSize)) {
      if (batch.every(({ hasEnded }) => hasEnded)) continue;
      const paths = batch.map(({ job }) => pathOf(job.folderPath, job.file.name));
      const variables = { folderId: this.folderId, paths };
      const { answer } = await persist(batch, () =>
        dataOf(this.client.query({ query: FilesAtDocument, variables, fetchPolicy: "no-cache" })),
      );
      batch.forEach((upload, index) => {
        upload.enter("waiting");
        if (answer.filesAt[index] && !upload.hasEnded) found.add(upload);
      });
    }
    return found;
  }

  /** Makes folders that no upload would make, and gives the number that could not be made. */
  async ensureFolders(all: string[]): Promise<number> {
    let refused = 0;
    for (const paths of slices(all, this.#batchSize)) {
      const variables = { parentId: this.folderId, paths };
      const making = this.client.mutate({ mutation: EnsureFoldersDocument, variables });
      refused += await dataOf(making).then(
        ({ results }) => results.filter(({ error }) => error).length,
        () => paths.length,
      );
    }
    return refused;
  }
}
