// The consent page and the list of connections, as a person and an admin use them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";
import { register } from "./oauth-client.js";

test("a person narrows, connects, sees and revokes their assistant", async (t) => {
  const desk = await openDesk(t);
  const { page, send, field, notice, signIn } = await desk.colleague("author");
  const client = await register(desk.site, "Claude");
  await page.goto(client.consentPath);
  await screenshot(page, "consent");
  await send("Not you? Sign out");
  await signIn("author@example.com");
  await send("Cancel");
  assert.equal((await client.answerAt(page)).get("error"), "access_denied");

  await page.goto(client.consentPath);
  await page.getByLabel("types and settings").uncheck();
  await page.getByText("Narrow it further").click();
  await page.getByLabel("Product", { exact: true }).check();
  await page.getByLabel("fr", { exact: true }).check();
  await field("Hidden fields, such as product.cost").fill("product.prise");
  await send("Connect");
  assert.match(await page.getByRole("alert").textContent(), /price/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "consent-narrowed");
  await field("Hidden fields, such as product.cost").fill("product.price");
  await page.getByRole("button", { name: "Connect" }).dblclick();
  assert.equal((await client.exchange(page)).scope, "read propose delete");

  await page.goto("/");
  await page.getByRole("link", { name: "Connections" }).click();
  const row = page.getByRole("row", { name: /Claude, for author@example.com/ });
  assert.match(await row.textContent(), /only product; not product.price; no schema changes; writes only fr/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "connections-own");
  page.on("dialog", (dialog) => dialog.accept());
  await send("Revoke");
  assert.equal(await notice(), "That connection has ended.");
  assert.equal(await row.count(), 0);
});

test("two admins set the rules, and consent offers no more", async (t) => {
  const desk = await openDesk(t);
  const { page, send, field } = desk;
  const other = await desk.colleague("other", "admin");
  const author = await desk.colleague("author");
  const client = await register(desk.site, "Claude");
  await author.page.goto(client.consentPath);
  await author.send("Connect");
  await client.exchange(author.page);

  for (const admin of [page, other.page]) {
    admin.on("dialog", (dialog) => dialog.accept());
    await admin.goto("/connections");
  }
  await other.page.getByLabel("May not delete").check();
  await other.send("Save");
  await page.getByLabel("Who may connect").selectOption("reviewers");
  await field("And these addresses, with commas").fill("author@example.com");
  await send("Save");
  assert.match(await page.getByRole("alert").textContent(), /Someone has changed/);
  await send("Save");
  const { who, also, most } = desk.site.cli("connection", "rules").rules;
  assert.deepEqual([who, also, most.scopes.no_delete], ["reviewers", ["author@example.com"], true]);
  assert.match(await page.getByRole("row", { name: /Claude/ }).textContent(), /no deletions/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "connections-admin");

  await author.page.setViewportSize({ width: 360, height: 700 });
  await author.page.goto(client.consentPath);
  assert.equal(await author.page.getByLabel("deletions").count(), 0);
  await screenshot(author.page, "consent-again");
  desk.site.cli("connection", "allow", "--also", "");
  await author.send("Connect");
  await screenshot(author.page, "consent-refused");
  await author.page.getByRole("link", { name: /Tell the assistant/ }).click();
  assert.equal((await client.answerAt(author.page)).get("error"), "access_denied");
});
