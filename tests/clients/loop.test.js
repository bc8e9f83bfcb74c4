// The official TypeScript client runs the whole loop: both major versions, transports and databases.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { binary, postgres, startSite } from "./site.js";

const PROPAGATION_MS = 250;
const PRODUCT = {
  fields: [
    { name: "title", type: "text", required: true },
    { name: "price", type: "decimal" },
  ],
};

const sdks = {
  "1.x with the initialize handshake": { Client: ClientV1, Http: HttpV1, Stdio: StdioV1 },
  "2.x on 2026-07-28": {
    Client,
    Http: StreamableHTTPClientTransport,
    Stdio: StdioClientTransport,
    options: { versionNegotiation: { mode: "auto" } },
    revision: "2026-07-28",
  },
};

const transports = {
  http: (sdk, site) =>
    new sdk.Http(new URL("/mcp", site.url), { requestInit: { headers: { Authorization: `Bearer ${site.key}` } } }),
  stdio: (sdk, site) =>
    new sdk.Stdio({ command: binary, args: ["mcp"], env: { ...site.env, FLUENTCMS_AGENT_KEY: site.key } }),
};

async function runLoop(client, site) {
  async function call(name, args, { refused = false } = {}) {
    const result = await client.callTool({ name, arguments: args });
    assert.equal(result.isError ?? false, refused, result.content[0].text);
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    return result.structuredContent;
  }

  assert.match(client.getInstructions(), /submit_change_set/);
  const { tools } = await client.listTools();
  const readOnly = (name) => tools.find((tool) => tool.name === name).annotations.readOnlyHint;
  assert.deepEqual(["get_entry", "create_entry"].map(readOnly), [true, false]);

  const { id } = (await call("open_change_set", { rationale: "Stock the shop" })).change_set;
  await call("create_content_type", { change_set_id: id, name: "Product", slug: "product", definition: PRODUCT });
  const belt = { change_set_id: id, type: "product", key: "belt" };
  const { errors } = await call("create_entry", { ...belt, values: { title: "Belt", prise: 65 } }, { refused: true });
  assert.deepEqual([errors.length, errors[0].code, errors[0].path], [1, "field_unknown", "prise"]);
  await call("create_entry", { ...belt, values: { title: "Belt", price: 65 } });
  assert.equal((await call("submit_change_set", { id })).change_set.state, "checks_running");
  assert.equal((await call("get_change_set_checks", { id })).state, "awaiting_review");

  const deliver = () => fetch(new URL("/api/v1/entries/product/belt", site.url));
  assert.equal((await deliver()).status, 404);
  site.cli("review", "approve", id, "--publish");
  await sleep(PROPAGATION_MS);
  assert.deepEqual((await (await deliver()).json()).values, { title: "Belt", price: "65" });

  const uris = (await client.listResources()).resources.map((resource) => resource.uri);
  assert.ok(uris.includes("fluentcms://schema"));
  const templates = (await client.listResourceTemplates()).resourceTemplates.map((template) => template.uriTemplate);
  assert.ok(templates.includes("fluentcms://schema/{slug}"));
  const { contents } = await client.readResource({ uri: "fluentcms://schema/product" });
  assert.deepEqual(JSON.parse(contents[0].text), await call("get_schema_document", { slug: "product" }));
  await assert.rejects(client.readResource({ uri: "fluentcms://schema/absent" }), /absent/);
}

for (const database of ["sqlite", "postgres"]) {
  const skip = database === "postgres" && !postgres && "FLUENTCMS_TEST_POSTGRES is not set";
  for (const [version, sdk] of Object.entries(sdks)) {
    for (const [transport, open] of Object.entries(transports)) {
      test(`${version}, over ${transport}, on ${database}`, { skip, timeout: 120_000 }, async (t) => {
        const site = await startSite(t, database);
        const client = new sdk.Client({ name: "tests", version: "1" }, sdk.options);
        site.cleanUp(() => client.close());
        await client.connect(open(sdk, site));
        if (sdk.revision) assert.equal(client.getNegotiatedProtocolVersion(), sdk.revision);
        await runLoop(client, site);
      });
    }
  }
}
