// The MCP project's own scenarios for an authorization server, with a person who consents in a real browser.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { openDesk } from "./browser.js";

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

test("MCP authorization", { timeout: 120_000 }, async (t) => {
  const port = await freePort();
  const { site, page, send } = await openDesk(t, { reaches: [`http://127.0.0.1:${port}`] });
  const body = JSON.stringify({ client_name: "Conformance", redirect_uris: ["http://127.0.0.1/callback"] });
  const { client_id } = await (await fetch(`${site.url}/oauth/register`, { method: "POST", body })).json();

  const results = join(site.folder, "results");
  const suite = spawn(
    process.env.FLUENTCMS_TEST_NODE_22,
    [
      ...[join(import.meta.dirname, "node_modules/.bin/conformance"), "authorization", "--url", site.url],
      ...["--client-id", client_id, "--resource", `${site.url}/mcp`, "--port", String(port)],
      ...["--spec-version", "2026-07-28", "--output-dir", results],
    ],
    { stdio: ["ignore", "pipe", "inherit"] },
  );
  t.after(() => suite.kill());
  const exited = once(suite, "exit");
  for await (const line of createInterface(suite.stdout)) {
    if (!line.startsWith(`${site.url}/oauth/authorize?`)) continue;
    await page.goto(line);
    await send("Connect");
  }
  assert.deepEqual(await exited, [0, null]);

  const checksOf = (scenario) => JSON.parse(readFileSync(join(results, scenario, "checks.json")));
  const checks = readdirSync(results).flatMap(checksOf);
  assert.deepEqual(
    checks.filter(({ status }) => status !== "SUCCESS"),
    [],
  );
  for (const id of ["authorization-server-metadata", "authorization-code-grant"]) {
    assert.ok(
      checks.some((check) => check.id === id),
      id,
    );
  }
  t.diagnostic(`pass: ${checks.map(({ id }) => id).join(", ")}`);
});
