import { createClient, type Client } from "graphql-ws";
import { SOCKET_ENDPOINT } from "../../common/urls";

/** A client that connects at its first subscription and hangs up after its last. */
export function socketClient(key: string): Client {
  return createClient({
    url: SOCKET_ENDPOINT,
    connectionParams: { authorization: `Bearer ${key}` },
    // Proxies drop a silent connection, commonly after a minute.
    keepAlive: 20_000,
    // A silent retry would hide the events missed in between.
    retryAttempts: 0,
  });
}
