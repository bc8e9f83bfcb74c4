// What front ends build on, tried with others' tools: tsc, Schemathesis and the Standard Webhooks library.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Webhook } from "standardwebhooks";
import { TASTING, VALUES } from "./every-field.js";
import { startSite } from "./site.js";

const tasting = [...TASTING, ["create_entry", { type: "tasting", key: "spring", values: VALUES }]];

const SHOP = `
  import type { Entries, Page } from "./content.js";
  export async function homePage(site: string): Promise<string> {
    const read = async (path: string) => (await fetch(site + "/api/v1/entries/" + path)).json();
    const { values }: Entries["page"] = await read("page/home");
    const teas: Page<Entries["product"]> = await read("product?filter[kind]=black&sort=-price");
    const featured = values.featured && "values" in values.featured ? values.featured.values.name : "nothing";
    const prices = teas.items.map((tea) => "- " + tea.values.name + ": €" + tea.values.price);
    return [values.body, "Featured: " + featured, ...prices].join("\\n");
  }`;

/** Puts the site's types in content.ts. `compile` gives what tsc has against a file. */
function typeScriptProject(site) {
  const write = (name, content) => writeFileSync(join(site.folder, name), content);
  const tsc = join(import.meta.dirname, "node_modules/.bin/tsc");
  const compile = (file) => spawnSync(tsc, ["--strict", file], { cwd: site.folder, encoding: "utf8" }).stdout;
  write("package.json", '{"type": "module"}');
  write("content.ts", site.cli("typescript").typescript);
  return { write, compile };
}

test("a program for release 0.1 compiles against the generated types, which fit what is delivered", async (t) => {
  const site = await startSite(t, "sqlite", "the demo");
  await site.publish(tasting);
  const { write, compile } = typeScriptProject(site);
  write("shop.ts", SHOP);
  assert.equal(compile("shop.ts"), "");
  const { homePage } = await import(join(site.folder, "shop.js"));
  assert.match(await homePage(site.url), /€8\.50 for 100 g\.\nFeatured: Sencha\n- Darjeeling: €9\.80\n- Assam/);

  const entry = await (await fetch(`${site.url}/api/v1/entries/tasting/spring`)).text();
  const typed = `import type { TastingEntry } from "./content.js"; export const entry: TastingEntry = ${entry};`;
  write("right.ts", typed);
  assert.equal(compile("right.ts"), "");
  write("wrong.ts", typed.replace('"easy"', '"medium"'));
  assert.match(compile("wrong.ts"), /medium/);
});

test("the generated types name components, and fit what a path resolves to", async (t) => {
  const site = await startSite(t, "sqlite", "the demo");
  const { write, compile } = typeScriptProject(site);
  const read = async (path) => (await fetch(`${site.url}/api/v1/${path}`)).text();
  const typed = `
    import type { ArticleEntry, MenuEntry, Resolved, SeoComponent } from "./content.js";
    export const page: Resolved = ${await read("resolve?path=/blog/cold-brew")};
    export const redirect: Resolved = ${await read("resolve?path=/brew")};
    export const menu: MenuEntry = ${await read("entries/menu/main")};
    const article: ArticleEntry = ${await read("entries/article/cold-brew")};
    export const seo: SeoComponent | undefined = article.values.seo;`;
  write("right.ts", typed);
  assert.equal(compile("right.ts"), "");
  write("wrong.ts", `${typed} export const title = seo?.heading;`);
  assert.match(compile("wrong.ts"), /'heading' does not exist on type 'SeoComponent'/);
});

test("Schemathesis finds no fault against the OpenAPI document", async (t) => {
  const site = await startSite(t, "sqlite", "the demo");
  await site.publish(tasting);
  const { token } = site.cli("token", "add", "fuzz", "--preview");
  // A schema cannot say which cursors and fields exist, so refusing a well-formed one is right. The token is optional.
  const excluded = "positive_data_acceptance,ignored_auth";
  const options = ["--checks", "all", "--exclude-checks", excluded, "--max-examples", "40", "--seed", "1"];
  const command = ["run", `${site.url}/api/v1/openapi.json`, "--header", `Authorization: Bearer ${token}`, ...options];
  const run = spawnSync(process.env.FLUENTCMS_TEST_SCHEMATHESIS, command, { cwd: site.folder, encoding: "utf8" });
  assert.equal(run.status, 0, run.stdout + run.stderr);
  t.diagnostic(run.stdout.match(/\d+ generated.*/)[0]);
});

test("the Standard Webhooks library verifies a delivery", async (t) => {
  const site = await startSite(t, "sqlite", "the demo");
  const receiver = createServer().listen(0, "127.0.0.1");
  await once(receiver, "listening");
  site.cleanUp(() => receiver.close().closeAllConnections());
  const { secret } = site.cli(
    "webhook",
    "add",
    `http://127.0.0.1:${receiver.address().port}/`,
    "--events",
    "review_needed",
  );
  const arrival = once(receiver, "request");
  const set = await site.propose(TASTING, { rationale: "Añadir 音楽" });
  const [request] = await arrival;
  const body = await text(request);
  assert.equal(new Webhook(secret).verify(body, request.headers).data.change_set.id, set.id);
  assert.throws(() => new Webhook(secret).verify(`${body} `, request.headers), /signature/);
});
