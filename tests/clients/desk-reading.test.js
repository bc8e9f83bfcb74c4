// Reading a set: its tables, its prose, its links, and its place in the queue and the calendar.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot, until } from "./browser.js";

const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };
const TEA = {
  entity: true,
  fields: ["title", "price"].map((name) => ({ name, type: name === "price" ? "decimal" : "text" })),
};
const PIXELS = [
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPj/HwADBwIAMCbHYQAAAABJRU5ErkJggg==",
];

const note = (key, body = "Tea.") => ["create_entry", { type: "page", key, values: { title: key, body } }];

/** Tea number N costs 10, and is to cost N more; the last ten and a half times as much. */
async function repricing(site, count) {
  const keys = Array.from({ length: count }, (_, number) => `t${number}`);
  const write = (price, more) => {
    const entries = keys.map((key, number) => ({
      key,
      values: { title: `Tea ${number}`, price: price(number) },
      ...more,
    }));
    return ["write_entries", { type: "tea", entries }];
  };
  await site.publish([["create_content_type", { name: "Tea", slug: "tea", definition: TEA }], write(() => "10")]);
  return site.propose([write((number) => (number === count - 1 ? "105" : (10.01 + number / 100).toFixed(2)))]);
}

const isInView = (locator) =>
  locator.evaluate((it) => it.getBoundingClientRect().top >= -1 && it.getBoundingClientRect().top < innerHeight);

test("each row of a table takes a comment and can be left out, and the sort survives", async (t) => {
  const { site, page, send } = await openDesk(t);
  page.on("dialog", (question) => question.accept());
  const { id, url } = await repricing(site, 9);
  const row = (key) => page.locator(`tr[data-item="entries/tea/${key}"]`);
  const order = () =>
    page.locator("tr[data-item]").evaluateAll((all) => all.map((it) => it.dataset.item.at(-1)).join(""));
  await page.goto(`${url}?sort=-percent.0`);
  assert.equal(await order(), "876543210");

  await row("t4").getByRole("link", { name: "Comment" }).click();
  await page.keyboard.type("Why this one?");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Control+Enter")]);
  const { items } = await site.call("list_comments", { change_set_id: id });
  assert.equal(items[0].item, "entries/tea/t4");
  assert.match(await row("t4").locator("+ tr").innerText(), /Why this one\?/);
  await send("Leave out", row("t7"));
  assert.equal(await order(), "86543210");

  await page.getByLabel("Select all of these").check();
  assert.equal(await page.locator("[data-taken]").textContent(), "8 selected");
  await page.getByLabel("Select all of these").uncheck();
  for (const key of ["t4", "t0"]) await row(key).getByLabel("Select").check();
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "table-selection");
  await send("Leave these out");
  assert.equal(await order(), "865321");
  assert.match(await page.locator("#conversation").innerText(), /tea\/t4, which is not in this set.*Why this one\?/s);
});

test("the largest move is linked, pages away, and an unsent comment waits on its page", async (t) => {
  const { site, page } = await openDesk(t);
  await page.goto((await repricing(site, 300)).url);
  await page.locator("tr[data-item]").first().getByRole("link", { name: "Comment" }).click();
  await page.keyboard.type("Half a thought");
  await page.getByRole("link", { name: "Moves a figure by 950%." }).click();
  await page.waitForURL(/page=2/);
  assert.match(await page.locator("tr:target").innerText(), /Tea 299/);
  await until(() => isInView(page.locator("tr:target")));
  await page.getByRole("link", { name: "Previous" }).click();
  assert.equal(await page.getByLabel("Your comment").inputValue(), "Half a thought");
});

test("Next on the affected pages stays at them", async (t) => {
  const { site, page } = await openDesk(t);
  const quoting = Array.from({ length: 25 }, (_, number) => note(`q${number}`, "Only {{tea/t0#price}}."));
  const { url } = await repricing(site, 40);
  await site.publish(quoting);
  await page.goto(url);
  await page.locator("#affected").getByRole("link", { name: "Next" }).click();
  await page.getByText("Page 2 of 3").waitFor();
  await until(() => isInView(page.locator("#affected")));
});

test("on a phone a table's values and buttons are all on the screen", async (t) => {
  const { site, page } = await openDesk(t, PHONE);
  await page.goto((await repricing(site, 6)).url);
  await page.getByRole("link", { name: "Change", exact: true }).click();
  await page.locator("[aria-sort]").waitFor();
  const rightEdges = await page
    .locator("article :is(del, ins, .badge, a, button)")
    .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().right));
  assert.ok(Math.max(...rightEdges) <= PHONE.viewport.width, String(rightEdges));
  await screenshot(page, "phone-table");
});

test("prose is shown as it will read, with its pictures before and after", async (t) => {
  const { site, page } = await openDesk(t);
  const upload = (key, data) => ["upload_media", { key, content_base64: data, alt: key }];
  const text = (picture, link, more) =>
    `# Tea\n\nIt stays.\n\n![A pot](media:${picture})\n\nSee [the guide](https://example.com/${link}).\n\n- one\n${more}`;
  await site.publish([
    upload("red.png", PIXELS[0]),
    upload("blue.png", PIXELS[1]),
    note("tea", text("red.png", "a", "")),
  ]);
  const values = { body: text("blue.png", "b", "- <img src=x id=ran> two") };
  const { entry } = await site.call("get_entry", { type: "page", key: "tea" });
  await page.goto(
    (await site.propose([["update_entry", { type: "page", key: "tea", base_version: entry.version, values }]])).url,
  );
  assert.ok(!(await page.locator(".prose-diff").isVisible()));
  await page.keyboard.press("d");
  await page.reload();

  const [before, after] = await page.locator(".sides > div").all();
  assert.match(await before.locator("img").getAttribute("src"), /red\.png/);
  assert.match(await after.locator("img").getAttribute("src"), /blue\.png/);
  await until(() => after.locator("img").evaluate((picture) => picture.naturalWidth > 0));
  // The words are the same, and where they lead is not.
  assert.equal(await after.locator("a[href$='/b'] ins").textContent(), "the guide");
  assert.equal(await after.locator("li ins").first().textContent(), "<img src=x id=ran> two");
  assert.equal(await page.locator("#ran").count(), 0);
  assert.equal(await page.locator(".prose-diff").getByText("It stays.").count(), 1);
  await screenshot(page, "rendered-prose");
});

test("without the script a comment is written and a set is sent back all the same", async (t) => {
  const { site, page, send } = await openDesk(t, { javaScriptEnabled: false });
  const { id, url } = await site.propose([note("a")]);
  await page.goto(url);
  await page.getByRole("link", { name: "Comment on this field" }).first().click();
  await page.getByLabel("Your comment").fill("A better title, please.");
  await send("Post");
  await page.getByRole("button", { name: "Request changes" }).first().click();
  await send("Request changes", page.getByRole("dialog"));
  const { findings } = await site.call("get_change_set_checks", { id });
  assert.deepEqual([findings[1].item, findings[1].path], ["entries/page/a", "title"]);
});

test("the queue says whose turn it is, and its count follows without a reload", async (t) => {
  const { site, page, send, colleague } = await openDesk(t);
  const ben = await colleague("ben", "reviewer");
  const section = (of, name) => of.getByRole("region", { name, exact: true }).innerText();
  const { id, url } = await site.propose([note("a")], { rationale: "Add a note" });
  await page.goto(url);
  assert.equal(await page.locator("[data-waiting]").textContent(), "2");
  site.cli("review", "request-changes", id, "--reason", "No.");
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await until(async () => (await page.title()) === "(1) Add a note · fluentcms");

  await page.reload();
  await send("Reopen");
  await page.goto("/");
  assert.match(await section(page, "Waiting for you"), /Add a note.*Reopened by you/s);
  await ben.page.goto("/");
  assert.match(await section(ben.page, "Sent back"), /Add a note.*Reopened by Demo editor/s);
  assert.equal(await ben.page.title(), "(1) Queue · fluentcms");
});

test("the calendar shows schedules and campaigns on the reader's own days", async (t) => {
  const { site, page } = await openDesk(t, { timezoneId: "Asia/Tokyo" });
  async function plan(rationale, ...times) {
    const { id } = await site.propose([note(rationale)], { rationale });
    site.cli("review", "approve", id);
    site.cli("review", "publish", id, ...times);
  }
  await plan("Launch", "--at", "2099-03-09T20:00:00Z");
  await plan("Sale", "--at", "2099-03-11T01:00:00Z", "--until", "2099-04-02T01:00:00Z");
  await page.goto("/");
  assert.match(await page.getByRole("region", { name: "Scheduled" }).innerText(), /Launch.*Sale/s);
  await page.getByRole("link", { name: "Calendar", exact: true }).click();
  await page.getByRole("link", { name: "The next is in March 2099" }).click();
  const day = (date) => page.locator(`[data-day="${date}"] a`).innerText();
  assert.equal(await day("2099-03-10"), "05:00 Goes live Launch");
  assert.equal(await day("2099-03-11"), "10:00 Starts Sale");
  assert.equal(await day("2099-03-31"), "Runs Sale");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "calendar");
  await page.getByRole("link", { name: "Later" }).click();
  assert.equal(await day("2099-04-02"), "10:00 Ends Sale");
  await page.setViewportSize(PHONE.viewport);
  await screenshot(page, "phone-calendar");
  assert.equal((await page.goto("/calendar?month=soon")).status(), 422);
});
