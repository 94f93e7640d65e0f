import { ApolloClient, ApolloLink, InMemoryCache } from "@apollo/client";
import { ErrorLink } from "@apollo/client/link/error";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import UploadHttpLink from "apollo-upload-client/UploadHttpLink.mjs";
import { getOperationAST, OperationTypeNode, type DocumentNode } from "graphql";
import { AccountDocument } from "#graphql";
import { HTTP_ENDPOINT } from "../../common/urls";
import { fetchWithProgress } from "./fetchWithProgress";
import { problemOf } from "./problems";
import { createSocket } from "./socket";

export type Headers = Record<string, string>;

/** The server honours its cookie only beside this header, which another site cannot send. */
export const COOKIE_HEADERS: Headers = { "x-requested-with": "Satchel" };

export const bearer = (key: string): Headers => ({ authorization: `Bearer ${key}` });

const httpLink = (headers: Headers) =>
  new UploadHttpLink({ uri: HTTP_ENDPOINT, headers, fetch: fetchWithProgress });

/** For the pages before and outside a session. */
export const guestClient = new ApolloClient({
  cache: new InMemoryCache(),
  link: httpLink(COOKIE_HEADERS),
});

/** A client for one credential. `onRefused` is called whenever the server turns that down. */
export function createClient(headers: Headers, onRefused: () => void) {
  // Only HTTP can settle it: a proxy that hides the host makes the socket refuse a good cookie.
  const checkAccount = () => void refresh(client, AccountDocument);
  const { socket, closeSocket } = createSocket(headers, checkAccount);
  const client: ApolloClient = new ApolloClient({
    cache: new InMemoryCache(),
    link: ApolloLink.from([
      new ErrorLink(({ error, operation }) => {
        const problem = problemOf(error);
        // The role may have changed.
        if (problem === "FORBIDDEN" && operation.operationName !== "Account") checkAccount();
        if (problem !== "UNAUTHENTICATED") return;
        // A socket keeps the cookie that it opened with, and the browser may have a newer one.
        if (isSubscription(operation)) socket.terminate();
        else onRefused();
      }),
      ApolloLink.split(isSubscription, new GraphQLWsLink(socket), httpLink(headers)),
    ]),
  });
  const close = () => {
    client.stop();
    closeSocket();
  };
  return { client, close };
}

function isSubscription({ operationType }: ApolloLink.Operation): boolean {
  return operationType === OperationTypeNode.SUBSCRIPTION;
}

/** Runs a query again wherever it is on the screen. A failure shows there, and not here. */
export async function refresh(client: ApolloClient, query: DocumentNode) {
  const name = getOperationAST(query)?.name?.value;
  const shown = [...client.getObservableQueries("active")].filter((it) => it.queryName === name);
  await Promise.allSettled(shown.map((it) => it.refetch()));
}

/** Under Apollo's default error policy, an operation that has no data has already thrown. */
export async function dataOf<T>(operation: Promise<{ data: T | undefined }>): Promise<T> {
  const { data } = await operation;
  if (data === undefined) throw new Error("The answer has no data.");
  return data;
}
