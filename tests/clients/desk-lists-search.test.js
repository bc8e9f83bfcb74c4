// The search on a key press, and the first steps on an empty site.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";
import { TASTING } from "./every-field.js";

test("a key opens the search, which finds words as they are typed", async (t) => {
  const { site, page } = await openDesk(t);
  const tasting = (key, values) => ["create_entry", { type: "tasting", key, values }];
  await site.publish([...TASTING, tasting("a", { title: "Quince evening", body: "Bring a teapot." })]);
  await site.propose([tasting("b", { title: "Autumn", body: "With quince jelly." })], { rationale: "Quince season" });
  const dialog = page.getByRole("dialog", { name: "Search" });

  await page.goto("/entries/product");
  await page.getByLabel("Search this list").press("/");
  assert.equal(await page.getByLabel("Search this list").inputValue(), "/");
  assert.equal(await dialog.count(), 0);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("quin");
  await dialog.getByRole("link", { name: /Quince season/ }).waitFor();
  const entries = await dialog.getByRole("region", { name: "Entries" }).getByRole("link").allInnerTexts();
  assert.match(entries.join("|"), /^Quince evening.*Live\|Autumn.*With quince jelly.*In review$/s);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "search-dialog");
  await page.keyboard.press("ArrowDown");
  await page.locator(".result:focus", { hasText: "Quince evening" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.locator(".result:focus", { hasText: "Autumn" }).waitFor();
  await page.keyboard.press("Enter");
  await page.waitForURL("/entries/tasting/b");
  await page.getByText("It is not live yet").waitFor();

  await page.keyboard.press("/");
  await page.keyboard.type("webho");
  await page.keyboard.press("Enter");
  await page.waitForURL("/webhooks");
  await page.keyboard.press("/");
  await dialog.waitFor();
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });
});

test("without script the search is a page, and a selection works", async (t) => {
  const { page, send } = await openDesk(t, { javaScriptEnabled: false });
  await page.getByRole("link", { name: "Search" }).click();
  await page.getByRole("searchbox").fill("sencha");
  await send("Search");
  await page.locator("a[href='/entries/product/sencha']").waitFor();

  await page.goto("/entries/product?q=sencha");
  await page.locator("[name='pick.sencha']").check();
  await send("Duplicate");
  await page.locator("a[href='/entries/product/sencha-copy']").waitFor();
});

test("an empty site's first steps tick themselves off", async (t) => {
  const { site, page, send, field } = await openDesk(t, { holds: "nobody" });
  await page.getByLabel(/name/i).fill("Ada");
  await page.getByLabel(/email/i).fill("ada@example.com");
  await page.getByLabel(/password/i).fill("a made-up password");
  await Promise.all([page.waitForEvent("load"), page.getByRole("button").click()]);
  const steps = page.getByRole("region", { name: "First steps" });
  async function nextStep() {
    await page.goto("/");
    return steps.locator("[aria-current] .why").textContent();
  }
  assert.equal(await nextStep(), "Create a type");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "first-steps");

  await page.goto("/draft");
  await field("Start a draft, named").fill("Our first pages");
  await send("Start");
  await page.goto("/type-editor");
  await field("Name of the type").fill("Note");
  await send("Save");
  assert.equal(await nextStep(), "Write an entry");
  assert.match(await page.getByRole("link", { name: /^Our first pages/ }).innerText(), /Current/);

  await steps.getByRole("link", { name: "Write the first Note" }).click();
  await field("Title").fill("Hello");
  await send("Save");
  assert.equal(await nextStep(), "Publish");

  await page.goto("/draft");
  await send("Publish");
  assert.equal(await nextStep(), "Connect a front end");
  site.cli("token", "add", "website");
  await page.goto("/");
  assert.equal(await steps.count(), 0);
});
