// Working inside a draft, and sending it on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, handsOn, openDesk, screenshot } from "./browser.js";
import { PIXEL } from "./every-field.js";

const draftButton = (page) => page.locator("[data-drafts]");
const draftName = async (page) => (await draftButton(page).innerText()).replace(/\s+/g, " ");

async function openDrafts(page) {
  await draftButton(page).click();
  const dialog = page.getByRole("dialog", { name: "Your drafts" });
  await dialog.waitFor();
  return dialog;
}

async function writePage({ page, send, field }, title, button = "Save") {
  await page.goto("/edit/page");
  await field("Title").fill(title);
  await page.getByText("Body").first().click();
  await page.keyboard.insertText("A few words.");
  await send(button);
}

/** Has the admin publish a routing rule, through its form. */
async function route({ page, send, field, notice }, text, fill) {
  await page.goto("/rule-editor?kind=routing");
  await field("Key").fill("routed");
  await field("The rule, in plain words").fill(text);
  await fill();
  await send("Publish");
  assert.equal(await notice(), "Published.");
}

for (const database of ["sqlite", "postgres"]) {
  const skip = database === "postgres" && !process.env.FLUENTCMS_TEST_POSTGRES;
  test(`saves gather in one draft, which is switched, named and submitted: ${database}`, { skip }, async (t) => {
    const desk = await openDesk(t, { database });
    const { site, page, send, field, state, approve } = desk;
    assert.equal(await draftName(page), "No draft The live site");
    await writePage(desk, "Opening hours");
    await page.goto("/edit/page?key=home");
    await field("Title").fill("Hello");
    await send("Save");
    assert.equal(await draftName(page), "Draft Add Opening hours 2 changes");
    assert.notEqual((await site.delivered("page/home")).title, "Hello");

    await openDrafts(page);
    await field("Start a draft, named").fill("Autumn");
    await send("Start");
    assert.equal(await draftName(page), "Draft Autumn 0 changes");
    assert.notEqual(await field("Title").inputValue(), "Hello");
    await openDrafts(page);
    await send("Add Opening hours 2 changes");
    assert.equal(await field("Title").inputValue(), "Hello");

    await (await openDrafts(page)).getByText("Rename it").click();
    assert.deepEqual(await accessibilityFaults(page), []);
    await screenshot(page, "drafts");
    await field("Its name, which reviewers read").fill("New hours");
    await send("Rename");
    await send("Submit for review", await openDrafts(page));
    assert.deepEqual([await page.locator("h1").textContent(), await state()], ["New hours", "Awaiting review"]);
    assert.equal(await draftName(page), "No draft The live site");
    await approve();
    assert.equal((await site.delivered("page/opening-hours")).title, "Opening hours");
  });
}

test("a form opens on the draft's values, and a key that the draft has taken is refused", async (t) => {
  const desk = await openDesk(t);
  const { site, page, send, field } = desk;
  const refusal = () => page.getByRole("alert").textContent();
  await writePage(desk, "Hours");
  await page.goto("/edit/page?key=hours");
  await field("Title").fill("Hours, again");
  await send("Save");
  await page.goto("/edit/page");
  await field("Title").fill("Another");
  await field("Key").fill("hours");
  await send("Save");
  assert.match(await refusal(), /“Hours, again” has this key already/);

  for (const text of ["Be brief.", "Be long."]) {
    await page.goto("/rule-editor");
    await field("Key").fill("length");
    await field("The rule, in plain words").fill(text);
    await send("Save");
  }
  assert.match(await refusal(), /There is a rule length already/);
  for (const alt of ["First", "Second"]) {
    await page.goto("/file-editor");
    await field("File, .*").setInputFiles({
      name: "dot.png",
      mimeType: "image/png",
      buffer: Buffer.from(PIXEL, "base64"),
    });
    await field("Alt text").fill(alt);
    await send("Save");
  }
  assert.match(await refusal(), /There is a file dot\.png already/);
  await field("Key").fill("second.png");
  await send("Publish");
  assert.deepEqual(await site.delivered("page/hours"), { title: "Hours, again", body: "A few words." });
  const { items } = await site.call("list_media", {});
  assert.deepEqual(
    items
      .filter(({ key }) => /^(dot|second)/.test(key))
      .map(({ alt }) => alt)
      .sort(),
    ["First", "Second"],
  );
});

test("a type that refers to itself is used while it is a draft, with a target and a file made in place", async (t) => {
  const { site, page, send, addRow, field } = await openDesk(t);
  await page.goto("/type-editor");
  await field("Name of the type").fill("Tea room");
  for (const [name, type] of [
    ["parent", "reference"],
    ["photo", "media"],
  ]) {
    await addRow("Add a field to Fields");
    await page.keyboard.insertText(name);
    await field("Type").last().selectOption(type);
    if (type === "reference") await field("Target").selectOption("This type itself");
  }
  await send("Save");
  await page.getByRole("link", { name: "Write an entry" }).click();
  await field("Title").fill("The annexe");

  await page.getByRole("button", { name: "Choose Parent" }).click();
  await page.getByRole("button", { name: "New: Tea room" }).click();
  const dialog = page.getByRole("dialog", { name: "New entry: Tea room" });
  await send("Create and choose", dialog);
  assert.match(await dialog.getByRole("alert").textContent(), /^Title is required/);
  await page.keyboard.insertText("The house");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "inline-form");
  await send("Create and choose", dialog);
  await page.getByRole("button", { name: /Choose Parent The house/ }).waitFor();

  await page.getByRole("button", { name: "Choose Photo" }).click();
  const choosing = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Upload a file" }).click();
  await (await choosing).setFiles({ name: "door.png", mimeType: "image/png", buffer: Buffer.from(PIXEL, "base64") });
  await field("Alt text").fill("The door");
  await page.getByRole("button", { name: "Upload", exact: true }).click();
  await page
    .getByRole("button", { name: /Choose Photo/ })
    .getByRole("img", { name: "The door" })
    .waitFor();
  await page.getByRole("link", { name: "its 3 changes" }).waitFor();
  await send("Publish");
  const { entry } = await site.call("get_entry", { type: "tea-room", key: "the-annexe" });
  assert.deepEqual(entry.values, { title: "The annexe", parent: "the-house", photo: "door.png" });
});

test("a value that blocks a retype is offered, and mended in the same draft", async (t) => {
  const { site, page, send, field, notice } = await openDesk(t);
  const fields = [{ name: "seats", type: "text" }];
  await site.publish([
    ["create_content_type", { name: "Room", slug: "room", definition: { fields } }],
    ["create_entry", { type: "room", key: "hall", values: { seats: "a dozen" } }],
  ]);
  await page.goto("/type-editor?slug=room");
  await page.locator(".gist").click();
  await field("Type").selectOption("number");
  await send("Publish");
  assert.match(await notice(), /stays a draft: the checks found something/);
  await page.locator('.finding a[href^="/edit/room"]').first().click();
  await page.getByText("It holds a dozen, which does not fit").waitFor();
  await field("Seats").fill("12");
  await send("Save to the set");
  await send("Publish", await openDrafts(page));
  assert.equal((await site.delivered("room/hall")).seats, 12);
});

test("a draft is handed over, and whoever takes it cannot publish it in one step", async (t) => {
  const admin = await openDesk(t);
  const author = await admin.colleague("author");
  const reviewer = await admin.colleague("reviewer", "reviewer");
  await writePage(author, "Hours");
  assert.equal(await author.page.getByRole("button", { name: "Publish" }).count(), 0);
  await (await openDrafts(author.page)).getByText("Hand it over").click();
  await author.page.getByRole("combobox", { name: "To" }).selectOption("reviewer@example.com");
  await author.send("Hand over");
  assert.equal(await draftName(author.page), "No draft The live site");

  await openDrafts(reviewer.page);
  await reviewer.send("Add Hours 1 change");
  await reviewer.page.goto("/edit/page?key=hours");
  assert.equal(await reviewer.page.getByRole("button", { name: "Publish" }).count(), 0);
  await reviewer.send("Submit for review");
  assert.equal(await reviewer.state(), "Awaiting review");
  assert.match(await reviewer.page.locator("main").innerText(), /reviewer\S*, with author/);
});

test("Publish says so when one approval is not enough", async (t) => {
  const desk = await openDesk(t);
  await desk.colleague("second", "admin");
  await route(desk, "Pages need two.", async () => {
    await desk.field("When").fill("content_type == 'page'");
    await desk.field("Then").selectOption("review");
    await desk.field("Approvals").fill("2");
  });
  await writePage(desk, "Hours", "Publish");
  assert.match(await desk.notice(), /not live: your approval alone is not enough/);
  assert.equal(await desk.state(), "Awaiting review");
});

test("under an auto-publish rule, Submit says what will happen before anything is live", async (t) => {
  const desk = await openDesk(t);
  await route(desk, "Pages need no review.", async () => {
    await desk.field("When").fill("content_type == 'page'");
    await desk.field("Then").selectOption("auto_publish");
  });
  const author = await desk.colleague("author");
  await author.page.goto("/edit/page");
  assert.doesNotMatch(await author.page.locator(".bar").innerText(), /Nothing goes live/);
  await writePage(author, "Hours", "Submit for review");
  assert.equal(await author.state(), "Draft");
  await author.send("Submit and publish");
  assert.equal(await author.state(), "Published");
});

test("Publish does not take along what another tab has put into the draft", async (t) => {
  const desk = await openDesk(t);
  const { page, send, field, notice, state } = desk;
  await page.goto("/edit/page?key=home");
  await writePage(handsOn(await page.context().newPage()), "Half a thought");
  await field("Title").fill("Hello");
  await send("Publish");
  assert.match(await notice(), /stays a draft: the draft has changed/);
  assert.equal(await state(), "Draft");
});

test("a second click on Submit makes no second set, with or without the script", async (t) => {
  for (const javaScriptEnabled of [true, false]) {
    const { site, page, field } = await openDesk(t, { javaScriptEnabled });
    await page.goto("/edit/page?key=home");
    await field("Title").fill("Hello");
    await page.getByRole("button", { name: "Submit for review" }).dblclick();
    await page.waitForURL(/sets/);
    const { items } = await site.call("list_change_sets", {});
    assert.equal(items.filter(({ rationale }) => rationale === "Edit Hello").length, 1);
  }
});
