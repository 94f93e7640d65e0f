// The package keeps its types in JSDoc, which TypeScript does not read from node_modules.
declare module "apollo-upload-client/UploadHttpLink.mjs" {
  import { ApolloLink } from "@apollo/client";

  export default class UploadHttpLink extends ApolloLink {
    constructor(options: {
      uri: string;
      headers: Record<string, string>;
      fetch: (url: string, options: RequestInit) => Promise<Response>;
    });
  }
}
