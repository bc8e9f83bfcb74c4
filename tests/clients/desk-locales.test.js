// Translating at the desk, and reviewing translations.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot, until } from "./browser.js";
import { PIXEL } from "./every-field.js";

const text = (name, more) => ({ name, type: "text", ...more });
const localized = true;
const blocks = [{ name: "quote", fields: [text("words"), text("by")] }];
const STORY = {
  fields: [
    text("title", { required: true, localized }),
    { name: "body", type: "markdown", localized },
    { name: "seo", type: "object", localized, settings: { fields: [text("summary"), text("keywords")] } },
    { name: "sections", type: "blocks", localized, settings: { blocks } },
    { name: "pairs_with", type: "reference", localized, settings: { target: "tea" } },
    { name: "minutes", type: "number" },
  ],
};
const TEA = { entity: true, fields: [text("name", { localized }), { name: "price", type: "decimal" }] };
const ENGLISH = {
  title: "Brewing green tea",
  body: "## Water\n\nSteep {{tea/sencha#name}} for **two** minutes.\n\n- Warm the pot\n- Pour slowly",
  seo: { summary: "How to brew", keywords: "tea" },
  sections: [
    { _block: "quote", words: "Sip slowly.", by: "Ann" },
    { _block: "quote", words: "Never boil.", by: "Bob" },
  ],
  pairs_with: "sencha",
  minutes: 2,
};
const ARABIC = {
  title: "Sencha: تحضير الشاي الأخضر!",
  body: "## الماء\n\n{{tea/sencha#name}} يُنقع لمدة **دقيقتين**.\n\n- سخّن الإبريق\n- اسكب ببطء",
  seo: { summary: "طريقة التحضير" },
  sections: [
    { _block: "quote", words: "ارتشف ببطء.", by: "آن" },
    { _block: "quote", words: "لا تغلِ الماء.", by: "بوب" },
  ],
};

const write = (type, key, values, locale) => ["write_entries", { type, locale, entries: [{ key, values }] }];
const directionOf = (locator) => locator.first().evaluate((element) => getComputedStyle(element).direction);

async function openShop(t, options = {}, codes = ["en", "fr", "ar"]) {
  const desk = await openDesk(t, { holds: "nobody", ...options });
  desk.site.cli("user", "add", "editor@example.com");
  const ann = await desk.colleague("ann", "admin");
  await desk.site.publish([
    ["update_settings", { settings: { locales: codes.map((code) => ({ code })) } }],
    ["create_content_type", { name: "Tea", slug: "tea", definition: TEA }],
    ["create_content_type", { name: "Story", slug: "story", definition: STORY }],
    ["update_settings", { settings: { types: { story: { url: "/stories/{key}" } } } }],
    write("tea", "sencha", { name: "Green tea", price: "9.00" }),
    write("story", "brewing", codes[0] === "ar" ? ARABIC : ENGLISH),
    ["upload_media", { key: "dot.png", content_base64: PIXEL, alt: "A dot" }],
  ]);
  const pair = (label) => ann.page.getByRole("region", { name: `${label} and its source` });
  return { ...ann, site: desk.site, pair };
}

/** Holds the page to the rules of access and to a phone's width. */
async function look(page, name) {
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, `locales-${name}`);
  await page.setViewportSize({ width: 390, height: 800 });
  await screenshot(page, `locales-${name}-narrow`);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, name);
  await page.setViewportSize({ width: 1280, height: 720 });
}

test("a translator starts from nothing or from a copy, in fields of every shape", async (t) => {
  const { site, page, pair, field, send, addRow } = await openShop(t);
  await page.goto("/translations");
  await page
    .getByRole("row", { name: /Brewing green tea.*French/ })
    .getByRole("link", { name: "Brewing green tea" })
    .click();
  assert.equal(await field("Title").inputValue(), "");
  await field("Title").fill("Infuser le thé vert");
  await field("Summary").fill("Comment infuser");

  const copy = (label) => pair(label).getByRole("button", { name: "Copy the source" }).click();
  await copy("Body");
  await until(async () => (await pair("Body").locator("textarea").inputValue()) === ENGLISH.body);
  await copy("Pairs with");
  await pair("Pairs with").locator(".chosen").getByText("Green tea").waitFor();
  await copy("Sections");
  await field("Words").first().fill("Buvez lentement.");
  await addRow("Add Quote to Sections");
  await field("Words").last().fill("Un de plus.");

  page.once("dialog", (dialog) => dialog.dismiss());
  await copy("Title");
  await until(async () => (await page.locator(".kept").textContent()).includes("typing is kept"));
  await page.reload();
  assert.equal(await field("Title").inputValue(), "Infuser le thé vert");
  await send("Publish");

  const french = await site.call("get_entry", { type: "story", key: "brewing", locale: "fr" });
  const { values } = french.entry ?? french;
  assert.deepEqual(values.seo, { summary: "Comment infuser" });
  assert.deepEqual(
    values.sections.map(({ words }) => words),
    ["Buvez lentement.", "Never boil.", "Un de plus."],
  );
  assert.deepEqual([values.body, values.pairs_with], [ENGLISH.body, "sencha"]);
  assert.match(await page.getByRole("navigation", { name: "Locales" }).textContent(), /French · fr current/);
  assert.equal((await site.delivered("story/brewing")).title, ENGLISH.title);

  const translation = page.url();
  await page.goto("/edit/story?key=brewing");
  await page.getByText("An edit outdates its translation into French · fr.").first().waitFor();
  await screenshot(page, "locales-source");
  await page.goto(translation);

  page.once("dialog", (dialog) => dialog.accept());
  await send("Remove translation");
  assert.equal(await field("Title").inputValue(), "");

  await page.goto("/file-editor?key=dot.png");
  await page.getByRole("link", { name: /French/ }).click();
  await field("Alt text").fill("Un point");
  await send("Save");
  assert.equal(await pair("Alt text").locator("[data-status]").textContent(), "Current");
  await look(page, "file");
});

test("Arabic runs from the right, and what is outdated shows what changed", async (t) => {
  const { site, page, pair, field, send } = await openShop(t);
  await site.publish([write("tea", "sencha", { name: "شاي أخضر" }, "ar"), write("story", "brewing", ARABIC, "ar")]);
  const body = ENGLISH.body.replace("two", "three");
  await site.publish([write("story", "brewing", { title: "Brewing fine green tea", body })]);
  site.publishRule("same", { text: "Quote the same.", kind: "style", check: { type: "translation_matches" } });

  await page.goto("/translate/story?key=brewing&locale=ar");
  assert.equal(await directionOf(field("Title")), "rtl");
  assert.equal(await field("Title").getAttribute("lang"), "ar");
  assert.equal(await directionOf(pair("Title").locator(".reading .text")), "ltr");
  await pair("Body").locator(".chip", { hasText: "شاي أخضر" }).waitFor();
  assert.equal(await pair("Body").locator(".cm-content").getAttribute("lang"), "ar");
  for (const line of await pair("Body").locator(".cm-line").all()) assert.equal(await directionOf(line), "rtl");
  assert.equal((await pair("Title").locator("ins").textContent()).trim(), "fine");
  await field("Title").fill(`${ARABIC.title} 7`);
  assert.doesNotMatch(await pair("Title").locator(".live").textContent(), /In ar|@/);
  await look(page, "editor");
  await field("Title").fill(ARABIC.title);
  await field("Summary").fill("أفضل طريقة للتحضير");

  await pair("Title").getByLabel("Still right").check();

  await field("Words").last().fill("Sencha لا يُغلى أبدًا.");
  await send("Save");
  const statuses = () => page.locator("[data-status]").allTextContents();
  assert.deepEqual(await statuses(), ["Current", "Outdated", "Current", "Current", "Missing"]);

  for (const [name, address] of Object.entries({
    base: "/edit/story?key=brewing",
    entry: "/entries/story/brewing?locale=ar",
    table: "/translations",
    list: "/entries/story?locale=ar",
    settings: "/settings-editor",
  })) {
    await page.goto(address);
    await look(page, name);
  }

  const set = await site.propose([
    write("tea", "sencha", { name: "سينشا" }, "ar"),
    write("story", "brewing", { title: "Infuser", sections: [{ _block: "quote", words: "Buvez." }] }, "fr"),
  ]);
  await page.goto(`/sets/${set.id}`);
  await look(page, "review");
  await page.goto("/draft");
  await page.locator("h2 a[href^='/sets/']").first().click();
  const nested = page.locator(".translated", { hasText: "Never boil." });
  assert.equal(await directionOf(nested.locator("[lang=ar] .text")), "rtl");
  assert.doesNotMatch(await nested.textContent(), /Sip slowly/);
  await look(page, "own-review");
});

test("a right-to-left base is translated from without the script", async (t) => {
  const { page, pair, field, send } = await openShop(t, { javaScriptEnabled: false }, ["ar", "en"]);
  await page.goto("/edit/story?key=brewing");
  assert.equal(await field("Title").getAttribute("dir"), "rtl");
  assert.equal(await field("Minutes").getAttribute("lang"), null);
  await page.getByRole("link", { name: "en missing" }).click();
  assert.equal(await pair("Title").locator(".reading > div").getAttribute("dir"), "rtl");
  await field("Title").fill("Brewing");
  await Promise.all([page.waitForEvent("load"), pair("Seo").getByRole("button", { name: "Copy the source" }).click()]);
  assert.equal(await field("Summary").inputValue(), ARABIC.seo.summary);
  await send("Save");
  assert.equal(await field("Title").inputValue(), "Brewing");
  await screenshot(page, "locales-from-arabic");
});

test("a locale is added, and a file imported into it", async (t) => {
  const { site, page, field, send, addRow } = await openShop(t);
  await page.goto("/settings-editor");
  await addRow("Add to Locales");
  await field("Code").last().fill("fr_ca");
  await field("Falls back to").last().fill("fr, en");
  await send("Publish");

  await page.goto("/import?type=tea");
  await page.getByLabel("Locale", { exact: true }).selectOption("fr-CA");
  const file = { name: "teas.csv", mimeType: "text/csv", buffer: Buffer.from("key,name\nsencha,Thé vert\n") };
  await page.locator("input[type=file]").setInputFiles(file);
  await page.getByText("1 changed").waitFor();
  await look(page, "import");
  await send("Publish");
  assert.equal((await site.delivered("tea/sencha?locale=fr-CA")).name, "Thé vert");
  assert.equal((await site.delivered("tea/sencha")).name, "Green tea");
});

test("a file goes to an agency and comes back, with a preview", async (t) => {
  const { site, page, field, send } = await openShop(t);
  await page.goto("/translations");
  await page.getByRole("link", { name: "XLIFF" }).click();
  await page.getByRole("combobox", { name: "Fields" }).selectOption("outdated");
  await page.getByRole("button", { name: "Download" }).click();
  await page.getByText("no such text to translate").waitFor();
  await page.getByRole("combobox", { name: "Fields" }).selectOption("missing");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  assert.equal(download.suggestedFilename(), "fr.xlf");
  const sent = readFileSync(await download.path(), "utf8");
  const returned = sent.replace("<source>Green tea</source>", "$&<target>Thé &lt;b>vert</target>");
  await site.publish([write("tea", "sencha", { name: "Japanese tea" })]);

  const choose = (text) =>
    field("File: XLIFF 2").setInputFiles({ name: "fr.xlf", mimeType: "text/xml", buffer: Buffer.from(text) });
  await choose("<html/>");
  await page.getByRole("alert").getByText("XLIFF").waitFor();
  await choose(returned);
  await page.getByText("1 translated").waitFor();
  assert.match(await page.getByRole("row", { name: "tea/sencha" }).innerText(), /arrives outdated/);
  await look(page, "xliff");
  await send("Save");
  await page.waitForURL(/\/translations/);
  assert.match(await page.getByRole("row", { name: "tea/sencha" }).innerText(), /outdated/i);
});
