// A set goes through three rounds: the official MCP client, two reviewers in browsers, and their mail.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { accessibilityFaults, openDesk, PASSWORD, screenshot, until } from "./browser.js";
import { mailpit, startMailpit } from "./mailpit.js";
import { postgres } from "./site.js";

const TEAS = ["assam", "ceylon", "nilgiri", "oolong", "sencha", "yunnan", "keemun"];
const TEA = {
  fields: [
    { name: "title", type: "text" },
    { name: "price", type: "decimal" },
    { name: "story", type: "markdown" },
  ],
};
const TWO_APPROVALS = {
  text: "Teas need two approvals.",
  kind: "routing",
  routing: JSON.parse(`{"when": "content_type == 'tea'", "then": "review", "approvals": 2}`),
};
const STORY = "## Brewing\n\nSteep for **three** minutes.\n\nServe it hot.";
const noMailpit = !mailpit && "FLUENTCMS_TEST_MAILPIT is not set";

async function connectAgent(t, site) {
  const client = new Client({ name: "rounds", version: "1.0.0" });
  const requestInit = { headers: { Authorization: `Bearer ${site.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", site.url), { requestInit }));
  t.after(() => client.close());
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, result.content[0].text);
    return result.structuredContent;
  };
  const write = async (id, key, values) => {
    const target = { type: "tea", key, change_set_id: id };
    const { entry } = await call("get_entry", target);
    await call("update_entry", { ...target, base_version: entry.version, values });
  };
  const submit = async (id) => {
    await call("submit_change_set", { id });
    assert.equal((await call("get_change_set_checks", { id })).state, "awaiting_review");
  };
  return { call, write, submit };
}

const item = ({ page }, key) => page.locator(`[data-item="entries/tea/${key}"]`);
const part = ({ page }, name) => page.getByRole("region", { name, exact: true });
const keysIn = (section) => section.locator("[data-item]").evaluateAll((all) => all.map((it) => it.dataset.item));

async function markAllViewed({ page }) {
  for (const box of await page.getByLabel("Viewed", { exact: true }).all()) await box.check();
  await until(async () => (await page.locator("[data-viewed][aria-busy=true]").count()) === 0);
}

async function decide(hands, button, reason) {
  await hands.page.getByRole("button", { name: button, exact: true }).click();
  const dialog = hands.page.getByRole("dialog");
  if (reason) await dialog.getByRole("textbox").fill(reason);
  await hands.send(button, dialog);
}

for (const database of ["sqlite", "postgres"]) {
  const skip = noMailpit || (database === "postgres" && !postgres && "FLUENTCMS_TEST_POSTGRES is not set");
  test(`a set goes through three rounds with two reviewers, on ${database}`, { skip }, async (t) => {
    const { variables, linkAfter } = await startMailpit(t);
    const { site, colleague } = await openDesk(t, { database, variables });
    const create = (key) => [
      "create_entry",
      { type: "tea", key, values: { title: key, price: "10.00", story: STORY } },
    ];
    const type = ["create_content_type", { name: "Tea", slug: "tea", definition: TEA }];
    await site.publish([type, ...[...TEAS, "guide"].map(create)]);
    site.publishRule("two", TWO_APPROVALS);
    const ann = await colleague("ann", "reviewer");
    const ben = await colleague("ben", "reviewer");
    const agent = await connectAgent(t, site);

    // Round 1. Both are called, and Ann sends it back with a comment on a row and one on a field.
    const { id } = (await agent.call("open_change_set", { rationale: "New tea prices" })).change_set;
    for (const key of TEAS) await agent.write(id, key, { price: key === "oolong" ? "105.00" : "11.00" });
    await agent.write(id, "guide", { story: STORY.replace("three", "ten") });
    await agent.submit(id);
    await ann.page.goto(await linkAfter("ann@example.com", "Review needed: New tea prices"));
    await ben.page.goto(await linkAfter("ben@example.com", "Review needed: New tea prices"));
    assert.equal(await ann.page.title(), "(2) New tea prices · fluentcms");
    await markAllViewed(ann);
    await markAllViewed(ben);

    await item(ann, "oolong").getByRole("link", { name: "Comment" }).click();
    await ann.page.keyboard.type("Surely <b>10.50</b>?");
    await ann.send("Post");
    await item(ann, "guide").getByRole("link", { name: "Comment on this field" }).click();
    await ann.page.keyboard.type("Ten is too long.");
    await screenshot(ann.page, "round-1");
    await decide(ann, "Request changes", "Two things.");
    assert.equal(await ann.state(), "Changes requested");
    assert.equal(await ann.page.locator(".comment-form textarea").count(), 0);

    const { findings } = await agent.call("get_change_set_checks", { id });
    assert.deepEqual(
      findings.map((finding) => [finding.item, finding.path]),
      [
        [null, undefined],
        ["entries/tea/oolong", undefined],
        ["entries/tea/guide", "story"],
      ],
    );
    await agent.call("reopen_change_set", { id });
    const [onPrice] = (await agent.call("list_comments", { change_set_id: id })).items;
    assert.equal(onPrice.text, "Surely <b>10.50</b>?");
    await agent.write(id, "oolong", { price: "10.50" });
    await agent.write(id, "guide", { story: STORY.replace("three", "four"), title: "Buy now" });
    await agent.write(id, "sencha", { price: "1.00" });
    await agent.call("add_comment", { change_set_id: id, reply_to: onPrice.id, text: "Yes, a slip. Mended." });
    await agent.submit(id);

    // Round 2. Each sees what changed since they looked, and what nobody asked for comes first.
    await ann.page.goto(await linkAfter("ann@example.com", "> Yes, a slip. Mended."));
    const thread = ann.page.locator(".thread:target");
    assert.match(await item(ann, "oolong").locator(".thread").innerText(), /Surely <b>10\.50<\/b>\?.*a slip/s);
    await ann.send("Resolve", thread);
    await ben.page.goto(await linkAfter("ben@example.com", "Review needed again"));
    for (const reviewer of [ann, ben]) {
      const changed = await keysIn(part(reviewer, "Changed since you last looked"));
      assert.deepEqual(changed, ["entries/tea/sencha", "entries/tea/guide", "entries/tea/oolong"]);
      assert.equal(await reviewer.page.locator("#viewed").textContent(), "5 of 8 viewed");
    }
    assert.match(await item(ben, "sencha").innerText(), /Not asked for.*11\.00.*1\.00/s);
    assert.match(await item(ben, "oolong").innerText(), /Has a thread/);
    const labels = await item(ben, "guide").locator(".amendment dt").allInnerTexts();
    assert.deepEqual(labels, ["Title Not asked for", "Story Asked for"]);
    await ben.page.getByRole("button", { name: "Rendered prose" }).click();
    const sides = item(ben, "guide").locator(".amendment .sides");
    assert.deepEqual(await sides.locator("strong > :is(del, ins)").allInnerTexts(), ["ten", "four"]);
    assert.deepEqual(await accessibilityFaults(ben.page), []);
    await screenshot(ben.page, "round-2");

    await item(ben, "sencha").getByRole("link", { name: "Comment", exact: true }).click();
    await ben.page.keyboard.type("Put this back.");
    await decide(ben, "Request changes");
    await agent.call("reopen_change_set", { id });
    await agent.write(id, "sencha", { price: "11.00" });
    await agent.submit(id);
    const third = await agent.call("get_change_set_diff", { id, since_round: 2 });
    assert.deepEqual(third.items[0].changes, [{ path: "price", before: "1.00", after: "11.00" }]);
    assert.equal(third.total, 1);

    // Round 3. Ann moves the guide to a set of its own, and the rest goes live on two approvals.
    await ann.page.reload();
    const changed = await keysIn(part(ann, "Changed since you last looked"));
    assert.deepEqual(changed, ["entries/tea/guide", "entries/tea/sencha"]);
    assert.match(await item(ann, "guide").innerText(), /Not asked for.*From an earlier round, and not asked for/s);
    await ben.page.reload();
    assert.deepEqual(await keysIn(part(ben, "Changed since you last looked")), ["entries/tea/sencha"]);
    assert.ok(!(await item(ann, "sencha").getByLabel("Viewed").isChecked()));
    await item(ann, "guide").getByLabel("Select").check();
    await ann.page.getByRole("button", { name: "Move to a new set" }).click();
    await ann.field("What should change in them\\?").fill("Keep the title.");
    await screenshot(ann.page, "round-3-split");
    await ann.send("Move and send back");
    await decide(ann, "Approve");
    assert.equal(await ann.page.locator(".approvals").textContent(), "1 of 2 approvals");
    assert.equal(await ann.page.getByRole("button", { name: /Approve|Publish|Schedule/ }).count(), 0);
    await ann.page.goto("/");
    assert.match(await part(ann, "Waiting for others").innerText(), /New tea prices.*1 of 2 approvals/s);
    assert.match(await part(ann, "Sent back").innerText(), /Part of: New tea prices.*Changes requested/s);
    await screenshot(ann.page, "round-3-queue");

    await ben.page.goto("/");
    await part(ben, "Waiting for you").getByRole("link", { name: "New tea prices" }).click();
    assert.match(await ben.page.locator(".left-out").innerText(), /tea\/guide/);
    await ben.approve();
    assert.equal(await ben.state(), "Published");
    await linkAfter("ann@example.com", "Published: New tea prices");
    assert.equal((await site.delivered("tea/oolong")).price, "10.50");
    assert.equal((await site.delivered("tea/guide")).title, "guide");
    const { change_set } = await agent.call("get_change_set", { id });
    assert.equal(change_set.round, 3);
    const [partId] = change_set.split_into;
    const moved = await agent.call("list_comments", { change_set_id: partId });
    assert.equal(moved.items[0].text, "Ten is too long.");
  });
}

test("a person is invited by mail, chooses their notifications, and later forgets their password", {
  skip: noMailpit,
}, async (t) => {
  const { variables, linkAfter } = await startMailpit(t);
  const { page, send, field, notice } = await openDesk(t, { variables, timezoneId: "Asia/Tokyo" });
  await page.goto("/people");
  await field("Email").fill("ann@example.com");
  await send("Send an invitation");
  await screenshot(page, "invited");
  await send("Sign out");
  await page.goto(await linkAfter("ann@example.com", "within 72 hours:"));
  await field("Password.*").fill(PASSWORD);
  await send("Save and sign in");

  await page.goto("/account");
  await page.getByLabel("A set needs my review").selectOption("Daily");
  await send("Save my choices");
  assert.equal(await notice(), "Saved.");
  assert.equal(await page.getByLabel("A set needs my review").inputValue(), "daily");
  assert.match(await page.locator("main").innerText(), /sent at 08:00, Asia\/Tokyo\.\n/);
  await screenshot(page, "notifications");

  await send("Sign out");
  await page.getByRole("link", { name: "Forgot my password" }).click();
  await field("Email").fill("ann@example.com");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "forgot");
  await send("Mail me a link");
  await page.goto(await linkAfter("ann@example.com", "within an hour:"));
  await field("Password.*").fill("another made-up one");
  await send("Save and sign in");
  assert.equal(await page.locator("h1").textContent(), "Queue");
});
