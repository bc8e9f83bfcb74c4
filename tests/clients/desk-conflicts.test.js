// A form that is open while someone else changes what it edits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";
import { PIXEL } from "./every-field.js";

const text = (name, more) => ({ name, type: "text", ...more });

function definition({ title = text("title"), summary = text("summary"), block = { name: "quote" }, more = [] } = {}) {
  const seo = { name: "seo", type: "object", settings: { fields: [summary, text("keywords")] } };
  const blocks = [{ ...block, fields: [text("words")] }];
  return { fields: [title, text("note"), seo, { name: "sections", type: "blocks", settings: { blocks } }, ...more] };
}

const VALUES = {
  title: "Tea",
  note: "A note",
  seo: { summary: "Leaves", keywords: "tea" },
  sections: [{ _block: "quote", words: "Sip." }],
};

async function openPost(t) {
  const desk = await openDesk(t);
  const { site, page } = desk;
  await site.publish([
    ["create_content_type", { name: "Post", slug: "post", definition: definition() }],
    ["create_entry", { type: "post", key: "tea", values: VALUES }],
    ["upload_media", { key: "dot.png", content_base64: PIXEL, alt: "A dot" }],
  ]);
  const update = (values) => ["update_entry", { type: "post", key: "tea", base_version: 1, values }];
  const revise = (changes) => ["revise_content_type", { slug: "post", base_version: 1, definition: changes }];
  const stored = async () => (await site.call("get_entry", { type: "post", key: "tea" })).entry.values;

  /** Gives both values of the only conflict, after choosing one. */
  async function choose(answer, on = page) {
    const conflicts = on.getByRole("region", { name: "Conflicts" });
    await conflicts.getByLabel(answer).check();
    return conflicts.locator(".value").allInnerTexts();
  }
  return { ...desk, update, revise, stored, choose };
}

test("fields that are renamed under an open form keep their values, and what was typed", async (t) => {
  const { site, page, send, field, revise, stored } = await openPost(t);
  await page.goto("/edit/post?key=tea");
  await field("Summary").fill("Buds");
  await page.locator(".gist").click();
  await field("Words").fill("Slurp.");
  const renamed = {
    title: text("headline", { renamed_from: "title" }),
    summary: text("teaser", { renamed_from: "summary" }),
    block: { name: "saying", renamed_from: "quote" },
    more: [text("mood", { default: "calm" })],
  };
  await site.publish([revise(definition(renamed))]);
  await send("Publish");
  assert.deepEqual(await stored(), {
    headline: "Tea",
    note: "A note",
    seo: { teaser: "Buds", keywords: "tea" },
    sections: [{ _block: "saying", words: "Slurp." }],
    mood: "calm",
  });
});

test("what was typed into a field that has been removed is shown before it goes", async (t) => {
  const { site, page, send, field, revise, stored, choose } = await openPost(t);
  await page.goto("/edit/post?key=tea");
  await field("Title").fill("Green tea");
  await field("Summary").fill("An hour's work");
  await site.publish([revise(definition({ summary: text("other") }))]);
  await send("Publish");
  assert.deepEqual(await choose("Go on without this"), ["An hour's work"]);
  await send("Publish");
  assert.equal((await stored()).title, "Green tea");
});

test("an entry that is deleted under an open form can be saved anew", async (t) => {
  const { site, page, send, field, stored } = await openPost(t);
  await page.goto("/edit/post?key=tea");
  await field("Title").fill("Green tea");
  await site.publish([["delete_entry", { type: "post", key: "tea", base_version: 1 }]]);
  await send("Publish");
  await page.getByText("This entry has been deleted since").waitFor();
  await send("Publish");
  assert.deepEqual(await stored(), { ...VALUES, title: "Green tea" });
});

test("two reviewers who edit one field inside a set meet in a conflict, and keep the rest", async (t) => {
  const { site, page, send, approve, field, colleague, update, stored, choose } = await openPost(t);
  const { id } = await site.propose([update({ title: "Proposed" })]);
  const other = await colleague("other", "reviewer");
  for (const each of [page, other.page]) await each.goto(`/edit/post?key=tea&set=${id}`);
  await other.field("Title").fill("Theirs");
  await other.field("Summary").fill("Their summary");
  await other.send("Save to the set");
  await field("Title").fill("Mine");
  await field("Keywords").fill("my, words");
  await send("Save to the set");
  await send("Save to the set");
  assert.match(await page.getByRole("alert").textContent(), /Nothing is saved yet/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "conflict");

  await page.reload();
  assert.deepEqual(await choose("Take theirs"), ["Mine", "Theirs"]);
  await field("Title").fill("Both");
  await send("Save to the set");
  assert.deepEqual(await choose("Take theirs"), ["Both", "Theirs"]);
  await send("Save to the set");
  await approve();
  const seo = { summary: "Their summary", keywords: "my, words" };
  assert.deepEqual(await stored(), { ...VALUES, title: "Theirs", seo });
});

test("a set's entry that a publish has overtaken is settled in its form", async (t) => {
  const { site, page, send, approve, field, update, stored, choose } = await openPost(t);
  const { id } = await site.propose([update({ title: "Proposed", seo: { ...VALUES.seo, summary: "Buds" } })]);
  await site.publish([update({ title: "Live", note: "Live note", seo: { ...VALUES.seo, keywords: "live" } })]);
  await page.goto(`/edit/post?key=tea&set=${id}`);
  assert.deepEqual(await choose("Keep mine"), ["Proposed", "Live"]);
  await field("Note").fill("Live note, extended");
  await send("Save to the set");
  await approve();
  const seo = { summary: "Buds", keywords: "live" };
  assert.deepEqual(await stored(), { ...VALUES, title: "Proposed", note: "Live note, extended", seo });
});

test("a file's untouched field does not conflict, and its chosen file outlasts one that does", async (t) => {
  const { site, page, send, field, choose } = await openPost(t);
  await page.goto("/file-editor?key=dot.png");
  await field("Caption").fill("My caption");
  await field("Replace the file.*").setInputFiles({
    name: "a.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("Words"),
  });
  await site.publish([
    ["update_media", { key: "dot.png", base_version: 1, alt: "Their alt", caption: "Their caption" }],
  ]);
  await send("Publish");
  assert.deepEqual(await choose("Keep mine"), ["My caption", "Their caption"]);
  await send("Publish");
  const { alt, caption } = (await site.call("list_media", {})).items.find(({ key }) => key === "dot.png");
  assert.deepEqual([alt, caption], ["Their alt", "My caption"]);
  assert.equal(await (await fetch(`${site.url}/media/dot.png`)).text(), "Words");
});

test("a type merges by field, and asks about what both have changed", async (t) => {
  const { site, page, send, addRow, field, revise, choose } = await openPost(t);
  await page.goto("/type-editor?slug=post");
  await field("Description").first().fill("Mine");
  await addRow("Add a field to Fields", page.locator("[data-list='values.fields'] > .row"));
  await page.keyboard.insertText("mood");
  const theirs = definition({ title: text("headline", { renamed_from: "title" }) });
  await site.publish([revise({ ...theirs, description: "Theirs" })]);
  await send("Publish");
  assert.deepEqual(await choose("Keep mine"), ["Mine", "Theirs"]);
  await send("Publish");
  const { content_type } = await site.call("get_content_type", { slug: "post" });
  const { description, fields } = content_type.definition;
  assert.deepEqual([description, fields.map(({ name }) => name).join()], ["Mine", "headline,note,seo,sections,mood"]);
});

test("a rule conflicts under an open form, and again in a draft that a publish has overtaken", async (t) => {
  const { site, page, send, field, choose } = await openPost(t);
  const words = "The rule, in plain words";
  const live = async () => (await site.call("list_rules", {})).items.find(({ key }) => key === "brief");
  const publish = async (text) => {
    const base_version = (await live())?.version;
    await site.publish([["propose_rule", { key: "brief", base_version, rule: { kind: "style", text } }]]);
  };
  await publish("Be brief.");
  await page.goto("/rule-editor?key=brief");
  await field(words).fill("Mine.");
  await publish("Theirs.");
  await send("Save");
  assert.deepEqual(await choose("Keep mine"), ["Mine.", "Theirs."]);
  await send("Save");

  await publish("Theirs again.");
  await page.goto("/rule-editor?key=brief");
  assert.deepEqual(await choose("Keep mine"), ["Mine.", "Theirs again."]);
  await send("Publish");
  assert.match(JSON.stringify(await live()), /"text":"Mine\."/);
});

test("a conflict in a long text marks the words in which the two differ", async (t) => {
  const { site, page, send, field, update } = await openPost(t);
  const story = (drink) => `${"It rained. ".repeat(40)}We had ${drink}. ${"It cleared. ".repeat(40)}`.trim();
  await page.goto("/edit/post?key=tea");
  await field("Note").fill(story("sencha"));
  await site.publish([update({ note: story("coffee") })]);
  await send("Publish");
  const conflicts = page.getByRole("region", { name: "Conflicts" });
  assert.deepEqual(await conflicts.locator("del, ins").allInnerTexts(), ["coffee", "sencha"]);
  await screenshot(page, "conflict-long-text");
  assert.deepEqual(await accessibilityFaults(page), []);
});

for (const [deed, path] of Object.entries({ unpublished: "/delete", moved: "/move" })) {
  test(`an entry that a publish has overtaken in the draft can be ${deed}`, async (t) => {
    const { site, page, send, field, notice, update } = await openPost(t);
    await page.goto("/edit/post?key=tea");
    await field("Title").fill("Green tea");
    await send("Save");
    await page.goto(`${path}?item=entries/post/tea`);
    await site.publish([update({ note: "Another note" })]);
    if (deed === "moved") await field("New key").fill("green");
    await send("Publish");
    if (deed === "unpublished") {
      assert.match(await page.getByRole("alert").textContent(), /has changed since you opened this page/);
      await send("Publish");
    }
    assert.equal(await notice(), "Published.");
    assert.equal(await site.delivered("post/tea"), undefined);
    if (deed === "moved") assert.equal((await site.delivered("post/green")).note, "Another note");
  });
}
