import { ApolloClient, ApolloLink, InMemoryCache } from "@apollo/client";
import { ErrorLink } from "@apollo/client/link/error";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import UploadHttpLink from "apollo-upload-client/UploadHttpLink.mjs";
import { OperationTypeNode } from "graphql";
import { HTTP_ENDPOINT } from "../../shared/urls";
import { problemOf } from "./problems";
import { fetchWithProgress } from "./fetchWithProgress";
import { createSocket } from "./socket";

/** A client for one key. `onRefused` is called whenever the server turns that key down. */
export function createClient(key: string, onRefused?: () => void) {
  const headers = { authorization: `Bearer ${key}` };
  const socket = createSocket(headers, onRefused);
  const client = new ApolloClient({
    cache: new InMemoryCache(),
    link: ApolloLink.from([
      new ErrorLink(({ error }) => {
        if (problemOf(error) === "UNAUTHENTICATED") onRefused?.();
      }),
      ApolloLink.split(
        ({ operationType }) => operationType === OperationTypeNode.SUBSCRIPTION,
        new GraphQLWsLink(socket),
        new UploadHttpLink({ uri: HTTP_ENDPOINT, headers, fetch: fetchWithProgress }),
      ),
    ]),
  });
  const close = () => {
    client.stop();
    // It rejects when the socket was still connecting, which is no longer of interest.
    Promise.resolve(socket.dispose()).catch(() => undefined);
  };
  return { client, close };
}

/** Under Apollo's default error policy, an operation that has no data has already thrown. */
export async function dataOf<T>(operation: Promise<{ data: T | undefined }>): Promise<T> {
  const { data } = await operation;
  if (data === undefined) throw new Error("The answer has no data.");
  return data;
}
