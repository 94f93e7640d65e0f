// WebAssembly, because `crypto.subtle` cannot hash in pieces and is absent on plain HTTP.
import { createSHA256, sha256 } from "hash-wasm";

export type HashRequest = { id: number; file: File } | { id: number; file?: undefined };
export type HashReport = { id: number; bytesDone: number } | { id: number; sha256: string | null };

const PIECE = 4 << 20;
const wanted = new Set<number>();

const report = (message: HashReport) => postMessage(message);
const read = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());

async function hash(id: number, file: File): Promise<string | null> {
  if (file.size <= PIECE) return sha256(await read(file));
  const hasher = await createSHA256();
  let next = read(file.slice(0, PIECE));
  for (let start = 0; start < file.size; start += PIECE) {
    const piece = await next;
    if (!wanted.has(id)) return null;
    // The disk reads ahead while this piece is hashed.
    next = read(file.slice(start + PIECE, start + 2 * PIECE));
    hasher.update(piece);
    report({ id, bytesDone: start + piece.length });
  }
  return hasher.digest();
}

/** A request without a file withdraws the one with that id. */
onmessage = async ({ data: { id, file } }: MessageEvent<HashRequest>) => {
  if (!file) return void wanted.delete(id);
  wanted.add(id);
  report({ id, sha256: await hash(id, file).catch(() => null) });
  wanted.delete(id);
};
