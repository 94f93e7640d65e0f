import { makeVar } from "@apollo/client";
import { dropFragment } from "../view/fragment";

// Two drives may share a host under different paths.
const KEY_NAME = `satchel:key:${location.pathname}`;
/** No script can see the cookie, so a note of whose it is tells other tabs of a change. */
const PERSON_NAME = `satchel:person:${location.pathname}`;

export type Credential = { kind: "key"; key: string } | { kind: "cookie"; person: string | null };
export type Refusal = "KEY_REFUSED" | "UNAUTHENTICATED";

/** Without a key there may be a cookie, which only the server can tell. */
function stored(): Credential {
  const key = sessionStorage.getItem(KEY_NAME) ?? localStorage.getItem(KEY_NAME);
  return key ? { kind: "key", key } : { kind: "cookie", person: localStorage.getItem(PERSON_NAME) };
}

function forgetKey() {
  sessionStorage.removeItem(KEY_NAME);
  localStorage.removeItem(KEY_NAME);
}

export const credentialVar = makeVar<Credential | { kind: "none"; refusal?: Refusal }>(stored());

/** Anything else could not be sent in a header, and would look like a network fault. */
export function isWellFormed(key: string): boolean {
  return /^[!-~]+$/.test(key);
}

/** Unless it is remembered, the key goes with the tab, which suits a shared computer. */
export function adoptKey(key: string, { remember }: { remember: boolean }) {
  forgetKey();
  (remember ? localStorage : sessionStorage).setItem(KEY_NAME, key);
  credentialVar({ kind: "key", key });
}

/** To be called once the server has set its cookie for this person. */
export function adoptCookie(person: string) {
  forgetKey();
  localStorage.setItem(PERSON_NAME, person);
  credentialVar({ kind: "cookie", person });
}

export function forgetCredential(refusal?: Refusal) {
  forgetKey();
  localStorage.removeItem(PERSON_NAME);
  credentialVar({ kind: "none", refusal });
}

/** Someone who never signed in here has had nothing refused. */
export function dropRefused(credential: Credential) {
  // A late answer must not end the session that followed.
  if (JSON.stringify(credentialVar()) !== JSON.stringify(credential)) return;
  if (credential.kind === "key") forgetCredential("KEY_REFUSED");
  else forgetCredential(credential.person === null ? undefined : "UNAUTHENTICATED");
}

function adoptLinkedKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  dropFragment();
  if (isWellFormed(key)) adoptKey(key, { remember: true });
  else forgetCredential("KEY_REFUSED");
}

/** Follows `#key=` links, and what other tabs do with the cookie or a remembered key. */
export function watchCredential() {
  adoptLinkedKey();
  addEventListener("hashchange", adoptLinkedKey);
  addEventListener("storage", ({ key }) => {
    if (key === KEY_NAME || key === PERSON_NAME) credentialVar(stored());
  });
}
