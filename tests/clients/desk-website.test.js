// A website at the desk: settings, components, addresses, moves, redirects and campaigns.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";

const text = (name, more) => ({ name, type: "text", ...more });
const seo = { name: "seo", type: "component", label: "Search result", group: "Sharing", settings: { use: "meta" } };
const related = { type: "reference", label: "One link", settings: { targets: ["post", "product"] } };
const blocks = [
  { name: "cta", label: "Call to action", group: "Selling", use: "cta" },
  { name: "quote", label: "Pull quote", fields: [text("words"), { name: "photo", type: "media" }] },
  { name: "rule", fields: [] },
];
const POST = [
  text("title", { label: "Headline", required: true }),
  { name: "slug", type: "slug", required: true, settings: { from: "title" } },
  seo,
  { name: "body", type: "markdown", group: "Story" },
  { name: "sections", type: "blocks", group: "Story", settings: { blocks } },
  { name: "related", type: "list", label: "Read next", group: "Sharing", settings: { of: related } },
];
const SECTIONS = [
  { _block: "quote", words: "Patience is an ingredient." },
  { _block: "cta", label: "Shop greens", link: "product/sencha" },
  { _block: "quote", words: "Never boil it." },
];
const BREWING = {
  title: "Brewing green tea",
  seo: { summary: "Cooler water, shorter time." },
  body: "Warm the pot first.\n\n![A warm pot](media:pot.png)",
  sections: SECTIONS,
  related: ["product/sencha"],
};

/** A call that uploads a picture of one colour. */
async function upload(page, key, colour) {
  const content_base64 = await page.evaluate((fillStyle) => {
    const canvas = document.createElement("canvas");
    Object.assign(canvas.getContext("2d"), { fillStyle }).fillRect(0, 0, canvas.width, canvas.height);
    return canvas.toDataURL().split(",")[1];
  }, colour);
  return ["upload_media", { key, content_base64, alt: `Picture ${key}` }];
}

/** The demo with two posts, of which `kettles` links to `brewing`, a redirect, and a footer to write. */
async function openWebsite(t, options) {
  const desk = await openDesk(t, { viewport: { width: 1280, height: 860 }, ...options });
  const { site, page } = desk;
  const type = (slug, name, fields) => ["create_content_type", { slug, name, definition: { fields } }];
  const entry = (slug, key, values) => ["create_entry", { type: slug, key, values }];
  const types = { post: { url: "/journal/{slug}" }, imprint: { singleton: true, listed: false } };
  await site.publish([
    ["propose_component", { name: "meta", fields: [text("summary", { label: "Teaser" })] }],
    ["propose_component", { name: "cta", fields: [text("label"), { ...related, name: "link", label: "Leads to" }] }],
    type("post", "Post", POST),
    type("imprint", "Imprint", [text("note"), seo]),
    ["update_settings", { settings: { site_url: "https://example.com", types } }],
    await upload(page, "pot.png", "teal"),
    entry("post", "brewing", BREWING),
    entry("post", "kettles", { title: "Kettles", body: "First read [how to brew](entry:post/brewing)." }),
    entry("_redirect", "steep", { from: "/steep", to: "/journal/brewing-green-tea" }),
  ]);

  /** Holds the page to axe and to its window's width, and gives what it reads. */
  async function look(name) {
    await screenshot(page, `website-${name}`);
    assert.deepEqual(await accessibilityFaults(page), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is too wide`);
    return (await page.locator("main").innerText()).replace(/\s+/g, " ");
  }
  const follow = (name) =>
    Promise.all([page.waitForEvent("load"), page.getByRole("link", { name, exact: true }).click()]);
  const resolve = async (path) => (await fetch(`${site.url}/api/v1/resolve?path=${path}`)).json();
  return { ...desk, look, follow, resolve };
}

test("opening and saving a form changes nothing, and moving a field changes only the order", async (t) => {
  const { page, send, look } = await openWebsite(t);
  const forms = {
    "entry-form": "/edit/post?key=brewing",
    "redirect-form": "/edit/_redirect?key=steep",
    "type-form": "/type-editor?slug=post",
    "component-form": "/component-editor?name=cta",
    "settings-form": "/settings-editor",
  };
  for (const [name, path] of Object.entries(forms)) {
    await page.goto(path);
    await look(name);
    await send("Submit for review");
    assert.match(await page.getByRole("status").textContent(), /Nothing was changed/, path);
  }

  // Every field then stands where another stood, and is built anew from its inputs.
  await page.goto("/type-editor?slug=post");
  await page.getByRole("button", { name: "Drag Fields 6" }).focus();
  for (let step = 0; step < 5; step++) await page.keyboard.press("ArrowUp");
  await send("Submit for review");
  const sentences = await page.locator(".sentences li").allTextContents();
  assert.deepEqual(sentences, ["The fields are put in this order: related, title, slug, seo, body, sections."]);
});

test("a new address pattern is proposed, reviewed with its redirects, and published", async (t) => {
  const { page, send, approve, look, follow, resolve } = await openWebsite(t);
  await follow("Settings");
  assert.match(await look("settings"), /Post \/journal\/\{slug\}/);
  await follow("Edit");
  const post = page.getByRole("group", { name: "Post", exact: true });
  const patterns = post.getByRole("group", { name: "Address pattern" });
  await patterns.getByLabel("In en").fill("/notes/{slgu}");
  await send("Submit for review");
  assert.match(await patterns.locator(".error").textContent(), /slgu/);
  await patterns.getByLabel("In en").fill("/notes/{slug}");
  await post.getByLabel("Listed").uncheck();
  await send("Submit for review");
  const review = await look("settings-review");
  assert.match(review, /risk Changes the site.s settings/);
  assert.match(review, /post is left out of search/);
  assert.match(review, /Address Every locale \/journal\/kettles redirects to \/notes\/kettles/);
  await approve();
  assert.equal((await resolve("/journal/kettles")).redirect.to, "/notes/kettles");
  await page.goto("/entries/post");
  assert.match(await look("list"), /Headline Status.*Kettles \/notes\/kettles Live/);
});

test("a component is created, used, revised as one change, and retired", async (t) => {
  const { site, page, send, approve, field, look, follow } = await openWebsite(t);
  await follow("Components");
  assert.match(await look("components"), /Used by Imprint, Post/);
  await page.goto("/component-editor?name=meta");
  await page.locator(".gist").click();
  await field("Name").fill("teaser");
  await send("Submit for review");
  await page.getByText("2 types take this change").click();
  assert.match(await look("component-review"), /Renames summary to teaser.*Content type imprint/);
  await page.getByRole("checkbox", { name: "Viewed" }).check();
  assert.equal(await page.locator("#viewed").textContent(), "3 of 3 viewed");
  await approve();
  assert.deepEqual((await site.delivered("post/brewing")).seo, { teaser: BREWING.seo.summary });

  await page.goto("/component-editor");
  await field("Name of the component.*").fill("byline");
  await send("Submit for review");
  await approve();
  await page.goto("/type-editor?slug=imprint");
  await page.locator(".gist").first().click();
  await field("Type").first().selectOption("component");
  await page.getByRole("combobox", { name: "Component" }).selectOption("byline");
  await send("Submit for review");
  assert.match(await page.locator(".sentences").textContent(), /note now uses the component byline/);

  await page.goto("/component-editor?name=byline");
  await field(" ?Retired").check();
  await send("Submit for review");
  assert.equal(await page.locator(".sentences").textContent(), "It is retired, and can no longer be used.");
  await approve();
  await page.goto("/components");
  assert.match(await page.locator("#component-byline").textContent(), /Retired/);
});

test("an entry is written under its labels, and a singleton has no list", async (t) => {
  const { site, page, send, addRow, approve, field, look } = await openWebsite(t);
  await page.goto("/edit/post");
  await field("Key").fill("water");
  await field("Headline").fill("軟水 and tea");
  await page.getByRole("tab", { name: "Sharing" }).click();
  await page.getByRole("textbox", { name: "Teaser" }).fill("Soft water");
  await page.getByRole("tab", { name: "Sharing" }).press("ArrowRight");
  await addRow("Add Call to action to Sections");
  await page.getByRole("button", { name: "Choose Leads to" }).click();
  await page.getByRole("button", { name: /Product · assam/ }).waitFor();
  await look("picker");
  await page.getByRole("button", { name: /Post · kettles/ }).click();
  await send("Submit for review");
  assert.match(await look("new-entry-review"), /Address \/journal\/軟水-and-tea/);
  await approve();
  const { entry } = await site.call("get_entry", { type: "post", key: "water" });
  assert.deepEqual(entry.values.sections, [{ _block: "cta", link: "post/kettles" }]);

  await page.goto("/entries/imprint");
  await look("singleton");
  await field("Note").fill("Made in Exampleton");
  await send("Submit for review");
  await approve();
  for (const [path, heading] of [
    ["/entries/imprint", "Made in Exampleton"],
    ["/edit/imprint", "Made in Exampleton"],
  ]) {
    await page.goto(path);
    assert.equal(await page.locator("h1").textContent(), heading);
  }
});

for (const [name, options] of Object.entries({
  wide: {},
  phone: { colorScheme: "dark", viewport: { width: 390, height: 800 } },
})) {
  test(`blocks read by field, and a proposed picture shows in review: ${name}`, async (t) => {
    const { site, page, approve, look } = await openWebsite(t, options);
    const [first, cta, last] = SECTIONS;
    const added = { _block: "quote", words: "Pour slowly.", photo: "pot.png" };
    const body = "Warm [the kettle](entry:post/kettles) first.\n\n![A new cup](media:cup.png)";
    const values = {
      body,
      sections: [last, { ...cta, label: "Shop teas" }, added],
      related: ["post/kettles", "product/sencha"],
    };
    const { url } = await site.propose([
      await upload(page, "cup.png", "goldenrod"),
      ["update_entry", { type: "post", key: "brewing", base_version: 1, values }],
    ]);
    await page.goto(url);
    await page.getByText("As it will read").click();
    const picture = page.locator(".markdown img").last();
    await picture.scrollIntoViewIfNeeded();
    assert.equal(await picture.evaluate((image) => image.decode().then(() => image.naturalWidth)), 300);
    const review = await look(`blocks-review-${name}`);
    assert.match(review, /Moved “.*” from place \d to place \d/);
    assert.ok(review.includes(`Removed Words ${first.words}`), review);
    assert.doesNotMatch(review, /_block|[{}]/);
    await approve();

    await page.goto("/entries/post/brewing");
    assert.equal(await page.getByRole("link", { name: "the kettle" }).getAttribute("href"), "/entries/post/kettles");
    assert.match(await look(`entry-${name}`), /\/journal\/brewing-green-tea/);
    for (const path of ["/settings", "/settings-editor", "/redirects", "/delete?item=entries/post/brewing"]) {
      await page.goto(path);
      await look(`${path.match(/[a-z-]+/)}-${name}`);
    }
  });
}

test("an entry is moved, replaced, and restored", async (t) => {
  const { site, page, send, approve, field, look, follow, resolve } = await openWebsite(t);
  await page.goto("/entries/post/brewing");
  await follow("Move");
  await field("New key").fill("steeping");
  assert.match(await look("move"), /1 entry uses it, and will be pointed at the new key/);
  await send("Submit for review");
  const moved = await look("move-review");
  assert.match(moved, /Key brewing → steeping/);
  assert.doesNotMatch(moved, /Deleted|Patience/);
  await approve();

  await page.goto("/entries/post/steeping");
  await follow("Unpublish");
  await page.getByLabel("Point them at another").check();
  await page.getByRole("button", { name: "Choose the replacement" }).click();
  await page.getByRole("button", { name: /Kettles/ }).click();
  assert.match(await look("delete"), /1 entry and 1 redirect use it/);
  await send("Submit for review");
  assert.match(await look("delete-review"), /Replaced by Kettles.*green-tea redirects to \/journal\/kettles/);
  await approve();
  assert.equal((await resolve("/steep")).redirect.to, "/journal/kettles");

  await page.goto("/entries/post");
  await follow("Unpublished");
  await look("unpublished");
  await follow("Brewing green tea");
  await follow("Restore");
  assert.match(await look("restore"), /It comes back with these values/);
  await send("Submit for review");
  await approve();
  await page.goto("/entries/post/steeping");
  assert.match(await look("history"), /Moved from brewing to steeping/);

  await page.goto("/entries/post/kettles");
  await page.getByRole("link", { name: "Restore this version" }).first().click();
  await send("Submit for review");
  await approve();
  const { entry } = await site.call("get_entry", { type: "post", key: "kettles" });
  assert.match(entry.values.body, /entry:post\/steeping/);
});

test("a picture in prose is a use, and its file can be taken out and restored", async (t) => {
  const { site, page, send, approve, look, follow } = await openWebsite(t);
  await page.goto("/entries/_media/pot.png");
  await follow("Unpublish");
  assert.match(await look("delete-file"), /post\/brewing Body shows it/);
  await page.getByLabel("Take them out").check();
  await send("Submit for review");
  await approve();
  assert.doesNotMatch((await site.delivered("post/brewing")).body, /pot\.png/);
  await page.goto("/files");
  await follow("Unpublished");
  await page.getByRole("link", { name: /pot\.png/ }).click();
  await follow("Restore");
  await look("restore-file");
  await send("Submit for review");
  await approve();
  assert.equal((await fetch(`${site.url}/media/pot.png`)).status, 200);
});

test("a redirect is written and unpublished", async (t) => {
  const { send, approve, field, look, follow, resolve } = await openWebsite(t);
  await follow("Redirects");
  await follow("New redirect");
  await field("From").fill("/spring/sale");
  await field("To").fill("/journal/kettles");
  await field("Status").selectOption("302");
  await look("new-redirect");
  await send("Submit for review");
  assert.match(await look("redirect-review"), /Redirect from \/spring\/sale/);
  await approve();
  assert.deepEqual((await resolve("/spring/sale")).redirect, { to: "/journal/kettles", status: 302 });
  await follow("Redirects");
  await follow("/spring/sale");
  await follow("Unpublish");
  await send("Submit for review");
  await approve();
  assert.equal((await resolve("/spring/sale")).redirect, undefined);
});

test("Enter in a scheduled campaign's times never publishes it", async (t) => {
  const { site, page, look, state } = await openWebsite(t);
  const { url } = await site.propose([["create_entry", { type: "post", key: "sale", values: { title: "Sale" } }]]);
  async function enter(label, time) {
    const input = page.getByRole("dialog").getByLabel(label);
    await input.fill(time);
    await Promise.all([page.waitForEvent("load"), input.press("Enter")]);
    assert.notEqual(await state(), "Published");
  }
  await page.goto(url);
  await page.getByRole("button", { name: "Approve and publish" }).click();
  await page.getByText("Publish later").click();
  await page.getByLabel("Time, in UTC").fill("2098-01-01T09:00");
  await page.getByText("Give it an end").click();
  await enter("End, in UTC", "2099-01-31T18:00");
  assert.match(await look("scheduled"), /published at 1 Jan 2098.*It ends at 31 Jan 2099.*Publish now/);

  await page.getByRole("button", { name: "Change the times" }).click();
  await look("times-dialog");
  await enter("End, if it has one, in UTC", "2099-02-28T18:00");
  assert.match(await look("rescheduled"), /published at 1 Jan 2098.*It ends at 28 Feb 2099/);
});

test("a campaign is given an end, which waits when it is blocked", async (t) => {
  const { site, page, send, look, follow, state } = await openWebsite(t);
  const post = (key, values) => ["create_entry", { type: "post", key, values }];
  const { url } = await site.propose([post("sale", { title: "Sale" })], { rationale: "The winter sale" });
  await page.goto(url);
  await page.getByRole("button", { name: "Approve and publish" }).click();
  await page.getByText("Give it an end").click();
  await page.getByLabel("End, in UTC").fill("2099-01-31T18:00");
  await look("campaign-dialog");
  await send("Approve and publish", page.getByRole("dialog"));
  assert.match(await look("campaign"), /It ends at 31 Jan 2099/);
  await follow("Queue");
  assert.match(await look("campaign-queue"), /Running campaigns The winter sale/);

  await site.publish([post("news", { title: "News", body: "[Our sale](entry:post/sale)" })]);
  await page.goto(url);
  await page.getByRole("button", { name: "Change the end" }).click();
  await look("end-dialog");
  // The browser writes a time on the minute without its seconds.
  const soon = new Date(Date.now() + 4000).toISOString().slice(0, 19).replace(/:00$/, "");
  await page.getByLabel("End, in UTC").fill(soon);
  await send("Move the end");
  while (await page.getByRole("button", { name: "Change the end" }).count()) {
    await page.waitForTimeout(250);
    await page.reload();
  }
  await follow("Queue");
  assert.match(await look("end-queue"), /Missed.*This campaign should have ended\. It is blocked/);
  await page.getByRole("link", { name: /The end of: The winter sale/ }).click();
  assert.match(await look("end-waiting"), /Mend that in another set/);
  await site.publish([["delete_entry", { type: "post", key: "news", base_version: 1 }]]);
  await send("Check again");
  assert.equal(await state(), "Awaiting review");
  await follow("Audit log");
  assert.match(await look("audit"), /is still live, since its end/);
});
