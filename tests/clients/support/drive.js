import assert from "node:assert/strict";
import { eventually } from "./wait.js";

/** One organization's API over plain `fetch`, to arrange and check what the judges work on. */
export class Drive {
  constructor(url, { name, apiKey }) {
    this.url = url;
    this.endpoint = `${url}/graphql`;
    this.name = name;
    this.key = apiKey;
    this.headers = { authorization: `Bearer ${apiKey}` };
  }

  async post(body, headers = {}) {
    const response = await fetch(this.endpoint, {
      method: "POST",
      headers: { ...this.headers, ...headers },
      body,
      duplex: "half",
    });
    const { data, errors } = await response.json();
    assert.equal(errors, undefined, JSON.stringify(errors));
    return data;
  }

  query(query, variables) {
    return this.post(JSON.stringify({ query, variables }), { "content-type": "application/json" });
  }

  /** The name goes as an argument, so that multipart's rules for file names do not touch it. */
  async upload(name, content) {
    const query = `mutation ($file: Upload!, $name: String) {
      uploadFile(file: $file, name: $name) { file { id name } error { code message } }
    }`;
    const form = new FormData();
    form.append("operations", JSON.stringify({ query, variables: { file: null, name } }));
    form.append("map", JSON.stringify({ 0: ["variables.file"] }));
    form.append("0", new Blob([content]), "part");
    const { file, error } = (await this.post(form)).uploadFile;
    assert.equal(error, null, `${name}: ${error?.message}`);
    return file;
  }

  /** Waits for a file to reach STORED, and returns it. */
  stored(id) {
    const query = `query ($id: ID!) {
      file(id: $id) {
        id name extension size sha256 status createdAt updatedAt
        downloadUrl inlineUrl: downloadUrl(disposition: INLINE)
      }
    }`;
    return eventually(`${id} to be STORED`, async () => {
      const { file } = await this.query(query, { id });
      return file.status === "STORED" && file;
    });
  }

  async files() {
    return (await this.query("{ files(first: 1000) { nodes { id name downloadUrl } } }")).files
      .nodes;
  }

  async names() {
    return (await this.files()).map(({ name }) => name).sort();
  }

  /** Uploads a small file under each name, oldest first. Its content is its name. */
  async fill(names) {
    const files = [];
    for (const name of names) files.push(await this.upload(name, name));
    return files;
  }

  /** Follows a signed link as a browser would, without the key. */
  async download(link) {
    assert.match(link, /^\/[^/]/, "links are relative to the server's root");
    const response = await fetch(this.url + link);
    assert.equal(response.status, 200);
    return { headers: response.headers, bytes: Buffer.from(await response.arrayBuffer()) };
  }
}
