import { useSyncExternalStore } from "react";

// Session storage survives a reload but leaves no credential on a shared computer.
const STORAGE_NAME = "satchel:key";

const listeners = new Set<() => void>();
let key = sessionStorage.getItem(STORAGE_NAME) ?? "";

export function setKey(typed: string) {
  key = typed.replace(/^\s*Bearer\s+/i, "").trim();
  sessionStorage.setItem(STORAGE_NAME, key);
  listeners.forEach((listener) => listener());
}

/** Takes the key from a `#key=` link, and keeps it out of the address bar and bookmarks. */
export function adoptLinkedKey() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("key");
  if (linked === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  setKey(linked);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useKey(): string {
  return useSyncExternalStore(subscribe, () => key);
}
