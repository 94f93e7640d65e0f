import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { buildClientSchema, getIntrospectionQuery, validateSchema } from "graphql";
import { serverAudits } from "graphql-http";
import { startServer } from "./support/server.js";

const server = await startServer();
after(() => server.stop());
const drive = await server.newDrive();
const wrongKey = { authorization: "Bearer wrong" };

const fetchWith = (headers) => (url, options) =>
  fetch(url, { ...options, headers: { ...options?.headers, ...headers } });

const post = (query, headers) =>
  fetchWith(headers)(drive.endpoint, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query }),
  });

for (const [caller, headers] of Object.entries({ "a key": drive.headers, "no key": {} })) {
  describe(`graphql-http audits with ${caller}`, () => {
    const audits = serverAudits({ url: drive.endpoint, fetchFn: fetchWith(headers) });
    const binding = audits.filter(({ name }) => /^(MUST|SHOULD) /.test(name));
    assert.ok(binding.length >= 30, "the audits are no longer named by their level");

    for (const { id, name, fn } of binding) {
      test(`${id} ${name}`, async () => {
        const { status, reason } = await fn();
        assert.equal(status, "ok", reason);
      });
    }
  });
}

test("introspection needs no key, and graphql-js accepts the schema", async () => {
  const { data } = await (await post(getIntrospectionQuery(), {})).json();
  assert.deepEqual(validateSchema(buildClientSchema(data)), []);
});

for (const [title, query, headers] of [
  ["data without a key", "{ viewer { id } }", {}],
  ["data with a wrong key", "{ viewer { id } }", wrongKey],
  ["introspection with a wrong key", "{ __typename }", wrongKey],
]) {
  test(`${title} is refused as UNAUTHENTICATED`, async () => {
    const response = await post(query, headers);
    assert.equal(response.status, 401);
    assert.equal((await response.json()).errors[0].extensions.code, "UNAUTHENTICATED");
  });
}
