import type { ApolloClient } from "@apollo/client";
import { TrashedIdsDocument, type TrashFilesDocument } from "#graphql";
import { dataOf } from "../api/client";
import { problemOf, type Problem } from "../api/problems";

/** Trashing, restoring, purging and retrying all have this shape. */
export type BatchMutation = typeof TrashFilesDocument;

export interface Outcome {
  changed: string[];
  /** One for each file that was not changed. */
  problems: Problem[];
}

export async function changeInBatches(
  client: ApolloClient,
  mutation: BatchMutation,
  all: string[],
  batchSize: number,
): Promise<Outcome> {
  const outcome: Outcome = { changed: [], problems: [] };
  for (let start = 0; start < all.length; start += batchSize) {
    const ids = all.slice(start, start + batchSize);
    try {
      const { results } = await dataOf(
        client.mutate({ mutation, variables: { ids }, fetchPolicy: "no-cache" }),
      );
      for (const { file, error } of results) {
        if (file) outcome.changed.push(file.id);
        if (error) outcome.problems.push(error.code);
      }
    } catch (error) {
      outcome.problems.push(...ids.map(() => problemOf(error)));
    }
  }
  return outcome;
}

export async function trashedIds(client: ApolloClient): Promise<string[]> {
  const ids: string[] = [];
  const variables = { first: 1000, after: null as string | null };
  for (;;) {
    const { files } = await dataOf(
      client.query({
        query: TrashedIdsDocument,
        variables: { ...variables },
        fetchPolicy: "no-cache",
      }),
    );
    ids.push(...files.nodes.map(({ id }) => id));
    if (!files.pageInfo.hasNextPage) return ids;
    variables.after = files.pageInfo.endCursor;
  }
}
