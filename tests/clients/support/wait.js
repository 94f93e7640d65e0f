import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 20_000;

/** Rejects, naming what was awaited, when a promise takes too long. */
export function within(promise, what) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`Timed out waiting for ${what}.`)), PATIENCE_MS);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** Polls until `check` gives a truthy value, and returns it. `what` may be a function. */
export async function eventually(what, check) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const value = await check();
    if (value) return value;
    await sleep(25);
  }
  throw new Error(`Timed out waiting for ${typeof what === "function" ? what() : what}.`);
}
