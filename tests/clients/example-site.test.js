// Builds examples/site on the demo, follows every link, and clicks from its previews to the desk.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot, until } from "./browser.js";
import { binary } from "./site.js";

const FOLDER = join(import.meta.dirname, "../../examples/site");
const node = process.env.FLUENTCMS_TEST_NODE_22 ?? process.execPath;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Follows the README, and gives the preview token. */
async function startExample(site, origin) {
  const PATH = [dirname(binary), dirname(node), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, SITE_URL: origin, FLUENTCMS_URL: site.url };
  function run(cwd, variables, program, ...command) {
    const ran = spawnSync(program, command, { cwd, env: { ...env, ...variables }, encoding: "utf8" });
    assert.equal(ran.status, 0, ran.stdout + ran.stderr);
  }
  run(site.folder, site.env, node, join(FOLDER, "connect-demo.js"));
  const token = readFileSync(join(site.folder, ".env"), "utf8").trim().split("=")[1];
  env.FLUENTCMS_PREVIEW_TOKEN = token;
  run(FOLDER, {}, "npm", "run", "build");

  const listening = { HOST: "127.0.0.1", PORT: new URL(origin).port };
  const server = spawn(node, ["dist/server/entry.mjs"], {
    cwd: FOLDER,
    env: { ...env, ...listening },
    stdio: "ignore",
  });
  site.cleanUp(() => server.kill("SIGKILL"));
  await until(async () => (await fetch(origin)).ok, "the site answers");
  return token;
}

/** Runs in a browser, for its parser. */
function readPage(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const all = (selector, name) => [...page.querySelectorAll(selector)].map((one) => one.getAttribute(name));
  return {
    links: [...all("[href]", "href"), ...all("[src]", "src"), ...all("form", "action")],
    ids: all("[id]", "id"),
    lang: page.documentElement.lang,
    heading: page.querySelector("h1")?.textContent,
    text: page.querySelector("main").textContent,
  };
}

/** Gives each address that can be reached from the first, with what is there if that is a page. */
async function crawl(parser, first, origins) {
  const found = new Map();
  const pending = [new URL(first)];
  for (const url of pending) {
    assert.ok(origins.includes(url.origin), `${url} is another site's`);
    const address = url.origin + url.pathname + url.search;
    if (!found.has(address)) {
      const response = await fetch(address, { redirect: "manual" });
      assert.equal(response.status, 200, address);
      const body = await response.text();
      const isPage = response.headers.get("content-type").startsWith("text/html");
      found.set(address, isPage ? await parser.evaluate(readPage, body) : undefined);
      if (isPage) assert.doesNotMatch(body, /data-cms|\{\{|(entry|media):\w|undefined/, address);
      pending.push(...(found.get(address)?.links ?? []).map((link) => new URL(link, address)));
    }
    if (url.hash) assert.ok(found.get(address).ids.includes(url.hash.slice(1)), `${url} has no such heading`);
  }
  return found;
}

test("the example site", async (t) => {
  const origin = `http://127.0.0.1:${await freePort()}`;
  const viewport = { width: 1500, height: 900 };
  const { site, page, send, field } = await openDesk(t, { reaches: [origin], viewport });
  const token = await startExample(site, origin);
  const get = (path) => fetch(origin + path, { redirect: "manual" });
  const texts = (selector) => page.locator(selector).allTextContents();
  async function update(type, key, values) {
    const { version } = (await site.call("get_entry", { type, key })).entry;
    return ["update_entry", { type, key, base_version: version, values }];
  }

  await t.test("has no broken link, and its sitemap lists every page", async () => {
    const found = await crawl(page, origin, [origin, site.url]);
    const sitemap = await (await get("/sitemap.xml")).text();
    const listed = [...sitemap.matchAll(/<loc>(.*?)<\/loc>/g)].map(([, url]) => url);
    const unlisted = ["/", "/fr", "/search", "/fr/recherche"].map((path) => origin + path);
    const pages = [...found.keys()].filter((address) => found.get(address));
    assert.deepEqual(pages.sort(), [...listed, ...unlisted].sort());
    const theirs = await (await fetch(`${site.url}/sitemap.xml`)).text();
    for (const [, url] of theirs.matchAll(/<loc>(.*?)<\/loc>/g))
      assert.ok(found.has(url.replace(site.url, origin)), url);
    for (const address of pages) assert.equal(found.get(address).lang, /\d\/fr\b/.test(address) ? "fr" : "en", address);

    assert.match(found.get(`${origin}/`).text, /€8\.50 for 100 g.*Keep the lid on.*while you sleep.*first pot/s);
    assert.equal(found.get(`${origin}/fr/thes/peppermint`).heading, "Menthe poivrée");
    assert.ok([...found.keys()].some((address) => address.startsWith(`${site.url}/media/teapot.svg`)));
    assert.match(await (await get("/robots.txt")).text(), new RegExp(`Sitemap: ${origin}/sitemap.xml`));
    t.diagnostic(`${pages.length} pages, and ${found.size - pages.length} files`);
  });

  await t.test("can be read on a desktop and a phone, in either language", async () => {
    for (const [name, path, width] of [
      ["home", "/", 1280],
      ["teas", "/teas", 1280],
      ["tea", "/fr/thes/sencha", 1280],
      ["article", "/blog/cold-brew", 1280],
      ["phone", "/fr/blog/premier-the-vert", 375],
    ]) {
      await page.setViewportSize({ width, height: 800 });
      await page.goto(origin + path);
      assert.deepEqual(await accessibilityFaults(page), []);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), path);
      await screenshot(page, `site-${name}`);
    }
    await page.setViewportSize(viewport);
    assert.ok(await page.getByAltText("Une théière verte qui fume").evaluate((image) => image.naturalWidth > 0));
    await page.getByRole("link", { name: "English" }).click();
    await page.getByRole("heading", { name: "Your first pot of green tea" }).waitFor();
    await page.goto(`${origin}/fr/guides/brewing`);
    assert.equal(await page.locator("h1").getAttribute("lang"), "en");
  });

  await t.test("searches", async () => {
    await page.goto(`${origin}/fr`);
    await page.getByRole("searchbox").fill("menthe");
    await send("Rechercher");
    assert.deepEqual(await texts(".results a"), ["Menthe poivrée", "Le thé qui infuse pendant votre sommeil"]);
    assert.match((await texts(".results p"))[0], /^4,20\s€/);
    await screenshot(page, "site-search");
    await page.getByRole("link", { name: "Menthe poivrée" }).click();
    await page.waitForURL(`${origin}/fr/thes/peppermint`);
    await page.goto(`${origin}/search?q=<b>nowhere`);
    assert.deepEqual(await texts(".lead"), ["0 results for “<b>nowhere”"]);
    for (const query of ["q=", "q=%22", `q=${"long+".repeat(900)}`, "q=tea&page=-1", "q=tea&page=999999"]) {
      assert.equal((await get(`/search?${query}`)).status, 200, query.slice(0, 20));
    }
  });

  await t.test("opens the field that is clicked, beside the form and from a tab of its own", async () => {
    const hasFocus = (input) =>
      until(() => input.evaluate((one) => one.matches(":focus-within")), `${input} has focus`);
    const preview = page.frameLocator("iframe");
    await page.goto("/edit/article?key=cold-brew");
    await field("Headline").fill("Tea overnight");
    await send("Save");
    await preview.getByRole("heading", { name: "Tea overnight" }).waitFor();
    await preview.getByText("A jug, a fridge and one night.").click();
    await hasFocus(field("Summary"));
    await screenshot(page, "site-beside-the-form");
    await preview.getByText("Put three spoons").click();
    await hasFocus(page.locator("markdown-editor"));
    const address = await page.getByRole("link", { name: "Open in a tab" }).getAttribute("href");
    await preview.getByText("€4.20").click();
    await page.waitForURL(/\/edit\/product\?key=peppermint#/);
    await hasFocus(field("Price"));

    await page.goto(address);
    await page.getByRole("heading", { name: "Tea overnight" }).press("Enter");
    await page.waitForURL(/\/edit\/article\?key=cold-brew#/);
    await hasFocus(field("Headline"));
    await page.goto(address);
    await page.getByRole("link", { name: "Français" }).click();
    await page.getByRole("link", { name: "Comment infuser" }).click();
    await page.waitForURL(/\/translate\/menu\?.*locale=fr/);
    await until(() => page.evaluate(() => document.activeElement.value === "Comment infuser"));
  });

  await t.test("previews a set with a token that stays on its server", async () => {
    const key = "odd/50% & more?";
    const set = await site.propose([
      ["create_entry", { type: "page", key, values: { title: "Proposed", body: "Soon.", featured: "nothing" } }],
    ]);
    const path = `/preview/page/${key.split("/").map(encodeURIComponent).join("/")}`;
    const response = await get(`${path}?set=${set.id}`);
    const html = await response.text();
    assert.match(html, /Proposed.*Written with AI, not reviewed/s);
    assert.deepEqual(
      ["cache-control", "x-robots-tag"].map((name) => response.headers.get(name)),
      ["no-store", "noindex"],
    );
    const built = readdirSync(join(FOLDER, "dist"), { recursive: true }).filter((name) => /\.\w+$/.test(name));
    for (const content of [html, ...built.map((name) => readFileSync(join(FOLDER, "dist", name), "utf8"))]) {
      assert.ok(!content.includes(token));
    }
    await site.call("discard_change_set", { id: set.id });
    for (const query of ["", `?set=${set.id.slice(0, 8)}`, `?set=${set.id}`]) {
      assert.equal((await get(path + query)).status, 404, query);
    }
  });

  await t.test("crops a picture for its card, in a preview too", async () => {
    const content_base64 = (await page.screenshot()).toString("base64");
    const set = await site.propose([
      ["upload_media", { key: "screen.png", content_base64, alt: "A screen" }],
      await update("article", "first-pot", { seo: { image: "screen.png" } }),
    ]);
    async function sizeAt(path) {
      await page.goto(origin + path);
      return page.getByAltText("A screen").evaluate(async (image) => {
        await image.decode();
        return [image.naturalWidth, image.naturalHeight];
      });
    }
    assert.deepEqual(await sizeAt(`/preview/page/home?set=${set.id}`), [640, 360]);
    site.cli("review", "approve", set.id, "--publish");
    await fetch(`${site.url}/health`);
    assert.deepEqual(await sizeAt("/blog"), [640, 360]);
  });

  await t.test("follows a publish: redirects, pages of a list, provenance, and Markdown that stays text", async () => {
    const body = "<script>alert(1)</script> <img src=x onerror=alert(1)> [Press](javascript:alert(1))";
    const article = (key, date) => ["create_entry", { type: "article", key, values: { headline: key, body, date } }];
    await site.publish([
      await update("article", "storing", { slug: "tins" }),
      ["create_entry", { type: "_redirect", key: "sale", values: { from: "/sale", to: "/teas/assam", status: 302 } }],
      ["create_entry", { type: "page", key: "50% é?", values: { title: "Odd", body: "An odd key." } }],
      article("to-come", "2999-01-01"),
      ...Array.from({ length: 10 }, (_, index) => article(`note-${index}`, "2020-01-01")),
    ]);
    for (const [path, status, location] of [
      ["/brew", 301, "/guides/brewing"],
      ["/blog/keep-the-lid-on", 301, "/blog/tins"],
      ["/sale", 302, "/teas/assam"],
      ["/50%25%20%C3%A9%3F", 200, null],
      ["/fr/nothing", 404, null],
      [`/${"long".repeat(900)}`, 404, null],
    ]) {
      const response = await get(path);
      assert.deepEqual([response.status, response.headers.get("location")], [status, location], path);
    }

    await page.goto(`${origin}/blog`);
    assert.ok(!(await texts(".name")).includes("to-come"));
    await page.getByRole("link", { name: "Next" }).click();
    await page.getByRole("link", { name: "note-9" }).click();
    await page.getByText("Written with AI, reviewed by a person").waitFor();
    assert.equal((await page.locator(".prose").textContent()).trim(), body);
    assert.equal(await page.locator(".prose p *").count(), 0);
    await page.goto(`${origin}/teas/assam`);
    assert.deepEqual(await texts(".provenance"), ["Written by people, reviewed by a person"]);
  });
});
