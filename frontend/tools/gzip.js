import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

/**
 * Writes NAME.gz beside each asset, which the server sends as it is.
 * @returns {import("vite").Plugin}
 */
export function gzipAssets() {
  return {
    name: "gzip-assets",
    async writeBundle({ dir }, bundle) {
      for (const name of Object.keys(bundle).filter((name) => name.startsWith("assets/"))) {
        const plain = await readFile(join(dir, name));
        const packed = gzipSync(plain, { level: 9 });
        if (packed.length < plain.length) await writeFile(join(dir, `${name}.gz`), packed);
      }
    },
  };
}
