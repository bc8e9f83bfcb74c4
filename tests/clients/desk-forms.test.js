// Writing entries, types, rules and files, in a real browser.

import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";
import { PIXEL, TASTING, VALUES } from "./every-field.js";

test("a form takes every field type, and keeps what was typed when it is refused", async (t) => {
  const { site, page, send, approve, field } = await openDesk(t);
  await site.publish(TASTING);
  await page.goto("/edit/tasting");
  const pick = async (button, choice) => {
    await page.getByRole("button", { name: button }).click();
    await page.getByRole("dialog").getByRole("button", { name: choice }).click();
  };
  await field("Key: .*").fill("spring");
  await field("Title").fill("Spring tasting");
  await field("Body").fill("**Only** €");
  await field("Seats").fill("a dozen");
  await field("Fee").fill("19.9");
  await field("Day").fill("2030-01-31");
  await field("Starts").fill("2030-01-31T09:30");
  await field("Extra").fill('{"a": [1]}');
  await field("City").fill("Exampleton");
  await field("Open").selectOption("No");
  await field("Level").selectOption("easy");
  await pick("Quote a fact in Body", /Sencha: price/);
  await page.getByRole("button", { name: "Preview Body" }).click();
  assert.equal((await page.locator(".markdown").innerText()).trim(), "Only €8.50");
  await pick("Choose Tea", /Assam/);
  await pick("Choose Photo", /room\.png/);
  for (const topic of ["black", "green"]) {
    await send("Add to Topics");
    await page
      .getByRole("textbox", { name: /^Topics/ })
      .last()
      .fill(topic);
  }
  await send("Move up Topics 2");
  await send("Add quote to Sections");
  await field("Words").fill("Sip.");

  await send("Submit for review");
  assert.match(await page.getByRole("alert").textContent(), /seats/);
  assert.equal(await field("Seats").inputValue(), "a dozen");
  assert.equal(await field("Seats").getAttribute("aria-invalid"), "true");
  assert.deepEqual(await accessibilityFaults(page), []);
  await field("Seats").fill("12");
  await send("Submit for review");
  await approve();
  const { entry } = await site.call("get_entry", { type: "tasting", key: "spring" });
  assert.deepEqual(entry.values, VALUES);

  await page.goto("/edit/tasting?key=spring");
  await send("Submit for review");
  assert.match(await page.getByRole("status").textContent(), /Nothing was changed/);
});

test("a rule is written with a form, backtested, published and then enforced", async (t) => {
  const { site, page, send, approve, field } = await openDesk(t);
  await page.goto("/rule-editor");
  await field("Key, .*").fill("no-boiling");
  await field("The rule, in plain words").fill("Give a temperature.");
  await Promise.all([page.waitForEvent("load"), field("Check").selectOption("banned_terms")]);
  await field("Terms").fill("boiling");
  await field("Value").first().fill("Use boiling water.");
  await field("Value").last().fill("Use water at 95 °C.");
  await send("Try it");
  assert.match(await page.getByRole("status").textContent(), /1 published entry would fail/);
  await send("Submit for review");
  await approve();
  await page.goto("/rules");
  const card = page.locator("article", { hasText: "no-boiling" });
  assert.match(await card.textContent(), /Enforced: blocks/);
  const draft = { type: "page", values: { title: "A", body: "Boiling!" } };
  const { findings } = await site.call("check_draft", draft);
  assert.equal(findings[0].rule, "no-boiling");
});

test("renaming a field in the type's form keeps its values", async (t) => {
  const { site, page, send, approve, field } = await openDesk(t);
  await page.goto("/type-editor?slug=product");
  await field("Name").last().fill("units");
  await send("Submit for review");
  const sentences = await page.locator(".sentences").textContent();
  assert.match(sentences, /^Renames stock to units, keeping its values\.$/);
  await approve();
  assert.equal((await site.delivered("product/sencha")).units, 40);
});

test("a file is imported after a look at its columns", async (t) => {
  const { site, page, send, approve, field } = await openDesk(t);
  await page.goto("/import?type=product");
  const buffer = Buffer.from("SKU;In the warehouse\nsencha;7\n");
  await field("File: .*").setInputFiles({ name: "count.csv", mimeType: "text/csv", buffer });
  await field("Field for In the warehouse").selectOption("stock");
  await page.getByText("0 new, 1 changed").waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);
  await send("Submit for review");
  await approve();
  assert.equal((await site.delivered("product/sencha")).stock, 7);
});

test("an uploaded picture shows in its diff before it is public", async (t) => {
  const { site, page, send, approve, field } = await openDesk(t);
  await page.goto("/file-editor");
  await field("File, .*").setInputFiles({
    name: "dot.png",
    mimeType: "image/png",
    buffer: Buffer.from(PIXEL, "base64"),
  });
  await field("Alt text").fill("A dot");
  await send("Submit for review");
  const width = (image) => image.decode().then(() => image.naturalWidth);
  assert.equal(await page.getByRole("img", { name: "A dot" }).evaluate(width), 1);
  const status = async () => (await fetch(`${site.url}/media/dot.png`)).status;
  assert.equal(await status(), 404);
  await approve();
  assert.equal(await status(), 200);
});

/** Makes a file of zeros in the site's folder, and gives its path. */
function fileOf(site, megabytes) {
  const path = join(site.folder, `${megabytes}.csv`);
  writeFileSync(path, "");
  truncateSync(path, megabytes * 2 ** 20);
  return path;
}

test("a file that is too large is warned of, and not sent", async (t) => {
  const { site, page, send, field, state } = await openDesk(t);
  const posts = [];
  page.on("request", (request) => {
    if (request.method() === "POST") posts.push(request.url());
  });
  for (const { path, megabytes, limit } of [
    { path: "/import?type=product", megabytes: 201, limit: 200 },
    { path: "/file-editor", megabytes: 96, limit: 50 },
  ]) {
    await page.goto(path);
    await field("File.*").setInputFiles(fileOf(site, megabytes));
    const warning = await page.getByRole("alert").textContent();
    assert.equal(warning, `This file holds ${megabytes} MB. Choose one of up to ${limit} MB.`);
    await page.getByRole("button", { name: "Submit for review" }).click();
  }
  await screenshot(page, "too-large-warning");
  assert.deepEqual(await accessibilityFaults(page), []);
  assert.deepEqual(posts, []);

  await field("File.*").setInputFiles(fileOf(site, 1));
  assert.equal(await page.getByRole("alert").count(), 0);
  await send("Save as a draft");
  assert.equal(await state(), "Draft");
});

test("without the script, a file that is too large gets a page that names the limit", async (t) => {
  const { site, page, send, field } = await openDesk(t, { javaScriptEnabled: false });
  await page.goto("/file-editor");
  await field("File.*").setInputFiles(fileOf(site, 96));
  await send("Submit for review");
  assert.match(await page.getByRole("alert").textContent(), /A media file may hold 50 MB at most/);
  await screenshot(page, "too-large-page");
});

test("an agent is added with a scope, and revoked", async (t) => {
  const { page, send, field } = await openDesk(t);
  await page.goto("/agents");
  await field("Name").fill("reader");
  await field("Only these types.*").fill("page");
  await send("Add and show its key");
  const settings = JSON.parse(await page.locator(".secret pre").nth(1).textContent());
  const server = settings.mcpServers.fluentcms;
  const headers = { ...server.headers, "Content-Type": "application/json" };
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "get_my_access" } };
  const ask = () => fetch(server.url, { method: "POST", headers, body: JSON.stringify(call) });
  const { result } = await (await ask()).json();
  assert.deepEqual(result.structuredContent.scopes.types, ["page"]);
  page.once("dialog", (question) => question.accept());
  await send("Revoke", page.getByRole("row", { name: /^reader/ }));
  await page.waitForTimeout(250);
  assert.equal((await ask()).status, 401);
});
