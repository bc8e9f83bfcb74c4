// The GraphQL API, tried with the reference implementation and the audits of GraphQL over HTTP.

import assert from "node:assert/strict";
import { test } from "node:test";
import { buildClientSchema, getIntrospectionQuery, parse, validate, validateSchema } from "graphql";
import { auditServer, createClient } from "graphql-http";
import { TASTING, VALUES } from "./every-field.js";
import { startSite } from "./site.js";

function execute(site, request) {
  const client = createClient({ url: `${site.url}/graphql` });
  return new Promise((next, error) => client.subscribe(request, { next, error, complete() {} }));
}

test("every audit of graphql-http passes, the optional ones too", async (t) => {
  const site = await startSite(t, "sqlite");
  const results = await auditServer({ url: `${site.url}/graphql` });
  const others = results.filter((result) => result.status !== "ok");
  assert.deepEqual(
    others.map((result) => `${result.id} ${result.name}: ${result.reason}`),
    [],
  );
  assert.ok(results.length >= 60);
  t.diagnostic(`${results.length} audits`);
});

test("graphql-js builds the schema from introspection, and agrees on a query", async (t) => {
  const site = await startSite(t, "sqlite", "the demo");
  await site.publish([...TASTING, ["create_entry", { type: "tasting", key: "spring", values: VALUES }]]);
  const everything = { specifiedByUrl: true, directiveIsRepeatable: true, schemaDescription: true };
  const introspection = getIntrospectionQuery({ ...everything, inputValueDeprecation: true });
  const schema = buildClientSchema((await execute(site, { query: introspection })).data);
  assert.deepEqual(validateSchema(schema), []);

  const query = `query ($most: Decimal) {
    tastingList(filter: { fee: { lte: $most }, starts: { eq: "2030-01-31" } }) {
      items { seats fee tea { name } photo { alt } sections { ... on TastingEntry_sections_quote { words } } }
    }
  }`;
  assert.deepEqual(validate(schema, parse(query)), []);
  const tasting = { seats: 12, fee: "19.90", tea: { name: "Assam" }, photo: { alt: "The room" } };
  assert.deepEqual(await execute(site, { query, variables: { most: 20 } }), {
    data: { tastingList: { items: [{ ...tasting, sections: [{ words: "Sip." }] }] } },
  });
});
