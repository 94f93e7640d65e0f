import { setTimeout as sleep } from "node:timers/promises";
import { noise } from "./bytes.js";
import { PATIENCE_MS } from "./wait.js";

const BOUNDARY = "slow-upload-boundary";
const CHUNK = noise("slow upload", 64 * 1024);
const QUERY = "mutation ($file: Upload!) { uploadFile(file: $file) { file { id size } } }";

/** Uploads a file that keeps growing until `enough()`, so that a watcher can catch it mid-way. */
export async function slowUpload(drive, { name, headers, enough }) {
  const head = (parameters) =>
    `--${BOUNDARY}\r\nContent-Disposition: form-data; ${parameters}\r\n\r\n`;
  const field = (fieldName, value) => `${head(`name="${fieldName}"`)}${JSON.stringify(value)}\r\n`;

  async function* body() {
    yield Buffer.from(
      field("operations", { query: QUERY, variables: { file: null } }) +
        field("map", { 0: ["variables.file"] }) +
        head(`name="0"; filename="${name}"`),
    );
    const deadline = Date.now() + PATIENCE_MS;
    do {
      yield CHUNK;
      await sleep(20);
    } while (!(await enough()) && Date.now() < deadline);
    yield Buffer.from(`\r\n--${BOUNDARY}--\r\n`);
  }

  const contentType = `multipart/form-data; boundary=${BOUNDARY}`;
  const { uploadFile } = await drive.post(body(), { ...headers, "content-type": contentType });
  return uploadFile.file;
}
