// node mercurius.js PORT, in an empty directory.
import { createReadStream } from "node:fs";
import path from "node:path";
import fastify from "fastify";
import { GraphQLUpload as Upload } from "graphql-upload-minimal";
import mercurius from "mercurius";
import multipart from "mercurius-upload";
import { contents, resolvers, typeDefs } from "./drive.js";

const app = fastify();
app.register(multipart);
// It compiles a query once it has seen it.
app.register(mercurius, { schema: typeDefs, resolvers: { ...resolvers, Upload }, jit: 1 });
app.get("/contents/:name", ({ params }, reply) => {
  const file = path.join(contents, path.basename(params.name));
  return reply.send(createReadStream(file, { highWaterMark: 2 ** 20 }));
});
await app.listen({ port: Number(process.argv[2]), host: "127.0.0.1" });
