// Gives the demo's types this site as their preview, and this site a token with which to read previews.

import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";

const site = new URL(process.env.SITE_URL ?? "http://localhost:4321").origin;
const database = process.env.FLUENTCMS_DATABASE ?? "sqlite://fluentcms-data/demo.db";
const name = `example-site-${Date.now()}`;

/** @param {string[]} command */
function fluentcms(...command) {
  return JSON.parse(execFileSync("fluentcms", [...command, "--json", "--database", database], { encoding: "utf8" }));
}

/**
 * @param {string} tool
 * @param {object} input
 */
function call(tool, input) {
  return fluentcms("call", tool, JSON.stringify(input));
}

let id;
for (const slug of ["page", "article", "product"]) {
  const { version, definition } = call("get_content_type", { slug }).content_type;
  const preview_url = `${site}/preview/${slug}/{key}?set={change_set}`;
  if (definition.preview_url === preview_url) continue;
  const revision = { slug, base_version: version, definition: { ...definition, preview_url } };
  const target = { session_id: name, rationale: "Preview on the example site." };
  id = call("revise_content_type", { ...revision, ...target }).change_set.id;
}
if (id) {
  call("submit_change_set", { id });
  fluentcms("review", "approve", id, "--publish");
}

const { token } = fluentcms("token", "add", name, "--preview");
appendFileSync(".env", `FLUENTCMS_PREVIEW_TOKEN=${token}\n`, { mode: 0o600 });
console.log(`The desk now previews on ${site}, whose token is in .env.`);
