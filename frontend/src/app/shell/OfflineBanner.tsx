import { useReactiveVar } from "@apollo/client/react";
import { WifiOff } from "lucide-react";
import { useSyncExternalStore } from "react";
import { connectedVar } from "../api/socket";
import { useText } from "../i18n/language";

function watchNetwork(onChange: () => void) {
  const watching = new AbortController();
  addEventListener("online", onChange, watching);
  addEventListener("offline", onChange, watching);
  return () => watching.abort();
}

export function OfflineBanner() {
  const text = useText();
  const isConnected = useReactiveVar(connectedVar);
  // The browser knows of a pulled cable at once, and the socket only after a missed ping.
  const hasNetwork = useSyncExternalStore(watchNetwork, () => navigator.onLine);
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return (
    <div role="status">
      {!(isConnected && (hasNetwork || isLocal)) && (
        <p className="offline">
          <WifiOff />
          {text.shell.offline}
        </p>
      )}
    </div>
  );
}
