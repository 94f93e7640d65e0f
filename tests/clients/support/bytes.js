import assert from "node:assert/strict";
import { createHash } from "node:crypto";

/** Bytes that look random but are the same in every run. */
export function noise(seed, length) {
  return createHash("shake128", { outputLength: length }).update(seed).digest();
}

export function sha256(content) {
  return createHash("sha256").update(content).digest("hex");
}

/** Compares digests, because a diff of megabytes helps nobody. */
export function assertSameBytes(actual, expected) {
  const summary = (content) => ({ length: Buffer.byteLength(content), sha256: sha256(content) });
  assert.deepEqual(summary(actual), summary(expected));
}
