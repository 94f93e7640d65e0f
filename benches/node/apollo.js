// node apollo.js PORT, in an empty directory.
import { ApolloServer } from "@apollo/server";
import { ApolloServerPluginUsageReportingDisabled } from "@apollo/server/plugin/disabled";
import { expressMiddleware } from "@as-integrations/express5";
import express from "express";
import Upload from "graphql-upload/GraphQLUpload.mjs";
import multipart from "graphql-upload/graphqlUploadExpress.mjs";
import { contents, resolvers, typeDefs } from "./drive.js";

const server = new ApolloServer({
  typeDefs,
  resolvers: { ...resolvers, Upload },
  plugins: [ApolloServerPluginUsageReportingDisabled()],
});
await server.start();

const app = express();
app.use("/contents", express.static(contents));
app.post("/graphql", multipart(), express.json({ limit: "4mb" }), expressMiddleware(server));
app.listen(Number(process.argv[2]), "127.0.0.1");
