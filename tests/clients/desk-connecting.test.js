// The official clients connect from the address alone, through consent in a real browser, then refresh and propose.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { openDesk, until } from "./browser.js";
import { postgres } from "./site.js";
import { authority, startTlsProxy } from "./tls-proxy.js";

const python = process.env.FLUENTCMS_TEST_PYTHON;
const LOOPBACK = ["http://127.0.0.1:", "http://localhost:", "https://localhost:"];
const sdks = {
  "1.x": { Client: ClientV1, Http: HttpV1, finish: (transport, answer) => transport.finishAuth(answer.get("code")) },
  "2.x": {
    Client,
    Http: StreamableHTTPClientTransport,
    options: { versionNegotiation: { mode: "auto" } },
    finish: (transport, answer) => transport.finishAuth(answer),
  },
};

/** A client's own server. It takes the callback, and serves `document`. */
async function startClientHost(t) {
  const host = { callbacks: [] };
  const server = createServer((request, response) => {
    const url = new URL(request.url, "http://localhost");
    if (url.pathname === "/callback") host.callbacks.push({ method: request.method, answer: url.searchParams });
    response.end(url.pathname === "/client.json" ? JSON.stringify(host.document) : "Back at the assistant");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(host, { url: `http://127.0.0.1:${server.address().port}` });
}

/** What the SDK asks of an application: somewhere to keep things, and a browser. */
function keeper(redirectUrl, clientMetadataUrl) {
  const kept = { issued: [] };
  return {
    kept,
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: {
      client_name: "TypeScript client",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
    },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void Object.assign(kept, { client }),
    tokens: () => kept.issued.at(-1),
    saveTokens: (tokens) => void kept.issued.push(tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void Object.assign(kept, { verifier }),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(kept, { discovery }),
    redirectToAuthorization: (url) => void Object.assign(kept, { consentUrl: url.href }),
  };
}

/** An hour passes for the site's tokens. */
async function expireAccessTokens(site) {
  const statement = "UPDATE oauth_tokens SET expires_at = expires_at - 3600000000";
  const database = site.env.FLUENTCMS_DATABASE;
  if (database.startsWith("sqlite://")) {
    const script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2])";
    execFileSync(python, ["-c", script, database.replace("sqlite://", ""), statement]);
  } else {
    execFileSync("psql", ["--no-psqlrc", "--command", statement, database]);
  }
  await sleep(100);
}

/** The person is not signed in when their assistant sends them. */
async function signInAndConsent({ page, send, signIn }, consentUrl) {
  await page.context().clearCookies();
  await page.goto(consentUrl);
  await signIn("author@example.com");
  await send("Connect");
}

function assertProposed(site, id, name) {
  const { state, initiator } = site.cli("review", "show", id).change_set;
  assert.deepEqual([state, initiator.name, initiator.sponsor.email], ["awaiting_review", name, "author@example.com"]);
}

async function connectRefreshAndPropose(sdk, desk, provider, host, address) {
  const author = await desk.colleague("author");
  const transport = () => new sdk.Http(new URL(address), { authProvider: provider });
  const newClient = () => new sdk.Client({ name: "tests", version: "1" }, sdk.options);
  const refused = transport();
  await assert.rejects(newClient().connect(refused));
  await signInAndConsent(author, provider.kept.consentUrl);
  await until(async () => host.callbacks.length > 0);
  assert.equal(host.callbacks[0].method, "GET");
  await sdk.finish(refused, host.callbacks[0].answer);

  const client = newClient();
  desk.site.cleanUp(() => client.close());
  await client.connect(transport());
  async function call(name, args) {
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, result.content[0].text);
    return result.structuredContent;
  }
  const { id } = (await call("open_change_set", { rationale: "A type for notes" })).change_set;

  await expireAccessTokens(desk.site);
  const definition = { fields: [{ name: "title", type: "text" }] };
  await call("create_content_type", { change_set_id: id, name: "Note", slug: "note", definition });
  await call("submit_change_set", { id, wait: true });
  assert.equal(new Set(provider.kept.issued.map((tokens) => tokens.refresh_token)).size, 2);
  assertProposed(desk.site, id, "TypeScript client, for author@example.com");
}

for (const database of ["sqlite", "postgres"]) {
  const skip = database === "postgres" && !postgres && "FLUENTCMS_TEST_POSTGRES is not set";
  const options = { skip, timeout: 120_000 };

  for (const [version, sdk] of Object.entries(sdks)) {
    test(`TypeScript ${version} registers itself, on ${database}`, options, async (t) => {
      const desk = await openDesk(t, { database, reaches: LOOPBACK });
      const host = await startClientHost(t);
      // People type either name for a site on their own computer.
      const address = `${desk.site.url.replace("127.0.0.1", "localhost")}/mcp`;
      await connectRefreshAndPropose(sdk, desk, keeper(`${host.url}/callback`), host, address);
    });
  }

  test(`Python registers itself, on ${database}`, options, async (t) => {
    const desk = await openDesk(t, { database, reaches: LOOPBACK });
    const author = await desk.colleague("author");
    const script = join(import.meta.dirname, "connecting_client.py");
    const client = spawn(python, ["-B", script, `${desk.site.url}/mcp`], {
      env: {},
      stdio: ["pipe", "pipe", "inherit"],
    });
    t.after(() => client.kill());
    const lines = createInterface(client.stdout)[Symbol.asyncIterator]();
    const nextLine = async () => (await lines.next()).value;

    await signInAndConsent(author, await nextLine());
    const name = await nextLine();
    assert.equal(name, "Python client, for author@example.com");
    await expireAccessTokens(desk.site);
    client.stdin.write("go on\n");
    assertProposed(desk.site, await nextLine(), name);
    const events = desk.site.cli("audit", "list", "--security").items.map(({ event }) => event);
    assert.equal(events.filter((event) => event === "connection.consented").length, 1);
    assert.ok(events.includes("connection.refused"), "it tried the token that had expired");
  });
}

test("TypeScript 2.x is known by its document on HTTPS", { timeout: 120_000 }, async (t) => {
  const host = await startClientHost(t);
  const proxy = await startTlsProxy(t);
  proxy.forwardTo(host.url);
  const provider = keeper(`${proxy.url}/callback`, `${proxy.url}/client.json`);
  host.document = { ...provider.clientMetadata, client_id: provider.clientMetadataUrl };
  const variables = { SSL_CERT_FILE: authority, FLUENTCMS_ALLOW_PRIVATE_FETCH: new URL(proxy.url).host };
  const desk = await openDesk(t, { reaches: LOOPBACK, variables, ignoreHTTPSErrors: true });
  await connectRefreshAndPropose(sdks["2.x"], desk, provider, host, `${desk.site.url}/mcp`);
  assert.equal(desk.site.cli("connection", "list").items[0].client.id, provider.clientMetadataUrl);
});
