import { makeVar } from "@apollo/client";
import { CloseCode, createClient } from "graphql-ws";
import { SOCKET_ENDPOINT } from "../../common/urls";
import { backOff } from "./wait";

const PING_MS = 10_000;
const NORMAL_CLOSURE = 1000;

/** False from the moment the socket is lost until it is back. */
export const connectedVar = makeVar(true);

/** A socket that reconnects without end, and then subscribes again to all that was running. */
export function createSocket(connectionParams: Record<string, string>, onRefused: () => void) {
  let pongTimer: number | undefined;
  let isWanted = true;
  connectedVar(true);
  const socket = createClient({
    url: SOCKET_ENDPOINT,
    connectionParams,
    // Open between subscriptions too, so that every page knows whether the server is there.
    lazy: false,
    keepAlive: PING_MS,
    retryAttempts: Infinity,
    retryWait: backOff,
    shouldRetry: () => true,
    on: {
      connected: () => connectedVar(true),
      // A link that dies silently would otherwise look open for minutes.
      ping(received) {
        if (!received) pongTimer = setTimeout(() => socket.terminate(), PING_MS);
      },
      pong(received) {
        if (received) clearTimeout(pongTimer);
      },
      closed(event) {
        clearTimeout(pongTimer);
        if (!isWanted) return;
        const { code } = event as { code: unknown };
        if (code === CloseCode.Forbidden) onRefused();
        if (code !== NORMAL_CLOSURE) connectedVar(false);
      },
    },
  });
  function closeSocket() {
    isWanted = false;
    // It rejects when the socket was still connecting, which is no longer of interest.
    Promise.resolve(socket.dispose()).catch(() => undefined);
  }
  return { socket, closeSocket };
}
