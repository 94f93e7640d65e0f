import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { createClient } from "graphql-ws";
import WebSocket from "ws";
import { Feed } from "./feed.js";

/** Subscribes with graphql-ws until the test ends. */
export function overWebSocket(t, { endpoint, headers }, query, variables) {
  const client = createClient({
    url: endpoint.replace(/^http/, "ws"),
    webSocketImpl: WebSocket,
    connectionParams: headers,
    retryAttempts: 0,
  });
  const feed = new Feed();
  t.after(client.subscribe({ query, variables }, feed));
  return feed;
}

/** Subscribes with Apollo Client's multipart HTTP protocol until the test ends. */
export function overMultipartHttp(t, { endpoint, headers }, query, variables) {
  const client = new ApolloClient({
    link: new HttpLink({ uri: endpoint, headers }),
    cache: new InMemoryCache(),
  });
  const feed = new Feed();
  const subscription = client
    .subscribe({ query: gql(query), variables, fetchPolicy: "no-cache" })
    .subscribe({
      next: ({ data, error }) => (error ? feed.error(error) : feed.next({ data })),
      error: (error) => feed.error(error),
      complete: () => feed.complete(),
    });
  t.after(() => subscription.unsubscribe());
  return feed;
}
