// A fresh site with one person, one agent and a running server.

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

function createSqlite(cleanUp) {
  const folder = mkdtempSync(join(tmpdir(), "fluentcms-"));
  cleanUp(() => rmSync(folder, { recursive: true }));
  return `sqlite://${join(folder, "site.db")}`;
}

function createPostgres(cleanUp) {
  const execute = (statement) => execFileSync("psql", ["--no-psqlrc", "--command", statement, postgres]);
  const name = `fluentcms_test_${randomUUID().replaceAll("-", "")}`;
  execute(`CREATE DATABASE ${name}`);
  cleanUp(() => execute(`DROP DATABASE ${name} WITH (FORCE)`));
  const url = new URL(postgres);
  url.pathname = name;
  return url.href;
}

async function serve(env, cleanUp) {
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  cleanUp(() => {
    server.kill("SIGKILL");
    return exited;
  });
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
  if (typeof line !== "string") throw new Error("The server exited before listening.");
  return line.replace("Listening on ", "");
}

/** Starts a site on "sqlite" or "postgres". What is given to `cleanUp` runs after the test, last first. */
export async function startSite(test, database) {
  const steps = [];
  const cleanUp = (step) => steps.unshift(step);
  test.after(async () => {
    for (const step of steps) await step();
  });

  const env = { FLUENTCMS_DATABASE: database === "sqlite" ? createSqlite(cleanUp) : createPostgres(cleanUp) };
  const cli = (...args) => JSON.parse(execFileSync(binary, [...args, "--json"], { env }));
  cli("user", "add", "editor@example.com");
  const { key } = cli("agent", "add", "writer");
  return { url: await serve(env, cleanUp), key, env, cli, cleanUp };
}
