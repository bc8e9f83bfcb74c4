// Writing entries, types, rules and files, in a real browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";
import { PIXEL, TASTING, VALUES } from "./every-field.js";

test("a form takes every field type, and keeps what was typed when it is refused", async (t) => {
  const { site, page, send, addRow, field, notice } = await openDesk(t, { timezoneId: "Asia/Kolkata" });
  await site.publish(TASTING);
  await page.goto("/edit/tasting");
  const pick = async (button, choice) => {
    await page.getByRole("button", { name: button }).click();
    await page.getByRole("dialog").getByRole("button", { name: choice }).click();
  };
  await field("Key").fill("spring");
  await field("Title").fill("Spring tasting");
  await page.getByText("Body", { exact: true }).click();
  await page.keyboard.insertText(VALUES.body);
  await field("Seats").fill("a dozen");
  await field("Fee").fill("19.9");
  await field("Day").fill("2030-01-31");
  await field("Starts").fill("2030-01-31T15:00");
  await field("Extra").fill('{"a": [1]}');
  await field("City").fill("Exampleton");
  await field("Open").getByLabel("No", { exact: true }).check();
  await field("Level").selectOption("easy");
  await pick("Choose Tea", /Assam/);
  await pick("Choose Photo", /room\.png/);
  for (const topic of ["black", "green"]) {
    await addRow("Add to Topics");
    await page.keyboard.insertText(topic);
  }
  await page.getByRole("button", { name: "Move up Topics 2" }).click();
  await addRow("Add Quote to Sections");
  await field("Words").fill("Sip.");

  await send("Publish");
  assert.match(await page.getByRole("alert").textContent(), /^Seats must be/);
  assert.equal(await field("Seats").inputValue(), "a dozen");
  assert.equal(await field("Seats").getAttribute("aria-invalid"), "true");
  assert.match(await page.locator("form[data-editor]").innerText(), /In Asia\/(Kolkata|Calcutta)/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText("12");
  await send("Publish");
  assert.equal(await notice(), "Published.");
  const { entry } = await site.call("get_entry", { type: "tasting", key: "spring" });
  assert.deepEqual(entry.values, VALUES);
  assert.equal(await field("Fee").inputValue(), "19.90");
  assert.match(await page.getByRole("button", { name: "Choose Tea" }).innerText(), /Assam/);

  await page.reload();
  await send("Submit for review");
  assert.match(await notice(), /Nothing was changed/);
});

/** The demo, with a type of blocks and one entry of it. */
async function openRows(t, options) {
  const desk = await openDesk(t, options);
  const blocks = [{ name: "quote", fields: [{ name: "words", type: "text" }] }];
  const fields = [{ name: "sections", type: "blocks", settings: { blocks } }];
  const sections = ["One", "Two", "Three"].map((words) => ({ _block: "quote", words }));
  await desk.site.publish([
    ["create_content_type", { name: "Story", slug: "story", definition: { fields } }],
    ["create_entry", { type: "story", key: "tale", values: { sections } }],
  ]);
  await desk.page.goto("/edit/story?key=tale");
  const button = (name) => desk.page.getByRole("button", { name, exact: true });
  const live = async () => (await desk.site.delivered("story/tale")).sections.map(({ words }) => words);
  return { ...desk, button, live };
}

test("rows are dragged, duplicated, removed and brought back with no page load", async (t) => {
  const { page, send, addRow, button, live } = await openRows(t);
  page.on("load", () => assert.fail("a page was loaded"));
  const gists = async () => (await page.locator(".gist").allTextContents()).join(" ");
  assert.equal(await page.getByRole("textbox", { name: "Words" }).count(), 0);

  await button("Drag Quote 1").hover();
  await page.mouse.down();
  const { x, y, height } = await button("Drag Quote 3").boundingBox();
  await page.mouse.move(x, y + height, { steps: 4 });
  await page.mouse.up();
  assert.equal(await gists(), "Two Three One");
  await button("Drag Quote 3").press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  assert.equal(await gists(), "One Two Three");
  await page.keyboard.press("ArrowDown");

  await addRow("Duplicate Quote 1");
  await page.keyboard.press("End");
  await page.keyboard.insertText("fold");
  assert.equal(await gists(), "Two Twofold One Three");
  await button("Remove Quote 3").click();
  await button("Undo").click();
  await button("Remove Quote 4").click();
  await send("Publish");
  assert.deepEqual(await live(), ["Two", "Twofold", "One"]);
  assert.equal(await page.getByRole("textbox", { name: "Words" }).inputValue(), "Twofold");
});

test("without the script, the same buttons send the form", async (t) => {
  const { page, send, live } = await openRows(t, { javaScriptEnabled: false });
  for (const name of ["Move down Quote 1", "Remove Quote 3", "Duplicate Quote 2", "Add Quote to Sections"]) {
    await send(name);
  }
  await page.getByRole("textbox", { name: "Words" }).fill("Four");
  await send("Publish");
  assert.deepEqual(await live(), ["Two", "One", "One", "Four"]);
});

test("a rule's findings show while typing, and offer their replacement", async (t) => {
  const { site, page, field } = await openDesk(t);
  const example = (passes, title) => ({ passes, values: { title } });
  const rule = {
    text: "Say infusion.",
    kind: "style",
    check: { type: "banned_terms", settings: { terms: ["brew"], replacements: { brew: "infusion" } } },
    examples: [example(true, "An infusion"), example(false, "A brew")],
  };
  await site.publish([["propose_rule", { key: "infusion", rule }]]);
  await page.goto("/edit/page");
  await field("Title").fill("A fine brew");
  await page.getByRole("button", { name: "Use “infusion”" }).click();
  assert.equal(await field("Title").inputValue(), "A fine infusion");
  await page.locator(".live").waitFor({ state: "detached" });
});

test("the front end's page stands beside the form, in a sandbox, and follows each save", async (t) => {
  const frontEnd = createServer((request, response) => response.end(`Page ${request.url}`)).listen(0, "127.0.0.1");
  await once(frontEnd, "listening");
  t.after(() => frontEnd.close().closeAllConnections());
  const origin = `http://127.0.0.1:${frontEnd.address().port}`;
  const { site, page, send, field } = await openDesk(t, { reaches: [origin] });
  const definition = { preview_url: `${origin}/{key}?set={change_set}`, fields: [{ name: "title", type: "text" }] };
  await site.publish([["create_content_type", { name: "Note", slug: "note", definition }]]);
  const policy = async (path) => (await page.goto(path)).headers()["content-security-policy"];
  assert.doesNotMatch(await policy("/edit/page"), /frame-src/);

  // A draft cannot choose what is framed.
  await page.goto("/type-editor?slug=note");
  await field("Preview address").fill("https://elsewhere.example/{key}");
  await send("Save");
  assert.ok((await policy("/edit/note")).endsWith(`; frame-src ${origin}`));
  await field("Title").fill("First note");
  await send("Save");
  const { id } = (await site.call("list_change_sets", {})).items[0];
  await page.frameLocator("iframe").getByText(`Page /first-note?set=${id}`).waitFor();
  assert.equal(await page.locator("iframe").getAttribute("sandbox"), "allow-scripts allow-same-origin");
  await screenshot(page, "preview");
});

test("changing a fact keeps the source and the dates that the form shows", async (t) => {
  const { site, page, send, field } = await openDesk(t);
  const record = { source: "The spring list", valid_from: "2020-01-01", valid_until: "2099-01-31T18:00:00Z" };
  const { version } = (await site.call("get_entry", { type: "product", key: "assam" })).entry;
  await site.publish([
    ["update_entry", { type: "product", key: "assam", base_version: version, facts: { price: record } }],
  ]);
  await page.goto("/edit/product?key=assam");
  await page.getByText("Source of Price: The spring list").waitFor();
  await field("Price").fill("7.77");
  await send("Publish");
  const { entry } = await site.call("get_entry", { type: "product", key: "assam" });
  const { source, valid_from, valid_until } = entry.facts.price;
  assert.deepEqual([entry.values.price, { source, valid_from, valid_until }], ["7.77", record]);
});

test("a duplicate starts from its original, under a key of its own", async (t) => {
  const { site, page, send } = await openDesk(t);
  await page.goto("/edit/page?copy=home");
  await send("Publish");
  const key = new URL(page.url()).searchParams.get("key");
  const home = await site.delivered("page/home");
  assert.deepEqual(await site.delivered(`page/${key}`), { ...home, title: `${home.title} (copy)` });
});

test("a rule is written with a form, backtested, published and then enforced", async (t) => {
  const { site, page, send, approve, field } = await openDesk(t);
  await page.goto("/rule-editor");
  await field("Key").fill("no-boiling");
  await field("The rule, in plain words").fill("Give a temperature.");
  await field("Check").selectOption("banned_terms");
  await field("Terms").fill("boiling");
  await field("Value").first().fill("Use boiling water.");
  await field("Value").last().fill("Use water at 95 °C.");
  await send("Try it");
  assert.match(await page.getByRole("status").textContent(), /1 published entry would fail/);
  await send("Submit for review");
  await approve();
  await page.goto("/rules");
  const card = page.locator("article", { hasText: "no-boiling" });
  assert.match(await card.textContent(), /Enforced: blocks/);
  const draft = { type: "page", values: { title: "A", body: "Boiling!" } };
  const { findings } = await site.call("check_draft", draft);
  assert.equal(findings[0].rule, "no-boiling");
});

test("renaming a field in the type's form keeps its values", async (t) => {
  const { site, page, send, approve } = await openDesk(t);
  await page.goto("/type-editor?slug=product");
  await page.locator(".gist", { hasText: "stock" }).click();
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("units");
  await send("Submit for review");
  const sentences = await page.locator(".sentences").textContent();
  assert.match(sentences, /^Renames stock to units, keeping its values\.$/);
  await approve();
  assert.equal((await site.delivered("product/sencha")).units, 40);
});

test("an uploaded picture shows in its diff before it is public", async (t) => {
  const { site, page, send, approve, field } = await openDesk(t);
  await page.goto("/file-editor");
  await field("File, .*").setInputFiles({
    name: "dot.png",
    mimeType: "image/png",
    buffer: Buffer.from(PIXEL, "base64"),
  });
  await field("Alt text").fill("A dot");
  await send("Submit for review");
  const width = (image) => image.decode().then(() => image.naturalWidth);
  assert.equal(await page.getByRole("img", { name: "A dot" }).evaluate(width), 1);
  const status = async () => (await fetch(`${site.url}/media/dot.png`)).status;
  assert.equal(await status(), 404);
  await approve();
  assert.equal(await status(), 200);
});

/** Makes a file of zeros in the site's folder, and gives its path. */
function fileOf(site, megabytes) {
  const path = join(site.folder, `${megabytes}.csv`);
  writeFileSync(path, "");
  truncateSync(path, megabytes * 2 ** 20);
  return path;
}

test("a file that is too large is warned of, and not sent", async (t) => {
  const { site, page, send, field, notice } = await openDesk(t);
  const posts = [];
  page.on("request", (request) => {
    if (request.method() === "POST" && !request.url().includes("/autosave")) posts.push(request.url());
  });
  for (const { path, megabytes, limit } of [
    { path: "/import?type=product", megabytes: 201, limit: 200 },
    { path: "/file-editor", megabytes: 96, limit: 50 },
  ]) {
    await page.goto(path);
    await field("File.*").setInputFiles(fileOf(site, megabytes));
    const warning = await page.getByRole("alert").textContent();
    assert.equal(warning, `This file holds ${megabytes} MB. Choose one of up to ${limit} MB.`);
    await page.getByRole("button", { name: "Submit for review" }).click();
  }
  await screenshot(page, "too-large-warning");
  assert.deepEqual(await accessibilityFaults(page), []);
  assert.deepEqual(posts, []);

  await field("File.*").setInputFiles(fileOf(site, 1));
  assert.equal(await page.getByRole("alert").count(), 0);
  await send("Save");
  assert.equal(await notice(), "Saved to your draft.");
});

test("without the script, a file that is too large gets a page that names the limit", async (t) => {
  const { site, page, send, field } = await openDesk(t, { javaScriptEnabled: false });
  await page.goto("/file-editor");
  await field("File.*").setInputFiles(fileOf(site, 96));
  await send("Submit for review");
  assert.match(await page.getByRole("alert").textContent(), /A media file may hold 50 MB at most/);
  await screenshot(page, "too-large-page");
});
