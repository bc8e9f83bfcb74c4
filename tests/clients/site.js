// A fresh site with one agent and a running server.

import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const binary = process.env.FLUENTCMS_BINARY;
export const postgres = process.env.FLUENTCMS_TEST_POSTGRES;
if (!binary) throw new Error("Set FLUENTCMS_BINARY to the built binary, or run scripts/test.");

function createPostgres(cleanUp) {
  const execute = (statement) => execFileSync("psql", ["--no-psqlrc", "--command", statement, postgres]);
  const name = `fluentcms_test_${randomUUID().replaceAll("-", "")}`;
  execute(`CREATE DATABASE ${name}`);
  cleanUp(() => execute(`DROP DATABASE ${name} WITH (FORCE)`));
  const url = new URL(postgres);
  url.pathname = name;
  return url.href;
}

async function serve(env, options, cleanUp) {
  const command = ["serve", "--json", "--listen", "127.0.0.1:0", ...options];
  const server = spawn(binary, command, { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  cleanUp(() => {
    server.kill("SIGKILL");
    return exited;
  });
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
  if (typeof line !== "string") throw new Error("The server exited before listening.");
  const { listening, advice } = JSON.parse(line);
  return { url: listening, link: advice.match(/http\S+\/(setup|demo)\/\S+/)?.[0] };
}

/**
 * Starts a site on "sqlite" or "postgres". It holds "an editor", "the demo" or "nobody"; the last two have a `link`
 * into the desk. What is given to `cleanUp` runs after the test, last first.
 */
export async function startSite(test, database, holds = "an editor", variables = {}) {
  const steps = [];
  const cleanUp = (step) => steps.unshift(step);
  test.after(async () => {
    for (const step of steps) await step();
  });

  const folder = mkdtempSync(join(tmpdir(), "fluentcms-"));
  cleanUp(() => rmSync(folder, { recursive: true }));
  const env = {
    FLUENTCMS_DATABASE: database === "sqlite" ? `sqlite://${join(folder, "site.db")}` : createPostgres(cleanUp),
    FLUENTCMS_MEDIA: join(folder, "media"),
    ...variables,
  };
  const cli = (...args) => JSON.parse(execFileSync(binary, [...args, "--json"], { env }));
  if (holds === "an editor") cli("user", "add", "editor@example.com");
  const { url, link } = await serve(env, holds === "the demo" ? ["--demo"] : [], cleanUp);
  const { key } = cli("agent", "add", "writer");

  async function call(name, args) {
    const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
    const { result } = await (await fetch(`${url}/mcp`, { method: "POST", headers, body })).json();
    if (result.isError) throw new Error(result.content[0].text);
    return result.structuredContent;
  }

  /** Submits a set of the agent's with these `[tool, arguments]`, and gives it once it is checked. */
  async function propose(calls, about = { rationale: "A proposal" }) {
    const { id } = (await call("open_change_set", about)).change_set;
    for (const [tool, args] of calls) await call(tool, { ...args, change_set_id: id });
    await call("submit_change_set", { id });
    await call("get_change_set_checks", { id });
    return (await call("get_change_set", { id })).change_set;
  }

  async function publish(calls) {
    const set = await propose(calls);
    cli("review", "approve", set.id, "--publish");
    await fetch(`${url}/health`);
    return set;
  }

  /** Submits a rule as the acting person. */
  function proposeRule(key, rule) {
    const proposal = { key, rule, session_id: key, rationale: `The rule ${key}` };
    const { id } = cli("call", "propose_rule", JSON.stringify(proposal)).change_set;
    return cli("call", "submit_change_set", JSON.stringify({ id })).change_set;
  }

  const publishRule = (key, rule) => cli("review", "approve", proposeRule(key, rule).id, "--publish");
  const delivered = async (path) => (await (await fetch(`${url}/api/v1/entries/${path}`)).json()).values;
  return { url, link, key, env, folder, cli, cleanUp, call, propose, publish, proposeRule, publishRule, delivered };
}
