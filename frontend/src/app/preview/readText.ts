import { ProblemError } from "../api/problems";

export const MOST_TEXT_BYTES = 256 << 10;

/** Chinese Windows writes GBK, and Excel's "Unicode text" is UTF-16 with a mark. */
function decode(bytes: Uint8Array, isCut: boolean): string {
  // As a stream, so that a character cut in half at the end is left out and is no error.
  const as = (encoding: string, fatal = false) =>
    new TextDecoder(encoding, { fatal }).decode(bytes, { stream: isCut });
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return as("utf-16le");
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return as("utf-16be");
  try {
    return as("utf-8", true);
  } catch {
    return as("gb18030");
  }
}

/** The start of a text file, however large the file is. */
export async function readText(url: string, size: number, signal: AbortSignal): Promise<string> {
  const isCut = size > MOST_TEXT_BYTES;
  const headers = isCut ? { range: `bytes=0-${MOST_TEXT_BYTES - 1}` } : undefined;
  const response = await fetch(url, { headers, signal });
  if (!response.ok) throw new ProblemError(response.status === 404 ? "NOT_FOUND" : "UNAVAILABLE");
  return decode(new Uint8Array(await response.arrayBuffer()), isCut);
}
