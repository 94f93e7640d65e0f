import type { ApolloClient } from "@apollo/client";
import { FilesDocument } from "#graphql";

/** Events would bring the same a little later, but one's own change should show at once. */
export async function refreshList(client: ApolloClient) {
  await Promise.allSettled([client.refetchQueries({ include: [FilesDocument] })]);
}
