// Find and replace, editing many entries at once, and checking the live site.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";

const FIELDS = [
  { name: "title", type: "text" },
  { name: "body", type: "markdown" },
  { name: "price", type: "decimal", settings: { scale: 2 } },
  { name: "tags", type: "list", settings: { of: { type: "text" } } },
];
const TOURS = {
  coast: { title: "Coast", body: "The harbour, and [its map](https://example.com/harbour).", price: "19.99" },
  hills: { title: "Hills", body: "Far from any Harbour. A miracle of a walk.", price: "40.00" },
  town: { title: "Town", body: "Old streets." },
};

async function openTours(t, options) {
  const desk = await openDesk(t, options);
  await desk.site.publish([
    ["create_content_type", { name: "Tour", slug: "tour", definition: { entity: true, fields: FIELDS } }],
    ...Object.entries(TOURS).map(([key, values]) => ["create_entry", { type: "tour", key, values }]),
  ]);
  const follow = (name) =>
    Promise.all([desk.page.waitForEvent("load"), desk.page.getByRole("link", { name, exact: true }).first().click()]);
  const drafted = (key) => {
    const id = new URL(desk.page.url()).pathname.split("/").pop();
    return desk.site.cli("call", "get_entry", JSON.stringify({ type: "tour", key, change_set_id: id })).entry;
  };
  return { ...desk, follow, drafted };
}

for (const javaScriptEnabled of [true, false]) {
  test(`a word is found, previewed and replaced, ${javaScriptEnabled ? "with" : "without"} the script`, async (t) => {
    const { page, send, field, follow, drafted } = await openTours(t, { javaScriptEnabled });
    await page.goto("/entries");
    await follow("Find and replace");
    await field("Find").fill("harbour");
    await send("Find");
    assert.match(await page.locator("main").innerText(), /2 matches in 2 entries.*Left alone in addresses.*: 1/s);
    assert.equal(await page.getByRole("button", { name: "Save", exact: true }).count(), 0);

    await field("Replace with").fill("port");
    await send("Preview the replacement");
    assert.deepEqual(await page.locator("ins").allTextContents(), ["port", "port"]);
    if (javaScriptEnabled) {
      assert.deepEqual(await accessibilityFaults(page), []);
      await screenshot(page, "replace");
    }
    await follow("Only this entry");
    await send("Save");
    assert.equal(drafted("coast").values.body, "The port, and [its map](https://example.com/harbour).");
    assert.equal(drafted("hills").values.body, TOURS.hills.body);
  });
}

test("the prices in a selection rise by a tenth, with their source", async (t) => {
  const { page, send, field, drafted } = await openTours(t);
  await page.goto("/entries/tour");
  await page.getByLabel("Select Coast").check();
  await page.getByLabel("Select Town").check();
  await screenshot(page, "list-selection");
  await send("Edit together");
  await screenshot(page, "edit-together-field");
  await send("Price");
  await field("Per cent").fill("50");
  await send("Preview");
  await field("Per cent").fill("10");
  assert.equal(await page.getByRole("button", { name: "Publish" }).count(), 0);
  await send("Preview");
  assert.match(await page.locator("main").innerText(), /2 chosen entries of Tour.*1 entry would change/s);
  await page.getByText("Add a note for the reviewer").click();
  await page.getByLabel("Where is it from?").fill("Price list");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "edit-together");
  await send("Save");
  assert.deepEqual(
    ["coast", "hills", "town"].map((key) => drafted(key).values.price),
    ["21.99", "40.00", undefined],
  );
  assert.equal(drafted("coast").facts.price.source, "Price list");
});

test("all that a list shows get a tag, and a formula that fails names its entries", async (t) => {
  const { page, send, field, follow, drafted } = await openTours(t, { viewport: { width: 390, height: 800 } });
  await page.goto("/entries/tour?field.1=price&test.1=filled");
  await follow("Edit them all");
  await send("Tags");
  await follow("Use a formula");
  await field("Formula").fill("entry.tags + ['paid']");
  await send("Preview");
  assert.match(await page.getByRole("alert").innerText(), /tour\/coast.*tour\/hills/s);
  await follow("Add an item");
  await field("Item").fill("paid");
  await send("Preview");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await screenshot(page, "edit-together-narrow");
  await send("Save");
  assert.deepEqual(
    ["coast", "hills", "town"].map((key) => drafted(key).values.tags),
    [["paid"], ["paid"], undefined],
  );
});

test("the rule book shows what it finds in the live site", async (t) => {
  const { site, page, follow } = await openTours(t);
  const rule = {
    text: "Promise no miracles.",
    kind: "style",
    scope: { types: ["tour"] },
    check: { type: "banned_terms", settings: { terms: ["miracle"] } },
    examples: [
      { values: { body: "A miracle." }, passes: false },
      { values: { body: "A walk." }, passes: true },
    ],
  };
  await site.publish([["propose_rule", { key: "sober", rule }]]);
  await page.goto("/rules");
  await follow("Check the live site");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "site-check");
  await follow("sober");
  assert.match(await page.locator("main").innerText(), /1 finding in 1 live entry.*tour\/hills/s);
});
