// Nothing that is typed is lost.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot, until } from "./browser.js";

const FORM = "/edit/product?key=assam";

async function openForm(t) {
  const desk = await openDesk(t);
  const writer = await desk.colleague("writer", "reviewer");
  await writer.page.goto(FORM);
  const told = (words) => writer.page.locator(".kept", { hasText: words }).waitFor();
  const holds = (label, text) => until(async () => (await writer.field(label).inputValue()) === text, text);
  return { ...desk, ...writer, told, holds };
}

test("an invalid value outlasts a reload and Back, at once after typing", async (t) => {
  const { page, field, holds } = await openForm(t);
  await field("Stock").fill("a doz");
  await page.reload();
  await holds("Stock", "a doz");
  await field("Stock").fill("a dozen");
  await page.getByRole("link", { name: "Queue" }).click();
  await page.goBack();
  await holds("Stock", "a dozen");
});

test("typing is found again in another browser, by its person alone, until it is discarded", async (t) => {
  const { field, told, colleague } = await openForm(t);
  const live = await field("Name").inputValue();
  await field("Name").fill("Half a na");
  await told("Your typing is kept");
  const other = await colleague("other");
  await other.page.goto(FORM);
  assert.equal(await other.field("Name").inputValue(), live);

  const { page, send, ...elsewhere } = await colleague("writer");
  await page.goto("/draft");
  await page.getByRole("link", { name: live }).click();
  assert.equal(await elsewhere.field("Name").inputValue(), "Half a na");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "restored");
  page.once("dialog", (question) => question.accept());
  await send("Discard it");
  await page.reload();
  assert.equal(await elsewhere.field("Name").inputValue(), live);
});

test("typing outlasts a dropped network, and is not brought back once it is saved", async (t) => {
  const { site, page, send, field, told, holds } = await openForm(t);
  await page.context().setOffline(true);
  await field("Name").fill("Typed in a tunnel");
  await told("kept in this browser");
  await send("Save");
  await told("Not saved. The server did not answer");
  await page.reload().catch(() => undefined);
  await page.context().setOffline(false);
  await until(() => page.goto(FORM));
  await holds("Name", "Typed in a tunnel");
  await send("Publish");
  assert.equal((await site.delivered("product/assam")).name, "Typed in a tunnel");
  await page.goto("/draft");
  assert.equal(await page.getByText("Typed, and not saved").count(), 0);
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

test("typing outlasts a sign-in that has ended", async (t) => {
  const { page, send, signIn, field, told, holds } = await openForm(t);
  await page.context().clearCookies();
  await field("Name").fill("Typed after hours");
  await send("Save");
  await told("You are signed out");
  await page.reload();
  await signIn("writer@example.com");
  await holds("Name", "Typed after hours");
});

test("a save whose answer is lost can be repeated, and makes one entry", async (t) => {
  const { site, page, send, field, told, notice } = await openForm(t);
  await page.goto("/edit/page");
  await field("Title").fill("Hours");
  await page.getByText("Body").first().click();
  await page.keyboard.insertText("Nine to five.");
  const loseAnswer = async (route) => {
    if (!route.request().postData()?.includes("then=")) return route.continue();
    await route.fetch({ maxRedirects: 0, headers: { ...route.request().headers(), origin: site.url } });
    await route.abort();
  };
  await page.route("**/edit/page*", loseAnswer);
  await send("Save");
  await told("The server did not answer");
  await page.unroute("**/edit/page*");
  await field("Title").fill("Opening hours");
  await send("Save");
  assert.equal(await notice(), "Saved to your draft.");
  assert.match(await page.locator("[data-drafts]").innerText(), /1 change/);
  assert.equal(await page.locator("h1").textContent(), "Opening hours");
});

test("an old copy in one browser does not replace newer typing in another", async (t) => {
  const { page, field, told, holds, colleague } = await openForm(t);
  await page.route("**/autosave*", (route) => route.abort());
  await field("Name").fill("Old words");
  await told("kept in this browser");
  await page.goto("/");
  const elsewhere = await colleague("writer");
  await elsewhere.page.goto(FORM);
  await elsewhere.field("Name").fill("Newer words");
  await elsewhere.page.locator(".kept", { hasText: "Your typing is kept" }).waitFor();
  await page.unroute("**/autosave*");
  await page.goto(FORM);
  await until(() => page.evaluate(() => localStorage.length === 0));
  await holds("Name", "Newer words");
});

test("what is typed while a save is on its way stays, and is saved next", async (t) => {
  const { site, page, send, field, told } = await openForm(t);
  let letThrough;
  const held = new Promise((resolve) => {
    letThrough = resolve;
  });
  await page.route("**/edit/product*", (route) => held.then(() => route.continue()));
  await field("Name").fill("One");
  await page.keyboard.press("ControlOrMeta+s");
  await told("Working");
  await page.keyboard.insertText(", two");
  letThrough();
  await page.locator("[data-drafts]", { hasText: "1 change" }).waitFor();
  await page.keyboard.insertText(", three");
  await send("Publish");
  assert.equal((await site.delivered("product/assam")).name, "One, two, three");
});

test("a half-written type, rule and setting are kept too", async (t) => {
  const { page, field, holds } = await openForm(t);
  for (const [path, label] of [
    ["/type-editor", "Name of the type"],
    ["/rule-editor", "The rule, in plain words"],
    ["/settings-editor", "Site address"],
    ["/file-editor", "Alt text"],
  ]) {
    await page.goto(path);
    await field(label).fill("Unfinis");
    await page.reload();
    await holds(label, "Unfinis");
  }
});

test("two new entries are kept apart, even one that was left while the server was away", async (t) => {
  const { page, field, told, holds } = await openForm(t);
  await page.goto("/edit/page");
  await field("Title").fill("The first");
  await page.reload();
  await holds("Title", "The first");

  await page.goto("/edit/page");
  await page.context().setOffline(true);
  await field("Title").fill("The second");
  await told("kept in this browser");
  await page.goto("about:blank");
  await page.context().setOffline(false);
  await page.goto("/");
  await until(() => page.evaluate(() => localStorage.length === 0));
  for (const title of ["The first", "The second"]) {
    await page.goto("/edit/page");
    await page.getByRole("link", { name: title }).click();
    await holds("Title", title);
  }
});

test("a save waits while a lost answer is being fetched, and makes one entry", async (t) => {
  const { site, page, field, told } = await openForm(t);
  await page.goto("/edit/page");
  await field("Title").fill("Hours");
  await page.getByText("Body").first().click();
  await page.keyboard.insertText("Nine to five.");
  let saves = 0;
  let letThrough;
  const held = new Promise((resolve) => {
    letThrough = resolve;
  });
  await page.route("**/edit/page*", async (route) => {
    if (!route.request().postData()?.includes("then=")) return route.continue();
    saves += 1;
    if (saves === 1) {
      await route.fetch({ maxRedirects: 0, headers: { ...route.request().headers(), origin: site.url } });
      return route.abort();
    }
    if (saves === 2) await held;
    return route.continue();
  });
  const save = page.getByRole("button", { name: "Save", exact: true });
  await save.click();
  await told("The server did not answer");
  await field("Title").fill("Opening hours");
  await until(() => saves === 2);
  await save.click();
  await page.waitForTimeout(500);
  letThrough();
  await page.getByRole("heading", { name: "Opening hours" }).waitFor();
  assert.match(await page.locator("[data-drafts]").innerText(), /1 change/);
});
