// Lists: statuses, filters, and actions on a selection.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, handsOn, openDesk, screenshot } from "./browser.js";
import { TASTING, VALUES } from "./every-field.js";

const tasting = (key, values) => ["create_entry", { type: "tasting", key, values }];
const row = (page, title) =>
  page.getByRole("row").filter({ has: page.getByRole("link", { name: title, exact: true }) });
const titles = (page) => page.locator("tbody th > a").allTextContents();

async function follow(page, name) {
  await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name, exact: true }).first().click()]);
}

async function openTastings(t, options) {
  const desk = await openDesk(t, options);
  const summer = {
    title: "Summer",
    seats: 30,
    open: true,
    level: "hard",
    starts: "2030-01-31T20:00:00Z",
    tea: "sencha",
  };
  await desk.site.publish([
    ...TASTING,
    tasting("spring", VALUES),
    tasting("summer", summer),
    tasting("winter", { title: "Winter", seats: 8, level: "hard", tea: "sencha" }),
  ]);
  await desk.page.goto("/entries/tasting?sort=title");
  return desk;
}

test("a list shows titles, values in words, and who has what pending", async (t) => {
  const { site, page } = await openDesk(t);
  const fields = [
    { name: "title", type: "text" },
    { name: "photo", type: "media" },
    { name: "tea", type: "reference", settings: { target: "product" } },
    { name: "open", type: "boolean" },
    { name: "day", type: "date" },
  ];
  const visit = (key, values) => ["create_entry", { type: "visit", key, values }];
  await site.publish([
    TASTING[1],
    ["create_content_type", { name: "Visit", slug: "visit", definition: { fields } }],
    visit("a", { title: "Garden", photo: "room.png", tea: "sencha", open: true, day: "2030-01-31" }),
  ]);
  const rename = ["update_entry", { type: "visit", key: "a", base_version: 1, values: { title: "Park" } }];
  await site.propose([rename, visit("b", { title: "Harbour" })], { rationale: "More visits" });
  await page.goto("/entries/visit");

  assert.deepEqual(await titles(page), ["Harbour", "Garden"]);
  const garden = row(page, "Garden");
  assert.match(await garden.innerText(), /Live In review\s+Changed by writer\s+Sencha\s+Yes\s+31 Jan 2030/);
  await garden.getByRole("img", { name: "The room" }).waitFor();
  assert.match(await row(page, "Harbour").innerText(), /b\s+In review\s+Added by writer/);
  await screenshot(page, "list-pending");

  await follow(page, "Live");
  assert.deepEqual(await titles(page), ["Garden"]);
  await follow(page, "Garden");
  const pending = page.getByRole("region", { name: "Pending changes" });
  assert.match(await pending.innerText(), /More visits\s+Awaiting review\s+Changed by writer\s+Title\s+Garden\s*Park/);
  assert.equal(await page.getByRole("link", { name: "Duplicate" }).getAttribute("href"), "/edit/visit?copy=a");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "entry-pending");
});

test("several filters hold at once, each with its own input, and times in the person's zone", async (t) => {
  const { page, send } = await openTastings(t, { timezoneId: "Asia/Tokyo" });
  async function addFilter(label) {
    await page.getByText("Add a filter").click();
    await send(label);
  }
  const value = (label) => page.getByLabel(label, { exact: true });

  await addFilter("Level");
  await value("Level").selectOption("hard");
  await addFilter("Tea");
  await page.getByRole("button", { name: /^Tea\s*: Choose/ }).click();
  await page.locator("dialog [data-value=sencha]").click();
  await send("Apply filters");
  assert.deepEqual(await titles(page), ["Summer", "Winter"]);

  await addFilter("Seats");
  await value("Test of Seats").selectOption("is below");
  await value("Seats").fill("10");
  await send("Apply filters");
  assert.deepEqual(await titles(page), ["Winter"]);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "list-filters");
  await follow(page, "Remove the filter on Seats");
  assert.deepEqual(await titles(page), ["Summer", "Winter"]);

  // Spring starts at 18:30 in Tokyo, and Summer at 05:00 on the next day.
  await follow(page, "Show all");
  await addFilter("Starts");
  await page.getByText("Asia/Tokyo").waitFor();
  await value("Starts").fill("2030-01-31T21:00");
  await send("Apply filters");
  assert.deepEqual(await titles(page), ["Summer"]);

  await follow(page, "Show all");
  await addFilter("Open");
  await value("Open").selectOption("No");
  await send("Apply filters");
  assert.deepEqual((await titles(page)).sort(), ["Spring tasting", "Winter"]);
});

test("a selection is changed, duplicated, unpublished and restored in one draft", async (t) => {
  const { site, page, send } = await openTastings(t);
  const select = (title) => page.getByLabel(`Select ${title}`, { exact: true });
  assert.equal(await page.getByRole("button", { name: "Unpublish" }).isVisible(), false);

  await select("Spring tasting").click();
  await select("Winter").click({ modifiers: ["Shift"] });
  await page.getByText("3 selected").waitFor();
  await page.getByText("Set a field").click();
  await screenshot(page, "list-selection");
  await send("Seats", page.locator(".bar"));
  await page.getByLabel("Seats").fill("2.5");
  await send("Save to your draft");
  assert.match(await page.getByRole("alert").innerText(), /Seats must be/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "list-set-field");
  await page.getByLabel("Seats").fill("30");
  await send("Save to your draft");
  await page.getByText("Your draft now changes 2 entries.").waitFor();
  assert.match(await page.getByRole("alert").innerText(), /Summer: It has that value already/);
  assert.match(await row(page, "Winter").innerText(), /Live Draft\s+Changed by you\s+30/);
  await screenshot(page, "list-receipt");

  await select("Summer").check();
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Duplicate" }).dblclick()]);
  await page.getByText("Your draft now duplicates 1 entry.").waitFor();
  assert.deepEqual(await titles(page), ["Spring tasting", "Summer", "Summer (copy)", "Winter"]);

  await select("Summer").check();
  await send("Unpublish");
  assert.deepEqual(await titles(page), ["Spring tasting", "Summer (copy)", "Winter"]);
  await follow(page, "Unpublished");
  assert.match(await row(page, "Summer").innerText(), /To be unpublished by you/);
  await page.getByLabel("Select all on this page").check();
  await send("Restore");
  await follow(page, "Draft");
  assert.deepEqual(await titles(page), ["Spring tasting", "Summer (copy)", "Winter"]);

  assert.match(await page.locator("[data-drafts]").innerText(), /Change 2 entries\s+3 changes/);
  assert.equal((await site.delivered("tasting/winter")).seats, 8);
});

test("an entry is moved and unpublished inside the draft, and each step ends on a page", async (t) => {
  const { page, send, field } = await openTastings(t);
  await follow(page, "Winter");
  await follow(page, "Move");
  await field("New key").fill("snow");
  await send("Save");
  assert.match(page.url(), /\/entries\/tasting\/snow\?done=drafted$/);
  await page.getByText("Moved by you, from winter").waitFor();
  await follow(page, "winter");
  await page.getByText("It is still live, but your draft moves it to snow.").waitFor();

  await page.goto("/entries/product/assam");
  await follow(page, "Unpublish");
  await page.getByText("It can be restored later").waitFor();
  await page.getByLabel("Point them at another").check();
  await page.getByRole("button", { name: "Choose the replacement" }).click();
  await page.locator("dialog [data-value=sencha]").click();
  await send("Save");
  await page.getByText("It is still live, but your draft unpublishes it.").waitFor();
  await screenshot(page, "entry-unpublished-in-draft");
  await follow(page, "Restore");
  await send("Save");
  await page.getByRole("link", { name: "Unpublish", exact: true }).waitFor();
});

test("on a phone a list needs no sideways scrolling, and its actions are on the screen", async (t) => {
  const { page } = await openTastings(t, { colorScheme: "dark", viewport: { width: 390, height: 800 } });
  await page.goto("/entries/tasting?field.1=seats&test.1=gt&value.1=1&field.2=tea&test.2=filled");
  await page.getByLabel("Select all on this page").check();
  const excess = await page
    .getByRole("region", { name: "Entries" })
    .evaluate((all) => all.scrollWidth - all.clientWidth);
  assert.equal(excess, 0);
  for (const [opener, last] of [
    ["Add a filter", "Key"],
    ["Set a field", "Unpublish"],
  ]) {
    await page.getByText(opener).click();
    for (const part of [page.locator("[open] > .card"), page.getByRole("button", { name: last, exact: true })]) {
      const { x, width } = await part.boundingBox();
      assert.ok(x >= 0 && x + width <= 390, opener);
    }
    await page.keyboard.press("Escape");
  }
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "list-phone");
});

test("a selection gives facts their source, and follows its page's draft", async (t) => {
  const { site, page, send, field } = await openDesk(t);
  await page.goto("/draft");
  await field("Start a draft, named").fill("Stocktaking");
  await send("Start");
  await page.goto("/entries/product");
  const other = handsOn(await page.context().newPage());
  await other.page.goto("/draft");
  await other.field("Start a draft, named").fill("Another");
  await other.send("Start");

  await page.getByLabel("Select Sencha").check();
  await send("Duplicate");
  assert.match(await page.locator("[data-drafts]").innerText(), /Stocktaking\s+1 change/);
  await page.getByLabel("Select Sencha", { exact: true }).check();
  await page.getByText("Set a field").click();
  await send("Stock", page.locator(".bar"));
  await page.getByLabel("Stock").fill("3");
  await field("Its source").fill("The count in May");
  await send("Save to your draft");
  await page.goto("/edit/product?key=sencha");
  await send("Publish");
  const { entry } = await site.call("get_entry", { type: "product", key: "sencha" });
  assert.equal(entry.facts.stock.source, "The count in May");
});

test("Unpublish takes no edits of the draft's along unannounced", async (t) => {
  const { page, send, field } = await openTastings(t);
  await page.goto("/edit/tasting?key=winter");
  await field("Title").fill("Frost");
  await send("Save");
  await page.goto("/entries/tasting");
  await page.getByLabel("Select Frost").check();
  await send("Unpublish");
  assert.match(await page.getByRole("alert").innerText(), /Frost: Your draft's changes to it would be lost/);
  await page.goto("/delete?item=entries/tasting/winter");
  await page.getByText("The changes that you have not published go for good.").waitFor();
});

test("a copy takes no key that an unpublished or a proposed entry has", async (t) => {
  const { site, page, send } = await openTastings(t);
  await site.publish([tasting("winter-copy", { title: "Old" })]);
  await site.publish([["delete_entry", { type: "tasting", key: "winter-copy", base_version: 1 }]]);
  await site.propose([tasting("winter-copy-2", { title: "Proposed" })]);
  await page.getByLabel("Select Winter").check();
  await send("Duplicate");
  const copy = page.getByRole("link", { name: "Winter (copy 3)" });
  assert.equal(await copy.getAttribute("href"), "/entries/tasting/winter-copy-3");
});
