// Times in a person's own zone, and the logs' filters, in a real browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot, until } from "./browser.js";

/** Chromium may give the zone its older name. */
const INDIA = "Asia/(Kolkata|Calcutta)";
const note = ["create_entry", { type: "page", key: "note", values: { title: "Note", body: "Tea." } }];
const setOf = async (site, id) => (await site.call("get_change_set", { id })).change_set;
const timesOn = (page) => page.locator(".notice time").evaluateAll((times) => times.map((time) => time.dateTime));

async function schedule(page, zone, start, end) {
  await page.getByRole("button", { name: "Approve and publish" }).click();
  await page.getByText("Publish later").click();
  await page.getByText("Give it an end").click();
  await page.getByLabel(new RegExp(`^Time, in ${zone}$`)).fill(start);
  await page.getByLabel(new RegExp(`^End, in ${zone}$`)).fill(end);
}

test("a time is typed and shown in the person's zone, on a first page too", async (t) => {
  const { site, page, send } = await openDesk(t, { timezoneId: "Asia/Kolkata" });
  const { id, url } = await site.propose([note]);
  await page.context().clearCookies({ name: "zone" });
  await page.goto(url, { waitUntil: "commit" });
  await page.getByLabel(new RegExp(`^Time, in ${INDIA}$`)).waitFor({ state: "attached" });
  await schedule(page, INDIA, "2098-01-01T09:00", "2098-02-01T00:15");
  await screenshot(page, "admin-schedule");
  await send("Schedule");
  assert.equal((await setOf(site, id)).publish_at, "2098-01-01T03:30:00Z");
  assert.match(
    await page.locator("main").textContent(),
    /published at 1 Jan 2098, 0?9:00 GMT\+5:30.*ends at 1 Feb 2098, 0?0:15/,
  );
});

test("a diff shows a time in the person's zone, unless only its seconds would tell the change", async (t) => {
  const { site, page } = await openDesk(t, { timezoneId: "Asia/Kolkata" });
  const fields = ["starts", "ends"].map((name) => ({ name, type: "date_time" }));
  const entry = (values) => ({ type: "talk", key: "tea", values });
  await site.publish([
    ["create_content_type", { slug: "talk", name: "Talk", definition: { fields } }],
    ["create_entry", entry({ starts: "2030-01-01T04:30:00Z", ends: "2030-01-01T06:00:00Z" })],
  ]);
  const later = entry({ starts: "2030-01-01T05:30:00Z", ends: "2030-01-01T06:00:20Z" });
  const { url } = await site.propose([["update_entry", { ...later, base_version: 1 }]]);
  for (const path of [url, "/entries/talk/tea"]) {
    await page.goto(path);
    const [starts, ends] = await page.locator("ins").allTextContents();
    assert.equal(starts, "1 Jan 2030, 11:00 GMT+5:30");
    assert.match(ends, /20Z$/);
  }
});

test("without the script, a time is typed in UTC, and says so", async (t) => {
  const { site, page, send } = await openDesk(t, { timezoneId: "Asia/Kolkata", javaScriptEnabled: false });
  await page.goto((await site.propose([note])).url);
  await schedule(page, "UTC", "2098-01-01T09:00", "2098-02-01T00:15");
  await send("Schedule");
  assert.match(await page.locator("main").textContent(), /published at 1 Jan 2098, 09:00 UTC/);
});

test("a campaign across a change of clocks keeps its times", async (t) => {
  const { site, page, send } = await openDesk(t, { timezoneId: "Europe/Berlin" });
  const { id, url } = await site.propose([note]);
  await page.goto(url);
  await schedule(page, "Europe/Berlin", "2098-10-25T09:00", "2098-10-27T09:00");
  await send("Schedule");
  assert.deepEqual(await timesOn(page), ["2098-10-25T07:00:00Z", "2098-10-27T08:00:00Z"]);

  // This end is the second 02:30 of its night.
  site.cli("review", "publish", id, "--until", "2098-10-26T01:30:00Z");
  await page.reload();
  await page.getByRole("button", { name: "Change the times" }).click();
  await page.getByLabel("Start, in Europe/Berlin").fill("2098-10-24T09:00");
  await send("Schedule", page.getByRole("dialog"));
  assert.deepEqual(await timesOn(page), ["2098-10-24T07:00:00Z", "2098-10-26T01:30:00Z"]);
});

test("the export and the unreviewed list go by the person's days", async (t) => {
  // At any moment, one of these is on another day than UTC, and will be for an hour.
  const timezoneId = new Date().getUTCHours() < 11 ? "Etc/GMT+12" : "Pacific/Kiritimati";
  const { site, page, send } = await openDesk(t, { timezoneId });
  const routing = JSON.parse(`{"when": "content_type == 'page'", "then": "auto_publish"}`);
  const proposal = { key: "pages", rule: { text: "Pages publish.", kind: "routing", routing } };
  const { id } = site.cli(
    "call",
    "propose_rule",
    JSON.stringify({ ...proposal, session_id: "r", rationale: "R" }),
  ).change_set;
  site.cli("call", "submit_change_set", JSON.stringify({ id }));
  site.cli("review", "approve", id, "--publish");
  const dayNow = () => new Intl.DateTimeFormat("en-CA", { timeZone: timezoneId }).format();
  const from = dayNow();
  const published = await site.propose([note]);
  const to = dayNow();
  async function fillDays(within) {
    await within.getByLabel("From", { exact: true }).fill(from);
    await within.getByLabel("To", { exact: true }).fill(to);
    assert.ok((await within.textContent()).includes(`are in ${timezoneId}.`));
  }

  await page.goto("/audit");
  await page.getByRole("button", { name: "Export" }).click();
  await fillDays(page.getByRole("dialog"));
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "CSV" }).click(),
  ]);
  assert.ok(readFileSync(await download.path(), "utf8").includes(published.id));

  await page.goto("/unreviewed");
  await fillDays(page.locator("main"));
  await send("Filter");
  assert.equal(await page.getByRole("row", { name: "page/note" }).count(), 1);
});

test("the audit log is filtered by event, by who, and by set or item", async (t) => {
  const { site, page, send } = await openDesk(t);
  const { id } = await site.publish([note]);
  const rows = () => page.locator("tbody tr").allTextContents();
  await page.goto("/audit");
  await page.getByLabel("Set or item").fill("page/note");
  await send("Filter");
  assert.ok((await rows()).every((row) => row.includes(id.slice(0, 8))));
  assert.match((await rows())[0], /change_set\.published/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "admin-audit");
  await page.getByRole("combobox", { name: "By" }).selectOption("writer");
  await page.getByRole("combobox", { name: "Event" }).selectOption("change_set.submitted");
  await page.getByLabel("Set or item").fill(id.slice(0, 8));
  await send("Filter");
  assert.equal((await rows()).length, 1);
  await page.getByLabel("From", { exact: true }).first().fill("2098-01-01");
  await send("Filter");
  assert.equal(await page.locator(".empty").textContent(), "No event matches.");
});

test("tool calls are filtered by tool, agent and outcome", async (t) => {
  const { site, page, send } = await openDesk(t);
  await assert.rejects(site.call("get_entry", { type: "page", key: "absent" }));
  await site.call("get_entry", { type: "page", key: "home" });
  await site.call("open_change_set", { rationale: "A set" });
  // Reads are logged in batches, after their replies.
  const logged = () => site.cli("audit", "calls").items.filter((call) => call.tool === "get_entry");
  await until(() => logged().length === 2, "both reads are logged");
  await page.goto("/calls");
  await page.getByRole("combobox", { name: "Tool" }).selectOption("get_entry");
  await page.getByRole("combobox", { name: "By" }).selectOption("writer");
  await send("Filter");
  assert.equal(await page.locator("tbody tr").count(), 2);
  await screenshot(page, "admin-calls");
  await page.getByRole("combobox", { name: "Outcome" }).selectOption("Refused");
  await send("Filter");
  assert.match(await page.locator("tbody tr").textContent(), /entry_not_found/);
});
