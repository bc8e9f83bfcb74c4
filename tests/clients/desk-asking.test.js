// "Ask the agent" wherever it is offered, and following the work as it goes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot, until } from "./browser.js";
import { openEditor } from "./markdown-editor.js";
import { startModel } from "./model.js";

const ASK = { name: "Ask the agent", exact: true };
const viewport = { width: 1280, height: 860 };

async function look(page, name) {
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, `asking-${name}`);
}

/** Sends the form that is open, and gives the request as an assistant reads it. */
async function sent({ site, page, send, field }, text) {
  await page.waitForURL(/\/ask/);
  if (text) await field("What should it do\\?").fill(text);
  await send("Ask");
  return (await site.call("list_requests", {})).items[0];
}

async function openWithHelper(t, options = {}) {
  const model = await startModel(t);
  const desk = await openDesk(t, { viewport, variables: model.variables, ...options });
  await desk.page.goto("/agents");
  await desk.field("Name").fill("helper");
  await desk.send("Add as a built-in agent");
  return { ...desk, model };
}

test("a person asks about an entry, watches the run, and publishes its set", async (t) => {
  const { site, page, send, field, approve, model } = await openWithHelper(t);
  await look(page, "agents");
  await page.goto("/entries/product/assam");
  await look(page, "entry");
  await page.getByRole("link", ASK).click();
  await field("What should it do\\?").fill("We have sold five.");
  await look(page, "form");
  await page.getByRole("button", { name: "Ask", exact: true }).dblclick();
  await page.getByText("Under way").waitFor();
  await look(page, "request-under-way");
  const requestUrl = page.url();

  await page.getByRole("link", { name: "helper" }).click();
  await page.getByText("What it was told").click();
  const entries = [{ key: "assam", values: { stock: 70 } }];
  model.call("write_entries", { type: "product", entries, rationale: "Five sold" });
  await page.getByRole("link", { name: "Open its set" }).waitFor();
  await page.getByText("write_entries", { exact: true }).waitFor();
  assert.ok(await page.getByText("We have sold five.").isVisible());
  model.call("submit_change_set", { wait: true });
  model.say("Assam's stock is 70 now.");
  await page.getByText("Done", { exact: true }).waitFor();
  assert.equal(await page.getByText("write_entries", { exact: true }).count(), 1);
  await look(page, "run");

  await page.goto("/requests");
  assert.match(await page.getByRole("link", { name: "Requests" }).textContent(), /1 answered/);
  assert.equal(await page.getByText("New answer").count(), 1);
  await look(page, "requests");
  await page.goto(requestUrl);
  await look(page, "request-done");
  await page.getByRole("link", { name: /Five sold/ }).click();
  await look(page, "set");
  await approve();
  assert.equal((await site.delivered("product/assam")).stock, 70);

  await page.goto("/ask");
  await field("What should it do\\?").fill("Never mind.");
  await send("Ask");
  await send("Cancel the request");
  await page.getByText("Cancelled", { exact: true }).waitFor();
});

test("an admin sets up a task from the library, runs it and stops it, on a phone", async (t) => {
  const phone = { viewport: { width: 390, height: 800 }, colorScheme: "dark", timezoneId: "Europe/Paris" };
  const { site, page, send, field, model } = await openWithHelper(t, phone);
  await page.goto("/tasks");
  await page.getByRole("link", { name: "Set up: Fill missing summaries" }).click();
  await field("On this schedule").fill("Mondays");
  await page.getByLabel("After a publish").check();
  await send("Save");
  assert.match(await page.getByRole("alert").textContent(), /not a cron schedule/);
  await field("On this schedule").fill("0 6 1 1 *");
  await look(page, "task-editor");
  await send("Save");
  const [task] = site.cli("task", "list").items;
  assert.deepEqual([task.on, task.zone, task.tools.includes("update_entry")], [["publish"], "Europe/Paris", true]);

  await send("Run now");
  await until(() => model.prompts.length === 1);
  await page.getByText("Running", { exact: true }).waitFor();
  await send("Stop");
  assert.match(await page.locator("main").textContent(), /Stopped by Demo editor/);
  await look(page, "run-stopped");
  await page.goto("/tasks");
  await look(page, "tasks");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0);
});

test("a selected passage is asked about from an entry's page and from its editor", async (t) => {
  const desk = await openEditor(t, { body: "Steep it for **two** minutes." });
  const { page, content } = desk;
  const offer = page.getByRole("button", { name: "Ask about this passage" });
  await content.click();
  await page.keyboard.press("End");
  assert.equal(await offer.isVisible(), false);
  for (const _ of "minutes.") await page.keyboard.press("Shift+ArrowLeft");
  await offer.waitFor();
  await look(page, "passage-editor");
  await page.keyboard.press("Control+.");
  await page.waitForURL(/\/ask/);
  await look(page, "passage-form");
  const { about, path, passage } = await sent(desk, "In seconds.");
  assert.deepEqual([about, path, passage], [["entries/post/draft"], "body", "minutes."]);
  await page.goBack();
  await page.getByText("minutes.", { exact: true }).waitFor();
  await page.goBack();
  await content.waitFor();

  await page.goto("/entries/post/draft");
  await page.locator("[data-field=body] strong").dblclick();
  await offer.click();
  const second = await sent(desk, "Is that enough?");
  assert.deepEqual([second.path, second.passage], ["body", "two"]);
});

test("a selection, a finding, a stale fact, a translation and a draft each lead to a request", async (t) => {
  const desk = await openDesk(t, { viewport });
  const { site, page, send, field } = desk;
  await page.goto("/entries/product?locale=fr");
  for (const name of ["Assam", "Sencha"]) await page.getByLabel(`Select ${name}`).check();
  await look(page, "selection");
  await send("Ask the agent");
  await look(page, "no-model");
  const selection = await sent(desk, "Compare them.");
  assert.deepEqual([selection.about, selection.locale], [["entries/product/assam", "entries/product/sencha"], "fr"]);

  const facts = { price: { source: "A list", valid_until: "2020-01-01" } };
  await site.publish([["write_entries", { type: "product", entries: [{ key: "assam", values: {}, facts }] }]]);
  await page.goto("/facts");
  await look(page, "facts");
  await page.getByRole("row", { name: /assam/ }).getByRole("link", ASK).click();
  const fact = await sent(desk);
  assert.deepEqual([fact.about, fact.path], [["entries/product/assam"], "price"]);

  await page.goto("/translations?status=outdated");
  await look(page, "translations");
  await page.getByRole("link", ASK).first().click();
  assert.equal((await sent(desk)).locale, "fr");

  const examples = [
    { values: { name: "Matcha" }, passes: false },
    { values: { name: "Tea" }, passes: true },
  ];
  const check = { type: "banned_terms", settings: { terms: ["Matcha"] } };
  const scope = { types: ["product"], fields: ["name"] };
  site.publishRule("names", { text: "No matcha.", kind: "style", severity: "warn", scope, check, examples });
  await until(async () => (await page.goto("/site-check")) && (await page.getByRole("button", ASK).count()) > 0);
  await look(page, "findings");
  await page.getByRole("button", ASK).first().click();
  const finding = await sent(desk);
  assert.deepEqual([finding.about, finding.path], [["entries/product/matcha"], "name"]);
  assert.match(finding.finding, /Matcha/);

  await page.goto("/edit/product?key=sencha");
  await field("Name").fill("Not Matcha");
  await send("Save");
  await page.getByRole("link", ASK).click();
  assert.ok(await page.getByLabel("Let it write in my draft").isChecked());
  const { draft } = await sent(desk, "Rename it.");
  await page.goto(`/sets/${draft}`);
  await page.getByRole("link", { name: "Rename it." }).waitFor();
  await look(page, "draft");
  await page.getByRole("link", ASK).click();
  const whole = await sent(desk, "Read it through.");
  assert.deepEqual([whole.draft, whole.about], [draft, []]);

  await site.call("answer_request", { id: whole.id, status: "taken" });
  await page.getByText("Under way").waitFor();
  const entries = [
    { key: "sencha", values: { name: "Sencha" } },
    { key: "assam", values: { stock: 1 } },
  ];
  await site.call("write_entries", { type: "product", entries, change_set_id: draft });
  await site.call("answer_request", { id: whole.id, status: "done", reply: "Two changes." });
  await page.getByText("Two changes.").waitFor();
  await page.goto(`/sets/${draft}`);
  assert.match(await page.locator("main").textContent(), /Written withwriter/);
  assert.equal(await page.getByRole("button", { name: "Publish", exact: true }).count(), 0);
});
