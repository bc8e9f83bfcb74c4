// The MCP project's own scenarios. The others need sessions, or prompts and tools that only its own server has.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { startSite } from "./site.js";

const BOTH = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"];
const SCENARIOS = {
  "2025-11-25": [...BOTH, "server-initialize", "ping"],
  "2026-07-28": [
    ...BOTH,
    "server-stateless",
    "server-sse-multiple-streams",
    "sep-2164-resource-not-found",
    "caching",
    "http-header-validation",
  ],
};

// Checks that need one of the suite's own tools.
const NOT_APPLICABLE = /^Not testable: server does not list the diagnostic tool/;

/** The suite sends no key, so this adds one. Its own origin stands for the server's. */
async function addingKey(site) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${site.key}` };
    if (headers.origin === `http://127.0.0.1:${proxy.address().port}`) headers.origin = site.url;
    const forwarded = request(`${site.url}/mcp`, { method: incoming.method, headers }, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  site.cleanUp(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/mcp`;
}

for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  test(`MCP ${revision}`, async (t) => {
    const site = await startSite(t, "sqlite");
    const suite = [
      join(import.meta.dirname, "node_modules/.bin/conformance"),
      "server",
      "--url",
      await addingKey(site),
    ];
    for (const scenario of scenarios) {
      await t.test(scenario, async () => {
        const results = join(site.folder, scenario);
        const command = [...suite, "--spec-version", revision, "--scenario", scenario, "--output-dir", results];
        await once(spawn(process.env.FLUENTCMS_TEST_NODE_22, command, { stdio: "ignore" }), "exit");
        const checks = JSON.parse(readFileSync(join(results, readdirSync(results)[0], "checks.json")));
        const failed = checks.filter(
          ({ status, errorMessage }) => status === "FAILURE" && !NOT_APPLICABLE.test(errorMessage),
        );
        assert.deepEqual(failed, []);
        const passed = checks.filter(({ status }) => status === "SUCCESS").length;
        assert.ok(passed > 0, JSON.stringify(checks));
        t.diagnostic(
          `${scenario}: ${passed} pass; warnings: ${checks.filter(({ status }) => status === "WARNING").map(({ id }) => id)}`,
        );
      });
    }
  });
}
