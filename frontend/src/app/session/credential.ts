import { makeVar } from "@apollo/client";

// Two drives may share a host under different paths.
const STORAGE_NAME = `satchel:key:${location.pathname}`;

export type Credential = { key: string } | { key?: undefined; wasRefused: boolean };

function stored(): Credential {
  const key = sessionStorage.getItem(STORAGE_NAME) ?? localStorage.getItem(STORAGE_NAME);
  return key ? { key } : { wasRefused: false };
}

function forget() {
  sessionStorage.removeItem(STORAGE_NAME);
  localStorage.removeItem(STORAGE_NAME);
}

export const credentialVar = makeVar(stored());

/** Anything else could not be sent in a header, and would look like a network fault. */
export function isWellFormed(key: string): boolean {
  return /^[!-~]+$/.test(key);
}

/** Unless it is remembered, the key goes with the tab, which suits a shared computer. */
export function signIn(key: string, { remember }: { remember: boolean }) {
  forget();
  (remember ? localStorage : sessionStorage).setItem(STORAGE_NAME, key);
  credentialVar({ key });
}

export function signOut({ wasRefused } = { wasRefused: false }) {
  forget();
  credentialVar({ wasRefused });
}

/** Takes the key from a `#key=` link, and keeps it out of the address bar and bookmarks. */
function adoptLinkedKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (isWellFormed(key)) signIn(key, { remember: true });
  else signOut({ wasRefused: true });
}

/** Follows sign-in links, and what other tabs do with a remembered key. */
export function watchCredential() {
  adoptLinkedKey();
  addEventListener("hashchange", adoptLinkedKey);
  addEventListener("storage", ({ key }) => {
    if (key === STORAGE_NAME) credentialVar(stored());
  });
}
