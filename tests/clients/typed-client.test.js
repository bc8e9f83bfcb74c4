// The generated client: what tsc accepts and refuses, and what it reads from a server.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { TASTING, VALUES } from "./every-field.js";
import { binary, startSite } from "./site.js";

const STRICTEST = [
  "strict",
  "declaration",
  "erasableSyntaxOnly",
  "exactOptionalPropertyTypes",
  "noImplicitOverride",
  "noPropertyAccessFromIndexSignature",
  "noUncheckedIndexedAccess",
  "noUnusedLocals",
].map((option) => `--${option}`);

const text = (name, more) => ({ name, type: "text", ...more });
const required = true;
const to = (name, settings, more) => ({ name, type: "reference", settings, ...more });
const type = (slug, fields, more) => ["create_content_type", { name: slug, slug, definition: { fields, ...more } }];
const entry = (type, key, values) => ["create_entry", { type, key, values }];

const AWKWARD = 'a "b", c\\ & `{d}`*/';
const CONTENT = [
  ...TASTING,
  entry("tasting", "spring", VALUES),
  entry("tasting", "50% of it?/été", { title: "Half", starts: "2001-01-01T00:00:00Z" }),
  ["propose_component", { name: "call-out", fields: [to("tea", { target: "product" }, { required })] }],
  type(
    "grower",
    [
      text("name", { required }),
      text("motto"),
      text("in"),
      to("teacher", { target: "grower" }),
      { name: "farm", type: "object", required, settings: { fields: [to("best", { target: "product" })] } },
    ],
    { entity: true },
  ),
  entry("grower", "a", { name: "A", teacher: "a", farm: { best: "assam" } }),
  type("tea-box", [
    to("grower", { target: "grower" }, { required }),
    to("about", { targets: ["page", "product"] }, { required }),
    to("price", { target: "product", field: "price" }, { required }),
    to("farm", { target: "grower", field: "farm" }, { required }),
    { name: "teas", type: "list", required, settings: { of: { type: "reference", settings: { target: "product" } } } },
    { name: "lid", type: "component", required, settings: { use: "call-out" } },
    {
      name: "parts",
      type: "blocks",
      required,
      settings: {
        blocks: [
          { name: "call_out", use: "call-out" },
          { name: "picture", fields: [{ name: "file", type: "media", required }, text("note", { private: true })] },
        ],
      },
    },
    { name: "label", type: "enum", description: "*/ throw 1; /*", settings: { values: [AWKWARD, "plain"] } },
    text("constructor", { description: "@ts-expect-error" }),
    text("in", { description: "@internal" }),
  ]),
  entry("tea-box", "one", {
    grower: "a",
    about: "page/home",
    price: "sencha",
    farm: "a",
    teas: ["assam"],
    lid: { tea: "sencha" },
    parts: [
      { _block: "call_out", tea: "matcha" },
      { _block: "picture", file: "room.png", note: "Private" },
    ],
    label: AWKWARD,
    constructor: "Made up",
    in: "stock",
  }),
];

/** Gives what tsc has against a file. */
function compile(site, file, content) {
  if (content) writeFileSync(join(site.folder, file), content);
  const tsc = join(import.meta.dirname, "node_modules/.bin/tsc");
  return spawnSync(tsc, [...STRICTEST, file], { cwd: site.folder, encoding: "utf8" }).stdout;
}

async function generatedClient(site) {
  writeFileSync(join(site.folder, "package.json"), '{"type": "module"}');
  assert.equal(compile(site, "content.ts", site.cli("typescript", "--client").typescript), "");
  return import(join(site.folder, "content.js"));
}

const keys = (page) => page.items.map((item) => item.key);

test("the generated client", async (t) => {
  const site = await startSite(t, "sqlite", "the demo");
  await site.publish(CONTENT);
  const { Client, ApiError, isResolved } = await generatedClient(site);
  const cms = new Client({ url: `${site.url}/` });

  await t.test("has types that follow each request, and refuse a wrong one", () => {
    copyFileSync(join(import.meta.dirname, "typed-client.ts"), join(site.folder, "uses.ts"));
    assert.equal(compile(site, "uses.ts"), "");
  });

  await t.test("has types that fit what is delivered at that depth, and at no other", async () => {
    let program = 'import type { Entry, Hit, Page, Resolution } from "./content.js";\n';
    let count = 0;
    const fits = (type, reply) => {
      program += `export const reply${count++}: ${type} = ${JSON.stringify(reply)};\n`;
    };
    for (const depth of [0, 1, 2, 3]) {
      const box = await cms.entry("tea-box", "one", { depth });
      for (const other of [0, 1, 2, 3]) {
        if (other !== depth) program += "// @ts-expect-error\n";
        fits(`Entry<"tea-box", ${other}>`, box);
      }
      fits(`Entry<"tasting", ${depth}>`, await cms.entry("tasting", "spring", { depth }));
      fits(`Page<Entry<"menu", ${depth}>>`, await cms.list("menu", { depth, locale: "fr" }));
    }
    for (const fields of [
      ["price", "teas"],
      ["grower.name", "about.title", "about.name", "lid.tea.price", "parts.tea.name"],
      ["grower", "grower.teacher.teacher.name", "farm", "parts._block"],
    ]) {
      const names = fields.map((name) => `"${name}"`).join(" | ");
      fits(`Entry<"tea-box", 0, ${names}>`, await cms.entry("tea-box", "one", { fields, depth: 0 }));
      fits(`Entry<"tea-box", 1, ${names}>`, await cms.entry("tea-box", "one", { fields }));
    }
    const strict = await cms.entry("page", "home", { locale: "fr", fallback: "none" });
    assert.equal(isResolved(strict.values.featured), false);
    fits('Entry<"page", 1, never, "none">', strict);
    fits("Resolution", await cms.resolve("/fr/blog/infusion-a-froid"));
    fits("Resolution", await cms.resolve("/brew"));
    fits("Page<Hit>", await cms.search("sencha"));
    assert.equal(compile(site, "replies.ts", program), "");
  });

  await t.test("reads an entry or a path, or gives null", async () => {
    assert.equal((await cms.entry("tasting", "50% of it?/été")).values.title, "Half");
    for (const key of ["nothing", "", "..", "../product/sencha", "home?depth=0"]) {
      assert.equal(await cms.entry("page", key), null, key);
    }
    assert.equal((await cms.resolve("/fr/blog/infusion-a-froid")).locale, "fr");
    assert.deepEqual(await cms.resolve("/brew"), { redirect: { to: "/guides/brewing", status: 301 } });
    assert.equal(await cms.resolve("/nothing"), null);
  });

  await t.test("filters, sorts and pages", async () => {
    const every = keys(await cms.list("product"));
    for (const [type, filter, expected] of [
      ["product", { kind: "black", price: { gte: 6.5, lt: "9" }, stock: undefined }, ["assam"]],
      ["product", { _or: [{ price: { gt: 15 } }, { kind: "herbal", stock: 12 }] }, ["matcha", "peppermint"]],
      ["product", { _or: [{ _and: [{ kind: "green" }, { price: { lt: 8 } }] }] }, ["genmaicha"]],
      ["product", { _key: { in: [] } }, []],
      ["product", { _or: [] }, []],
      ["product", { kind: { in: [] }, _key: { exists: true } }, []],
      ["product", { _or: [{ kind: { in: [] } }, { _key: { in: ["assam", "matcha"] } }] }, ["assam", "matcha"]],
      ["product", { _or: [{ kind: undefined }, { _key: "assam" }] }, ["assam"]],
      ["product", { _or: [{ kind: undefined }] }, every],
      ["tasting", { starts: { gt: "now" }, open: false }, ["spring"]],
      ["tasting", { starts: { lt: new Date(2002, 1) } }, ["50% of it?/été"]],
      ["tea-box", { label: { in: [AWKWARD] }, in: "stock", parts: { tea: { name: "Matcha" } } }, ["one"]],
    ]) {
      assert.deepEqual(keys(await cms.list(type, { filter })), expected, JSON.stringify(filter));
    }
    const query = { sort: ["kind", "-price"], limit: 2 };
    const first = await cms.list("product", { ...query, cursor: null });
    const second = await cms.list("product", { ...query, cursor: first.next_cursor });
    assert.deepEqual([...keys(first), ...keys(second)], ["darjeeling", "assam", "earl-grey", "matcha"]);
    const walked = [];
    for await (const tea of cms.all("product", { limit: 2, offset: 1 })) walked.push(tea.key);
    assert.deepEqual(walked, every.slice(1));
  });

  await t.test("reads a locale, a preview and a revision, and searches what is published", async () => {
    const french = cms.with({ locale: "fr" });
    const name = async (client, options) => (await client.entry("product", "peppermint", options)).values.name;
    assert.deepEqual([await name(french), await name(french, { locale: "en" })], ["Menthe poivrée", "Peppermint"]);

    const { token } = site.cli("token", "add", "site", "--preview");
    const set = await site.propose([entry("product", "oolong", { name: "Oolong", price: "9.00" })]);
    const preview = french.with({ token, change_set: set.id });
    assert.equal((await preview.entry("product", "oolong")).values.price, "9.00");
    assert.equal(await cms.entry("product", "oolong", { at: undefined }), null);
    assert.equal(await cms.with({ token }).entry("product", "oolong", { at: new Date() }), null);
    assert.equal(await cms.with({ token, revision: 1 }).entry("page", "home").then(Boolean), true);
    assert.doesNotMatch(inspect(preview) + JSON.stringify(preview), new RegExp(token));

    const found = await preview.search("menthe", { type: "product", filter: { kind: "herbal" }, fields: ["price"] });
    assert.deepEqual(found.items[0].entry.values, { price: "4.20" });
    assert.equal((await cms.search("chamomile")).items[0].entry.url, "/teas/chamomile");
  });

  await t.test("throws the API's faults", async () => {
    const error = await cms.list("product", { filter: { cost: 1 } }).catch((thrown) => thrown);
    assert.ok(error instanceof ApiError);
    assert.deepEqual([error.status, error.faults[0].code, error.faults[0].path], [400, "field_unknown", "filter.cost"]);
    assert.match(error.message, /no public field `cost`/);
    await assert.rejects(cms.entry("gone", "a"), (thrown) => thrown.has("content_type_not_found"));
    await assert.rejects(cms.with({ token: "wrong" }).resolve("/home"), { status: 401 });
    await assert.rejects(cms.list("page", { signal: AbortSignal.abort() }), { name: "AbortError" });

    const proxy = createServer((_, response) => response.end("<h1>Welcome</h1>")).listen(0, "127.0.0.1");
    await once(proxy, "listening");
    site.cleanUp(() => proxy.close().closeAllConnections());
    const elsewhere = cms.with({ url: `http://127.0.0.1:${proxy.address().port}` });
    await assert.rejects(elsewhere.entry("page", "home"), { name: "ApiError", faults: [], message: /client's url/ });
  });
});

test("a private server with no locales gives the same code as its database, for a token", async (t) => {
  const site = await startSite(t, "sqlite", "an editor", { FLUENTCMS_PRIVATE: "true" });
  await generatedClient(site);
  const run = (env, ...options) =>
    spawnSync(binary, ["typescript", ...options], { env, cwd: site.folder, encoding: "utf8" });
  await site.publish([type("note", [text("title")])]);
  const { token } = site.cli("token", "add", "build");
  for (const options of [[], ["--client"]]) {
    const { stdout } = run(site.env, ...options);
    assert.match(stdout, /interface NoteEntry/);
    assert.equal(stdout.includes("class Client"), options.length > 0);
    assert.equal(run({}, "--url", site.url, "--token", token, ...options).stdout, stdout);
    const variables = { FLUENTCMS_TOKEN: token, FLUENTCMS_AGENT_KEY: site.key };
    assert.equal(run(variables, "--url", `${site.url}/mcp`, ...options).stdout, stdout);
  }
  assert.equal(compile(site, "notes.ts", run(site.env, "--client").stdout), "");

  for (const [env, options, advice] of [
    [{}, ["--url", site.url], /private\. Set FLUENTCMS_TOKEN/],
    [{}, ["--url", site.url, "--token", "wrong"], /unknown or revoked/],
    [{}, ["--url", site.url, "--token", "two\nlines"], /token has/],
    [{ ...site.env, FLUENTCMS_AGENT_KEY: site.key }, [], /for people/],
  ]) {
    const { status, stdout, stderr } = run(env, ...options);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, advice);
  }
});
