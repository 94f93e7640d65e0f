import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";

// Links carry their secrets in the fragment, which reaches no server's log.
const read = () => new URLSearchParams(location.hash.slice(1));

const fragmentVar = makeVar(read());
addEventListener("hashchange", () => fragmentVar(read()));

export function useFragment(): URLSearchParams {
  return useReactiveVar(fragmentVar);
}

/** Keeps a secret that has been used out of the address bar, the history and bookmarks. */
export function dropFragment() {
  history.replaceState(null, "", location.pathname + location.search);
  fragmentVar(read());
}
