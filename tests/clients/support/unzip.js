import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import yauzl from "yauzl";

/** An archive's entries, as `{ name, content }`. */
export async function unzip(bytes) {
  const zip = await promisify(yauzl.fromBuffer)(bytes, { strictFileNames: true });
  const entries = await new Promise((resolve, reject) => {
    const seen = [];
    zip.on("entry", (entry) => seen.push(entry));
    zip.on("end", () => resolve(seen));
    zip.on("error", reject);
  });
  const read = async (entry) => {
    const content = await buffer(await promisify(zip.openReadStream).call(zip, entry));
    // yauzl checks sizes, but leaves the checksum to its caller.
    assert.equal(crc32(content), entry.crc32, `CRC-32 of ${entry.fileName}`);
    return { name: entry.fileName, content };
  };
  return Promise.all(entries.map(read));
}
