// Confirming facts, importing a file, and sending a draft on from its page, in a real browser.

import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";

const csv = (text) => ({ name: "list.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
const editorOf = (site) => site.cli("user", "list").items.find(({ name }) => name === "Demo editor").email;

/** Calls a tool as the person who is at the desk. */
const callAsEditor = (site, tool, args) => site.cli("call", tool, JSON.stringify(args), "--as", editorOf(site));

/** Writes to a set of theirs, and gives the path of its page. */
function retitle(site, title) {
  const write = { type: "page", key: "home", base_version: 1, values: { title } };
  const { id } = callAsEditor(site, "update_entry", { ...write, session_id: "title", rationale: "Retitle" }).change_set;
  return `/sets/${id}`;
}

function publishRouting(site, routing) {
  const rule = { text: "Pages are routed.", kind: "routing", routing: JSON.parse(routing) };
  const { id } = callAsEditor(site, "propose_rule", {
    key: "pages",
    rule,
    session_id: "r",
    rationale: "Route",
  }).change_set;
  callAsEditor(site, "submit_change_set", { id });
  site.cli("review", "approve", id, "--publish", "--as", editorOf(site));
}

const homeTitle = async (site) => (await site.call("get_entry", { type: "page", key: "home" })).entry.values.title;
const currentDraft = (page) => page.locator("a.draft").textContent();

test("a fact past its date is confirmed in the list, with a new date", async (t) => {
  const { site, page, send } = await openDesk(t);
  await page.goto("/facts");
  const row = page.getByRole("row", { name: /darjeeling/ });
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "admin-facts");
  await row.getByLabel("Valid until").fill("2001-01-31");
  await send("Confirm", row);
  assert.match(await page.getByRole("alert").textContent(), /stays stale until it has a later one/);
  assert.equal(await row.getByLabel("Valid until").inputValue(), "2001-01-31");
  await row.getByLabel("Valid until").fill("2099-01-31");
  await send("Confirm", row);
  assert.equal(await row.count(), 0);
  assert.match(await currentDraft(page), /Confirm facts.*1 change/);

  // The list is stale now: the other price is no longer the one that it shows.
  const facts = { price: { valid_until: "2002-01-31" } };
  await site.publish([
    ["update_entry", { type: "product", key: "matcha", base_version: 1, values: { price: "21" }, facts }],
  ]);
  await page.getByLabel("Valid until").fill("2099-01-31");
  await send("Confirm");
  assert.match(await page.getByRole("alert").textContent(), /has changed since the list was loaded/);
  assert.match(await page.getByRole("row", { name: /matcha/ }).textContent(), /21\.00/);
});

test("a fact with no source is given one in the list", async (t) => {
  const { site, page, send } = await openDesk(t);
  await site.publish([["create_entry", { type: "product", key: "oolong", values: { name: "Oolong", price: "9" } }]]);
  await page.goto("/facts?status=unsourced");
  const source = page.getByLabel("Source for price of oolong");
  await source.fill("The autumn list");
  await screenshot(page, "admin-unsourced");
  await send("Save", page.getByRole("row").filter({ has: source }));
  assert.equal(await source.count(), 0);
  assert.equal(await page.getByLabel("Source for name of oolong").count(), 1);
  await page.goto("/entries/product/oolong");
  assert.match(await page.locator("main").textContent(), /The autumn list/);
});

test("a file is imported after a look at its columns", async (t) => {
  const { site, page, send, approve, field } = await openDesk(t);
  await page.goto("/import?type=product");
  await field("File: .*").setInputFiles(csv("SKU;In the warehouse\nsencha;7\n"));
  assert.match(await page.getByRole("alert").textContent(), /Choose a field for each column/);
  await field("Field for In the warehouse").selectOption("stock");
  await page.getByText("0 new, 1 changed").waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "admin-import");
  await send("Submit for review");
  await approve();
  assert.equal((await site.delivered("product/sencha")).stock, 7);
});

test("a column whose heading has a line break, a quote or a percent sign can be given a field", async (t) => {
  const { page, field } = await openDesk(t);
  await page.goto("/import?type=product");
  await field("File: .*").setInputFiles(csv('SKU;"In the\r\n""store"" %41"\nsencha;7\n'));
  await page.getByLabel("Field for In the").selectOption("stock");
  await page.getByText("0 new, 1 changed").waitFor();
});

test("an import as a new type is refused under a slug that is taken", async (t) => {
  const { site, page, field } = await openDesk(t);
  const definition = { fields: [{ name: "title", type: "text" }] };
  await site.propose([["create_content_type", { slug: "note", name: "Note", definition }]]);
  const countSets = async () => (await site.call("list_change_sets", {})).items.length;
  const before = await countSets();
  await page.goto("/import");
  await page.getByRole("combobox", { name: "Into" }).selectOption("A new type");
  await field("File: .*").setInputFiles(csv("key,title,body\nhome,Overwritten,Gone\n"));
  for (const [slug, told] of [
    ["page", "There is a type page already"],
    ["note", "There is a type note in a set that is not published yet"],
  ]) {
    await field("Its slug.*").fill(slug);
    await page.getByRole("button", { name: "Submit for review" }).click();
    await page.getByRole("alert").getByText(told).waitFor();
  }
  assert.equal(await countSets(), before);
});

test("the first click on an import's Submit counts, though a preview arrives under it", async (t) => {
  const { page, field, state } = await openDesk(t, { viewport: { width: 1280, height: 1200 } });
  await page.goto("/import");
  await page.getByRole("combobox", { name: "Into" }).selectOption("A new type");
  await field("File: .*").setInputFiles(csv("key,title\na,A\n"));
  await page.getByText("Give the new type a slug.").waitFor();
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  await page.route("**/import", (route) => held.then(() => route.continue()));
  await field("Its slug.*").fill("note");
  await page.getByRole("button", { name: "Submit for review" }).hover();
  await page.mouse.down();
  release();
  await page.waitForEvent("requestfinished", (request) => request.method() === "POST");
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 200)));
  await page.mouse.up();
  await page.waitForURL("/sets/*");
  assert.equal(await state(), "Awaiting review");
});

test("an import's faults name the page's inputs, and no flag", async (t) => {
  const { page, field } = await openDesk(t);
  await page.goto("/import?type=product");
  await field("File: .*").setInputFiles(csv('key,stock\nsencha,"1,250"\n'));
  assert.match(await page.getByRole("alert").textContent(), /with a decimal comma\. Choose one under “Decimal mark”/);
  assert.doesNotMatch(await page.locator("main").textContent(), /--/);
  await screenshot(page, "admin-import-fault");
  await page.getByRole("combobox", { name: "Decimal mark" }).selectOption(".");
  await page.getByText("0 new, 1 changed").waitFor();
});

test("an import that is too large is warned of, and not sent", async (t) => {
  const { site, page, field } = await openDesk(t);
  const path = join(site.folder, "large.csv");
  writeFileSync(path, "");
  truncateSync(path, 201 * 2 ** 20);
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
  await page.goto("/import?type=product");
  await field("File: .*").setInputFiles(path);
  assert.equal(await page.getByRole("alert").textContent(), "This file holds 201 MB. Choose one of up to 200 MB.");
  await page.getByRole("button", { name: "Submit for review" }).click();
  assert.deepEqual(posts, []);
});

test("a draft that a rule would publish says so, and a stale page does not publish it", async (t) => {
  const { site, page, send, state } = await openDesk(t);
  await page.goto(retitle(site, "Teas"));
  publishRouting(site, `{"when": "content_type == 'page'", "then": "auto_publish"}`);
  await send("Submit for review");
  assert.match(await page.getByRole("alert").textContent(), /would now go live without review/);
  assert.equal(await state(), "Draft");
  const prospect = await page.locator("[data-prospect]").textContent();
  assert.equal(prospect, "Submitting publishes it at once, with no review, by the rule pages.");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "admin-auto-publish");
  await send("Submit and publish");
  await page.locator(".state", { hasText: "Published" }).waitFor();
  assert.equal(await homeTitle(site), "Teas");
});

test("a sole author publishes in one step, and only what the page showed", async (t) => {
  const { site, page, send, state } = await openDesk(t);
  await page.goto(retitle(site, "Seen"));
  retitle(site, "Unseen");
  await send("Publish");
  assert.match(await page.getByRole("alert").textContent(), /changed while it was open/);
  assert.equal(await homeTitle(site), "Example Tea Shop");
  await send("Publish");
  assert.equal(await state(), "Published");
  assert.equal(await homeTitle(site), "Unseen");
});

test("a draft that needs others says how many, and offers no Publish", async (t) => {
  const { site, page } = await openDesk(t);
  publishRouting(site, `{"when": "true", "then": "review", "approvals": 2, "not_by_author": true}`);
  await page.goto(retitle(site, "Teas"));
  assert.match(
    await page.locator("[data-prospect]").textContent(),
    /only after 2 approvals, not by one of its authors/,
  );
  assert.equal(await page.getByRole("button", { name: "Publish" }).count(), 0);
});

test("a set of one's own is worked in, withdrawn, reopened and handed over", async (t) => {
  const { site, page, send } = await openDesk(t);
  site.cli("user", "add", "ann@example.com", "--name", "Ann", "--role", "reviewer");
  const path = retitle(site, "Teas");
  await page.goto(path);
  await screenshot(page, "admin-draft");
  await send("Work in this draft");
  assert.match(await currentDraft(page), /Retitle/);

  const leave = async () => {
    await send("Submit for review");
    await page.locator(".state", { hasText: "Awaiting review" }).waitFor();
    const headers = { Origin: site.url };
    await page.request.post("/draft", { headers, form: { action: "switch", to: "" } });
  };
  await leave();
  await send("Withdraw");
  assert.match(await currentDraft(page), /Retitle/);
  await leave();
  site.cli("review", "request-changes", path.slice(6), "--reason", "Shorter", "--as", "ann@example.com");
  await page.reload();
  await send("Reopen");
  assert.match(await currentDraft(page), /Retitle/);

  await page.getByRole("button", { name: "Hand over" }).click();
  await page.getByRole("dialog").getByRole("combobox").selectOption("Ann");
  await send("Hand over", page.getByRole("dialog"));
  assert.match(await page.getByRole("status").textContent(), /handed over/);
  assert.doesNotMatch(await currentDraft(page), /Retitle/);
});

test("an entry that a set would break is edited from its finding", async (t) => {
  const { site, page } = await openDesk(t);
  const { url } = await site.propose([["delete_entry", { type: "product", key: "sencha", base_version: 1 }]]);
  await page.goto(url);
  await page.locator(".finding", { hasText: "page/home" }).first().getByRole("link", { name: "Edit" }).click();
  await page.getByRole("button", { name: "Save to the set" }).waitFor();
  assert.match(page.url(), /\/edit\/page\?key=home&set=/);
});
