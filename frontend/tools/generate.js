// Writes generated/graphql.ts: a typed document for each operation in src/**/*.graphql.
// It calls the generator's core, because its command line would add 200 packages to every build.
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { codegen } from "@graphql-codegen/core";
import * as typedDocuments from "@graphql-codegen/typed-document-node";
import * as operations from "@graphql-codegen/typescript-operations";
import { parse } from "graphql";

const OUTPUT = "generated/graphql.ts";

const read = async (path) => parse(await readFile(path, "utf8"));
const sources = await readdir("src", { recursive: true });
const paths = sources.filter((name) => name.endsWith(".graphql")).map((name) => `src/${name}`);

const code = await codegen({
  filename: OUTPUT,
  schema: await read("../schema.graphql"),
  documents: await Promise.all(
    paths.sort().map(async (location) => ({ location, document: await read(location) })),
  ),
  plugins: [{ operations: {} }, { typedDocuments: {} }],
  pluginMap: { operations, typedDocuments },
  config: {
    scalars: { ByteCount: "number", DateTime: "string", Upload: "File" },
    strictScalars: true,
    useTypeImports: true,
  },
});
await mkdir("generated", { recursive: true });
await writeFile(OUTPUT, code);
