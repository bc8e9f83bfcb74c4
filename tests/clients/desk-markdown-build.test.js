// The build script that bundles the Markdown editor, with stand-ins for npm and Node.js.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { startSite } from "./site.js";

const crate = fileURLToPath(new URL("../../crates/desk", import.meta.url));
const root = mkdtempSync(join(tmpdir(), "fluentcms-build-"));
after(() => rmSync(root, { recursive: true }));
const script = join(root, "build");
execFileSync("rustc", ["--edition", "2024", "-o", script, join(crate, "build.rs")]);

const WORKING = { npm: "/bin/mkdir -p node_modules", node: 'echo bundled > "$3"' };

/** A copy of the crate, on a machine whose only programs are these shell scripts. */
function machine(programs) {
  const folder = mkdtempSync(join(root, "machine-"));
  const [bin, out, editor, log] = ["bin", "out", "editor", "log"].map((name) => join(folder, name));
  for (const made of [bin, out, editor]) mkdirSync(made);
  for (const name of ["package.json", "package-lock.json", ".npmrc", "bundle.js"]) {
    copyFileSync(join(crate, "editor", name), join(editor, name));
  }
  for (const [name, body] of Object.entries(programs)) {
    writeFileSync(join(bin, name), `#!/bin/sh\necho ${name} "$1" "$2" >> "${log}"\n${body}\n`, { mode: 0o755 });
  }
  function build(setting) {
    writeFileSync(log, "");
    const env = { PATH: bin, OUT_DIR: out, ...(setting && { FLUENTCMS_EDITOR: setting }) };
    const { status, stdout, stderr } = spawnSync(script, { cwd: folder, env, encoding: "utf8" });
    const bundle = status === 0 ? readFileSync(join(out, "editor.js"), "utf8") : undefined;
    return { status, stdout, stderr, bundle, ran: readFileSync(log, "utf8") };
  }
  return { build, editor };
}

test("npm runs without scripts, and again only for a new lock file", () => {
  const { build, editor } = machine(WORKING);
  const first = build("require");
  assert.equal(first.bundle, "bundled\n");
  assert.match(first.ran, /^npm ci --ignore-scripts\nnode bundle.js/);
  assert.doesNotMatch(first.stdout, /cargo::warning/);
  assert.match(build().ran, /^node/);
  appendFileSync(join(editor, "package-lock.json"), "\n");
  assert.match(build().ran, /^npm/);
});

test("a build without the editor warns and says why, unless the editor is required", () => {
  const failures = [
    [{}, "npm could not be started"],
    [{ ...WORKING, npm: "echo no network >&2; exit 1" }, "npm failed"],
    [{ ...WORKING, node: "exit 1" }, "Node.js failed"],
  ];
  for (const [programs, reason] of failures) {
    const { build } = machine(programs);
    const { stdout, bundle } = build();
    assert.match(stdout, new RegExp(`cargo::warning=.*because ${reason}`));
    assert.equal(bundle, `export const absentBecause = "${reason}";\n`);
    const required = build("require");
    assert.equal(required.status, 1);
    assert.match(required.stderr, new RegExp(`required, but ${reason}`));
  }
});

test("`off` runs nothing, and another setting is refused", () => {
  const { build } = machine(WORKING);
  const { ran, bundle, stdout } = build("off");
  assert.equal(ran, "");
  assert.match(bundle, /FLUENTCMS_EDITOR was set to off/);
  assert.doesNotMatch(stdout, /cargo::warning/);
  assert.match(build("yes").stderr, /must be `require`, `off` or unset/);
});

test("the served bundle starts with its libraries' licences", async (t) => {
  const { url } = await startSite(t, "sqlite");
  const [header] = (await (await fetch(`${url}/assets/any/editor.js`)).text()).split("*/");
  for (const library of ["@codemirror/view", "@lezer/markdown", "htmlparser2", "turndown"]) {
    assert.match(header, new RegExp(`^${library} [\\d.]+\\n\\n[^]{0,200}Copyright`, "m"));
  }
});
