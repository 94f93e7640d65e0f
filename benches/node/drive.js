// The drive behind both GraphQL peers. It makes Satchel's promise that an answered upload is hashed
// and on disk. It has no credentials, quota, events or indexes for sorting, which is to its advantage.
import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, open, readFile } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import Database from "better-sqlite3";

export const typeDefs = await readFile(new URL("schema.graphql", import.meta.url), "utf8");
export const contents = path.resolve("contents");

await mkdir(contents);
const directory = await open(contents);

const database = new Database("files.db");
database.exec(`
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  CREATE TABLE files (
    position INTEGER PRIMARY KEY, id TEXT UNIQUE, name TEXT, extension TEXT, size INTEGER,
    sha256 TEXT, content TEXT, status TEXT, updatedAt TEXT
  );
  CREATE INDEX files_by_hash ON files (sha256);
`);

const prepared = new Map();

function sql(text) {
  if (!prepared.has(text)) prepared.set(text, database.prepare(text));
  return prepared.get(text);
}

function addFile(name, size, sha256, content) {
  const file = {
    id: randomUUID(),
    name,
    extension: path.extname(name).slice(1).toLowerCase(),
    size,
    sha256,
    content,
    status: "STORED",
    updatedAt: new Date().toISOString(),
  };
  sql("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)").run(Object.values(file));
  return { file };
}

async function uploadFile(_, { file }) {
  const part = await file;
  const content = randomUUID();
  const hash = createHash("sha256");
  const output = createWriteStream(path.join(contents, content), {
    flush: true,
    highWaterMark: 2 ** 20,
  });
  const input = part.createReadStream().on("data", (chunk) => hash.update(chunk));
  await pipeline(input, output);
  await directory.sync();
  return addFile(part.filename, output.bytesWritten, hash.digest("hex"), content);
}

const addKnownFiles = database.transaction((files) => {
  const find = sql("SELECT content FROM files WHERE sha256 = ? LIMIT 1").pluck();
  return files.map(({ name, size, sha256 }) => {
    const content = find.get(sha256);
    if (content) return addFile(name, size, sha256, content);
    return { error: { code: "CONTENT_UNKNOWN", message: "Send the bytes." } };
  });
});

function files(_, { filter, first, after }) {
  const patterns = filter?.search?.split(" ").map((word) => `%${word}%`) ?? [];
  const matching = `FROM files WHERE ${patterns.map(() => "name LIKE ?").join(" AND ") || "TRUE"}`;
  const page = sql(`SELECT * ${matching} AND position < ? ORDER BY position DESC LIMIT ?`);
  const nodes = page.all(patterns, Number(after ?? Number.MAX_SAFE_INTEGER), first + 1);
  const hasNextPage = nodes.length > first;
  if (hasNextPage) nodes.pop();
  return {
    nodes,
    pageInfo: { hasNextPage, endCursor: nodes.at(-1)?.position },
    count: () => sql(`SELECT count(*) ${matching}`).pluck().get(patterns),
  };
}

export const resolvers = {
  Query: { files },
  Mutation: { uploadFile, instantUpload: (_, { files }) => addKnownFiles(files) },
  FileConnection: { totalCount: (page) => page.count() },
  File: { downloadUrl: (file) => `/contents/${file.content}` },
};
