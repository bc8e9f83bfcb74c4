// Trying a rule, and the words in which the desk refuses, in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";

/** Presses "Try it", and gives what it reports. */
async function tryIt(page, expected) {
  await page.getByRole("button", { name: "Try it" }).click();
  const report = page.locator("[role=status], [role=alert]").filter({ hasText: expected }).first();
  await report.waitFor();
  return report.textContent();
}

function ruleOnBodies(check, failing) {
  const examples = [
    { values: { body: failing }, passes: false },
    { values: { body: "Calm." }, passes: true },
  ];
  return { text: "Mind the body.", kind: "style", scope: { types: ["page"], fields: ["body"] }, check, examples };
}

test("a routing rule is tried on past sets, and unknown names warn", async (t) => {
  const { site, page, field } = await openDesk(t);
  const restock = { type: "product", key: "matcha", base_version: 1, values: { stock: 9 } };
  await site.propose([["update_entry", restock]], { rationale: "Count the matcha" });
  await page.goto("/rule-editor?kind=routing");
  await field("The rule, in plain words").fill("Stock publishes by itself.");
  await field("When").fill("content_type == 'prodcut' && fields == ['stok']");
  await field("Then").selectOption("auto_publish");
  await tryIt(page, "It matches changes in 0");
  const warnings = await page.getByRole("note").textContent();
  assert.match(warnings, /no type prodcut\. Did you mean product\?.*field stok\. Did you mean stock\?/);

  await field("When").fill("content_type == 'product' && fields == ['stock']");
  await tryIt(page, "It matches changes in 1, and would route 1 differently");
  assert.equal(await page.getByRole("note").count(), 0);
  const row = await page.getByRole("row", { name: /Count the matcha/ }).textContent();
  assert.match(row, /1 of 1 change.*1 approval.*Publishes without review/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "admin-routing-trial");
});

test("trying advice, or a judged rule with no model, says that nothing ran", async (t) => {
  const { site, page } = await openDesk(t);
  await site.publish([["propose_rule", { key: "tone", rule: ruleOnBodies({ type: "judge" }, "LOUD") }]]);
  for (const [key, why] of [
    ["voice", /this rule is advice/],
    ["tone", /this site has none/],
  ]) {
    await page.goto(`/rule-editor?key=${key}`);
    assert.match(await tryIt(page, "Nothing ran"), why);
  }
});

test("every entry that would fail a rule can be reached", async (t) => {
  const { site, page } = await openDesk(t);
  const entries = Array.from({ length: 60 }, (_, n) => ({ key: `n${100 + n}`, values: { title: "A", body: "Hot!" } }));
  await site.publish(entries.map((entry) => ["create_entry", { type: "page", ...entry }]));
  const rule = ruleOnBodies({ type: "banned_terms", settings: { terms: ["hot"] } }, "Hot!");
  await site.publish([["propose_rule", { key: "cool", rule }]]);
  await page.goto("/rule-editor?key=cool");
  const report = await tryIt(page, "would fail it");
  assert.equal(report, "Its 2 examples ran, and behave. 60 published entries would fail it, of the 62 that it ran on.");
  await page.getByText("Failures 51 to 60").click();
  assert.equal(await page.locator(".finding a:visible").count(), 60);
  await screenshot(page, "admin-failures");
});

test("a refusal and a finding name no tool, argument or path", async (t) => {
  const { site, page, send, field } = await openDesk(t);
  await page.goto("/rule-editor?key=no-hype");
  await field("Terms").fill("wonder");
  assert.match(await tryIt(page, "should fail"), /^Example[^[.]* 1 should fail/);

  const examples = [
    { values: { name: "A", price: "1" }, facts: { price: { valid_until: "2001-01-31" } }, passes: false },
    { values: { name: "A", price: "1" }, passes: true },
  ];
  const check = { type: "staleness", settings: { max_age_days: 30 } };
  const rule = {
    text: "Keep prices fresh.",
    kind: "fact",
    scope: { types: ["product"], fields: ["price"] },
    check,
    examples,
  };
  await site.publish([["propose_rule", { key: "fresh", rule }]]);
  const facts = { price: { valid_until: "2001-01-31" } };
  const stale = { type: "product", key: "old", values: { name: "Old", price: "1" }, facts };
  const { id, url } = await site.propose([["create_entry", stale]]);
  await page.goto(url);
  assert.match(await page.locator(".finding").first().textContent(), /confirm it under Facts with a later date/);

  await site.call("reopen_change_set", { id });
  await site.call("update_entry", {
    type: "product",
    key: "old",
    base_version: 1,
    change_set_id: id,
    facts: { price: { valid_until: null } },
  });
  await site.call("submit_change_set", { id });
  await site.call("get_change_set_checks", { id });
  // As a script sends it, with nothing to say which page it saw, so that the step itself is refused.
  await page.locator("#step [name=seen]").evaluate((input) => input.remove());
  await send("Reopen");
  const refusal = await page.getByRole("alert").textContent();
  assert.match(refusal, /^The set is awaiting review, .* withdraw it\.$/);
});

test("a field that the draft renames is tried under its new name, and listed as live under its old", async (t) => {
  const { site, page, send } = await openDesk(t);
  const fields = (name, more) => [
    { name: "title", type: "text" },
    { name, type: "text", ...more },
  ];
  await site.publish([
    ["create_content_type", { slug: "shop", name: "Shop", definition: { fields: fields("city") } }],
    ["create_entry", { type: "shop", key: "north", values: { title: "North", city: "Oldtown" } }],
  ]);
  const { email } = site.cli("user", "list").items.find(({ name }) => name === "Demo editor");
  const write = (tool, args) =>
    site.cli("call", tool, JSON.stringify({ ...args, session_id: "s", rationale: "Towns" }), "--as", email);
  const definition = { fields: fields("town", { renamed_from: "city" }) };
  write("revise_content_type", { slug: "shop", base_version: 1, definition });
  const examples = [
    { values: { town: "Oldtown" }, passes: false },
    { values: { town: "Newtown" }, passes: true },
  ];
  const check = { type: "banned_terms", settings: { terms: ["Oldtown"] } };
  const scope = { types: ["shop"], fields: ["town"] };
  write("propose_rule", { key: "towns", rule: { text: "No old names.", kind: "style", scope, check, examples } });
  await page.goto("/draft");
  await send("Towns 2 changes");

  await page.goto("/rule-editor?key=towns");
  assert.match(await tryIt(page, "would fail it"), /1 published entry would fail it/);
  await page.goto("/entries/shop?status=live&sort=city");
  assert.match(await page.getByRole("row", { name: /North/ }).innerText(), /Oldtown/);
});
