// Getting in, and deciding on sets, in a real browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";
import { postgres } from "./site.js";

const home = (values) => ["update_entry", { type: "page", key: "home", base_version: 1, values }];

function note(number) {
  const values = { title: `Note ${number}`, body: "Tea." };
  return ["create_entry", { type: "page", key: `note-${number}`, values }];
}

test("the set-up link makes the first admin, once, who then invites a reviewer", async (t) => {
  const { site, page, send, field } = await openDesk(t, { holds: "nobody" });
  assert.deepEqual(await accessibilityFaults(page), []);
  await field("Email").fill("admin@example.com");
  await field("Password.*").fill("a made-up password");
  await send("Create my account");
  await page.getByRole("heading", { name: "First steps" }).waitFor();

  await page.goto("/people");
  await field("Email").fill("reviewer@example.com");
  await send("Create an invitation link");
  const invitation = await page.locator(".secret pre").textContent();
  await send("Sign out");
  assert.equal((await page.goto(site.link)).status(), 404);

  await page.goto(invitation);
  assert.deepEqual(await accessibilityFaults(page), []);
  await field("Password.*").fill("another made-up one");
  await send("Save and sign in");
  assert.equal(await page.locator("h1").textContent(), "Queue");
  assert.equal(await page.getByRole("link", { name: "People" }).count(), 0);
});

for (const database of ["sqlite", "postgres"]) {
  const skip = database === "postgres" && !postgres && "FLUENTCMS_TEST_POSTGRES is not set";
  const name = `ten items are reviewed and published on the keyboard alone, on ${database}`;
  test(name, { skip }, async (t) => {
    const { site, page, state } = await openDesk(t, { database });
    await site.propose(Array.from({ length: 10 }, (_, number) => note(number)));
    await page.reload();
    const keys = async (...pressed) => {
      for (const key of pressed) await page.keyboard.press(key);
    };

    await Promise.all([page.waitForEvent("load"), keys("j", "Enter")]);
    await keys("?");
    assert.ok(await page.getByRole("dialog", { name: "Keys" }).isVisible());
    await keys("Escape", "j", "j", "k", ..."vvvv");
    assert.equal(await page.locator("#viewed").textContent(), "4 of 10 viewed");
    await keys(..."vvvvvv");
    assert.equal(await page.locator("#viewed").textContent(), "10 of 10 viewed");
    await Promise.all([page.waitForEvent("load"), keys("a", "Enter")]);
    assert.equal(await state(), "Published");
    assert.equal((await site.delivered("page/note-9")).title, "Note 9");
  });
}

test("the agent reads a request for changes, with its comments", async (t) => {
  const { site, page } = await openDesk(t);
  const { id, url } = await site.propose([home({ title: "Teas!!!" })]);
  await page.goto(url);
  await page.keyboard.type("jmOne mark at most.");
  await page.keyboard.press("Escape");
  await page.keyboard.type("cToo loud.");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Control+Enter")]);
  const { state, findings } = await site.call("get_change_set_checks", { id });
  assert.equal(state, "checks_failed");
  assert.match(findings[0].message, /Too loud\.$/);
  assert.equal(findings[1].item, "entries/page/home");
  assert.equal(findings[1].message, "Demo editor comments: One mark at most.");
});

test("a reviewer's edit is recorded as theirs, and is what goes live", async (t) => {
  const { site, page, send, approve, field } = await openDesk(t);
  await page.goto((await site.propose([home({ title: "Tea Shpo" })])).url);
  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await field("Title").fill("Tea Shop");
  await send("Save to the set");
  await approve();
  assert.equal((await site.delivered("page/home")).title, "Tea Shop");
  const history = await site.call("get_entry_history", { type: "page", key: "home" });
  assert.equal(history.items[0].by.name, "Demo editor");
});

test("an approval of a set that changed on screen is refused", async (t) => {
  const { site, page, approve, state } = await openDesk(t);
  const { id, url } = await site.propose([home({ title: "Harmless" })]);
  await page.goto(url);
  await site.call("withdraw_change_set", { id });
  const [tool, swap] = home({ title: "Swapped" });
  await site.call(tool, { ...swap, change_set_id: id });
  await site.call("submit_change_set", { id });
  await site.call("get_change_set_checks", { id });
  await approve();
  assert.match(await page.getByRole("alert").textContent(), /changed while it was open/);
  assert.equal(await state(), "Awaiting review");
  assert.equal(await page.locator("ins").first().textContent(), "Swapped");
  assert.equal((await site.delivered("page/home")).title, "Example Tea Shop");
});

test("a revert restores the page, and becomes a rule's failing example", async (t) => {
  const { site, page, send, field } = await openDesk(t);
  await page.goto((await site.publish([home({ title: "Cures all ills" })])).url);
  await page.getByRole("button", { name: "Revert" }).click();
  await field("Why\\?").fill("Make no health claims.");
  await send("Revert", page.getByRole("dialog"));
  assert.equal((await site.delivered("page/home")).title, "Example Tea Shop");
  await page.getByRole("link", { name: "Make this a rule" }).click();
  assert.equal(await field("The rule, in plain words").inputValue(), "Make no health claims.");
  assert.equal(await field("Value").first().inputValue(), "Cures all ills");
});

test("like changes make one table, which sorts by per cent", async (t) => {
  const { page } = await openDesk(t);
  await page.getByRole("link", { name: /spring price list/ }).click();
  await page.getByRole("link", { name: "Change", exact: true }).click();
  await page.locator("[aria-sort=ascending] a").click();
  await page.locator("[aria-sort=descending]").waitFor();
  const firstRow = await page.locator("tbody tr").first().innerText();
  assert.match(firstRow, /Darjeeling.*9\.80\s+11\.90\s+\+21\.4%/s);
});

test("hostile text stays text wherever it is shown", async (t) => {
  const { site, page, approve } = await openDesk(t);
  const image = '<img src=x id=ran onerror="document.title=1">';
  const markup = `"></textarea>${image}<script id=ran>1</script>`;
  const links = "[a](javascript:void(0)) ![b](http://127.0.0.1:1/b.png)";
  const body = `${markup}\n\n${links} pay\u202egnp.exe`;
  const key = "<b id=ran>x";
  const entry = ["create_entry", { type: "page", key, values: { title: markup, body } }];
  const { url } = await site.propose([entry], {
    rationale: markup,
    sources: ["javascript:void(0)", "https://example.com/"],
  });
  const assertInert = async () => {
    const live = page.locator("#ran, [href^='javascript:'], main img:not(.cm-widgetBuffer)");
    assert.equal(await live.count(), 0, page.url());
    assert.match(await page.locator("main").textContent(), /<script id=ran>/);
  };

  await page.goto(url);
  await assertInert();
  // In the source, and as it will read.
  assert.deepEqual(await page.locator(".unseen").allTextContents(), ["U+202E", "U+202E"]);
  assert.equal(await page.locator("a[href='https://example.com/']").count(), 1);
  await approve();
  const entryPath = `/entries/page/${encodeURIComponent(key)}`;
  for (const path of ["/", "/audit", "/entries?q=pay", entryPath]) {
    await page.goto(path);
    await assertInert();
  }
  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await page.locator(".cm-content").waitFor();
  await assertInert();
});

test("a set that another has overtaken says so, and is approved once it is mended", async (t) => {
  const { site, page, send, approve, state } = await openDesk(t);
  const waiting = await site.propose([home({ title: "Ours" })], { rationale: "Retitle the home page" });
  await site.publish([home({ title: "Theirs" })]);

  await page.goto("/");
  const row = page.getByRole("link", { name: "Retitle the home page" });
  assert.match(await row.textContent(), /In conflict/);
  await screenshot(page, "overtaken-queue");
  await page.goto(waiting.url);
  assert.match(await page.getByRole("alert").textContent(), /cannot be published as it is/);
  assert.doesNotMatch(await page.locator(".finding").first().textContent(), /base_version/);
  assert.equal(await page.getByRole("button", { name: "Approve and publish" }).count(), 0);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "overtaken-set");

  await page.getByRole("link", { name: "Edit", exact: true }).click();
  const conflicts = page.getByRole("region", { name: "Conflicts" });
  assert.deepEqual(await conflicts.locator(".value").allInnerTexts(), ["Ours", "Theirs"]);
  await conflicts.getByLabel("Keep mine").check();
  await screenshot(page, "overtaken-editor");
  await send("Save to the set");
  await approve();
  assert.equal(await state(), "Published");
  assert.equal((await site.delivered("page/home")).title, "Ours");
});

test("what a rule published by itself is listed, and can be filtered by type", async (t) => {
  const { site, page, send } = await openDesk(t);
  const routing = JSON.parse(`{"when": "content_type == 'page'", "then": "auto_publish"}`);
  const rule = { text: "Pages publish by themselves.", kind: "routing", routing };
  site.publishRule("pages", rule);
  assert.equal((await site.propose([note(1)])).state, "published");

  await page.goto("/audit");
  await screenshot(page, "audit");
  await page.getByRole("link", { name: "What went live unreviewed" }).click();
  const row = page.getByRole("row", { name: "page/note-1" });
  assert.match(await row.textContent(), /title, body.*writer.*Still live/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "unreviewed");
  await page.getByLabel("Type").selectOption("media");
  await send("Filter");
  assert.equal(await row.count(), 0);
});

test("a webhook whose receiver is gone is shown as disabled, and can be enabled", async (t) => {
  const { site, page, send, approve } = await openDesk(t);
  const receiver = createServer((_, response) => response.writeHead(410).end()).listen(0, "127.0.0.1");
  site.cleanUp(() => receiver.close());
  await once(receiver, "listening");
  site.cli("webhook", "add", `http://127.0.0.1:${receiver.address().port}/`);
  await page.goto((await site.propose([note(1)])).url);
  await approve();

  const disabled = page.getByText("Disabled", { exact: true });
  for (let tries = 0; tries < 50 && !(await disabled.isVisible()); tries++) {
    await page.waitForTimeout(200);
    await page.goto("/webhooks");
  }
  await screenshot(page, "disabled-webhook");
  await send("Enable");
  assert.equal(await disabled.count(), 0);
  assert.equal(await page.getByText("Active", { exact: true }).count(), 1);
});
