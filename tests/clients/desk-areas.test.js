// People with areas, in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";

test("two people approve a set, each for their area, and an admin publishes it", async (t) => {
  const { site, colleague, ...admin } = await openDesk(t);
  const fay = await colleague("fay", "reviewer");
  const eve = await colleague("eve", "reviewer");
  const look = async ({ page }, name) => {
    assert.deepEqual(await accessibilityFaults(page), []);
    await screenshot(page, `areas-${name}`);
  };

  await admin.page.goto("/people");
  await admin.page.getByRole("link", { name: "Edit the area of fay@example.com" }).click();
  await admin.page.getByLabel("Product").check();
  await admin.page.getByLabel(/French/).check();
  await look(admin, "form");
  await admin.send("Save");
  site.cli("user", "edit", "eve@example.com", "--locales", "en");
  assert.match(await admin.page.getByRole("row", { name: /^fay/ }).textContent(), /product in fr/);
  await admin.page.getByText("Limit them to an area").click();
  await look(admin, "people");

  const set = await site.propose([
    ["write_entries", { type: "product", locale: "fr", entries: [{ key: "peppermint", values: { name: "Menthe" } }] }],
    ["write_entries", { type: "page", entries: [{ key: "home", values: { title: "Welcome" } }] }],
  ]);
  const approve = async (person) => {
    await person.page.getByRole("button", { name: "Approve", exact: true }).click();
    const dialog = person.page.getByRole("dialog", { name: "Approve" });
    assert.match(await dialog.textContent(), /You vouch for what is in your area/);
    await look(person, "approving");
    await person.send("Approve", dialog);
  };
  await fay.page.goto(set.url);
  assert.equal(await fay.page.getByText("Outside your area", { exact: true }).count(), 1);
  assert.equal(await fay.page.getByRole("button", { name: "Leave out" }).count(), 1);
  assert.equal(await fay.page.getByRole("button", { name: "Reject" }).count(), 0);
  await approve(fay);
  assert.match(await fay.page.locator("dl.facts").first().textContent(), /1 approval for page in en, from .*eve/);
  await look(fay, "partly-approved");
  await fay.page.goto("/");
  await look(fay, "queue");

  await eve.page.goto(set.url);
  await approve(eve);
  assert.equal(await eve.state(), "Approved");
  assert.equal(await eve.page.getByRole("button", { name: "Publish" }).count(), 0);
  await admin.page.goto(set.url);
  await admin.page.getByRole("button", { name: "Publish", exact: true }).click();
  await admin.send("Publish", admin.page.getByRole("dialog"));
  assert.equal(await admin.state(), "Published");

  await fay.page.goto("/edit/page?key=home");
  assert.equal(await fay.field("Title").isDisabled(), true);
  await fay.page.waitForLoadState("networkidle");
  await look(fay, "read-only");
  assert.equal(await fay.page.locator("[contenteditable=true]").count(), 0);
  assert.equal(await fay.page.locator("markdown-editor > textarea:disabled").isVisible(), true);
  for (const path of [
    "type-editor?slug=product",
    "translate/page?key=home&locale=fr",
    "entries/page",
    "files",
    "facts",
  ]) {
    await fay.page.goto(`/${path}`);
    await look(fay, path.split(/\W/)[0]);
  }
  await fay.page.goto("/entries/product/peppermint");
  assert.match(await fay.page.locator("main").textContent(), /approved by fay/);
  assert.doesNotMatch(await fay.page.locator("main").textContent(), /approved by eve/);
  await look(fay, "entry");
  await fay.page.getByRole("link", { name: "Translate", exact: true }).click();
  await fay.page.getByRole("textbox", { name: /^Name/ }).fill("Menthe douce");
  await fay.send("Publish");
  assert.equal((await site.delivered("product/peppermint?locale=fr")).name, "Menthe douce");
});
