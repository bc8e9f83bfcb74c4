// The media library, and the dialog that uploads many files.

import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";
import { PIXEL } from "./every-field.js";

const picture = (name) => ({ name, mimeType: "image/png", buffer: Buffer.from(PIXEL, "base64") });
const note = (name, words) => ({ name, mimeType: "text/plain", buffer: Buffer.from(words) });
const upload = (key, more) => ["upload_media", { key, content_base64: PIXEL, alt: "", ...more }];
const keys = async (page) => (await page.locator(".library .why").allTextContents()).sort();

/** Opens the dialog, and waits until the server has offered keys. */
async function choose(page, files) {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("link", { name: "Upload files" }).click(),
  ]);
  await chooser.setFiles(files);
  await page.waitForFunction(() => [...document.querySelectorAll("dialog li input")].at(-1)?.value);
  return page.getByRole("dialog");
}

const offered = (dialog) => dialog.getByLabel("Key").evaluateAll((inputs) => inputs.map((input) => input.value));

test("many files join one new draft, each with its alt text and a key of its own", async (t) => {
  const { site, page, send } = await openDesk(t);
  await site.propose([upload("image.png")]);
  await page.goto("/files");
  const dialog = await choose(page, [picture("image.png"), picture("image.png"), note("menu #1.txt", "Tea")]);
  assert.deepEqual(await offered(dialog), ["image-2.png", "image-3.png", "menu -1.txt"]);
  await dialog.getByLabel("Alt text").first().fill("A kettle");
  await dialog.getByText("1 picture has no alt text").waitFor();
  await dialog.getByLabel("Key").last().fill("menu.txt");
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "upload-dialog");
  await send("Upload");

  await page.getByText("Saved to your draft.").waitFor();
  assert.match(await page.locator("[data-drafts]").innerText(), /3 changes/);
  await page.getByRole("img", { name: "A kettle" }).waitFor();
  const tile = page.getByRole("listitem").filter({ hasText: "image-3.png" });
  assert.match(await tile.innerText(), /Not used\s+No alt text Draft\s+Added by you/);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "library");
});

test("a file name that the draft or the live site has is refused, and a free one offered", async (t) => {
  const { site, page, send } = await openDesk(t);
  await site.publish([upload("live.png")]);
  await page.goto("/files");
  await choose(page, [note("menu.txt", "First")]);
  await send("Upload");

  const dialog = await choose(page, [note("menu.txt", "Second"), picture("other.png")]);
  assert.deepEqual(await offered(dialog), ["menu-2.txt", "other.png"]);
  await dialog.getByLabel("Key").first().fill("menu.txt");
  await dialog.getByLabel("Key").last().fill("live.png");
  await dialog.getByRole("button", { name: "Upload" }).click();
  await dialog.getByRole("button", { name: "Try again" }).waitFor();
  assert.match(await dialog.getByRole("alert").first().innerText(), /“menu.txt” is taken.* “menu-2.txt” is free/);
  assert.deepEqual(await offered(dialog), ["menu-2.txt", "live-2.png"]);
  await screenshot(page, "upload-refused");
  await send("Try again");

  for (const [key, words] of [
    ["menu.txt", "First"],
    ["menu-2.txt", "Second"],
  ]) {
    await page.goto(`/entries/_media/${key}`);
    const bytes = await page.request.get(await page.locator("figcaption a").getAttribute("href"));
    assert.equal(await bytes.text(), words);
  }
});

test("a file that is too large is not sent, and a retry after a lost answer adds no second file", async (t) => {
  const { site, page, send } = await openDesk(t);
  const [huge, small] = ["huge.bin", "small.txt"].map((name) => join(site.folder, name));
  writeFileSync(huge, "");
  truncateSync(huge, 51 * 2 ** 20);
  writeFileSync(small, "Tea");
  await page.goto("/files");
  let sent = 0;
  page.on("request", (request) => {
    if (request.method() === "POST" && request.url().endsWith("/upload")) sent += 1;
  });
  const dialog = await choose(page, [huge, small]);
  await dialog.getByText("a file may hold 50 MB at most").waitFor();

  // The file arrives, and the page hears nothing of it.
  await page.evaluate(() => {
    Object.defineProperty(XMLHttpRequest.prototype, "status", { configurable: true, value: 0 });
    window.status200 = () => Object.defineProperty(XMLHttpRequest.prototype, "status", { value: 200 });
  });
  await dialog.getByRole("button", { name: "Upload" }).click();
  await dialog.getByText("The server did not answer").waitFor();
  assert.equal(await dialog.getByLabel("Key").last().isEditable(), false);
  await page.evaluate(() => window.status200());
  await dialog.getByRole("button", { name: "Try again" }).click();
  await dialog.getByText("1 of 2 uploaded.").waitFor();
  assert.equal(await dialog.getByRole("progressbar").evaluate((bar) => bar.value), 1);
  await send("Done");
  assert.equal(sent, 2);
  await page.goto("/files?status=draft");
  assert.deepEqual(await keys(page), ["small.txt"]);
});

test("the dialog asks before it drops alt text that was typed", async (t) => {
  const { page } = await openDesk(t);
  await page.goto("/files");
  const dialog = await choose(page, [picture("pot.png")]);
  await dialog.getByLabel("Alt text").pressSequentially("A pot");
  page.once("dialog", (question) => question.dismiss());
  await page.keyboard.press("Escape");
  assert.equal(await dialog.getByLabel("Alt text").inputValue(), "A pot");
  page.once("dialog", (question) => question.accept());
  await dialog.getByRole("button", { name: "Close" }).click();
  await dialog.waitFor({ state: "detached" });
});

test("files that are dropped on the library are uploaded", async (t) => {
  const { page, send } = await openDesk(t, { colorScheme: "dark", viewport: { width: 390, height: 800 } });
  await page.goto("/files");
  const dataTransfer = await page.evaluateHandle((pixel) => {
    const transfer = new DataTransfer();
    const bytes = Uint8Array.from(atob(pixel), (character) => character.charCodeAt(0));
    for (const name of ["a.png", "b.png"]) transfer.items.add(new File([bytes], name, { type: "image/png" }));
    return transfer;
  }, PIXEL);
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await page.getByLabel("Alt text").last().fill("A cup");
  await screenshot(page, "upload-phone");
  await send("Upload");
  await screenshot(page, "library-phone");
  await page.goto("/files?status=draft");
  assert.deepEqual(await keys(page), ["a.png", "b.png"]);
});

test("a file is found by a part of its name, its alt text, a tag or its kind", async (t) => {
  const { site, page, send } = await openDesk(t);
  const body = "![Kettle](media:IMG_4711.png)";
  await site.publish([
    upload("IMG_4711.png", { alt: "Crème brûlée" }),
    upload("zebra.png", { tags: ["savanna"] }),
    ["upload_media", { key: "zebra.txt", content_base64: btoa("Stripes"), alt: "" }],
    ["create_entry", { type: "page", key: "pictured", values: { title: "Pictured", body } }],
  ]);
  await page.goto("/files");
  async function search(words) {
    await page.getByLabel("Search this list").fill(words);
    await send("Search");
    return keys(page);
  }
  assert.deepEqual(await search("4711"), ["IMG_4711.png"]);
  await page.getByText("Used by 1 entry").waitFor();
  assert.deepEqual(await search("brulee"), ["IMG_4711.png"]);
  assert.deepEqual(await search("SAVAN"), ["zebra.png"]);
  assert.deepEqual(await search("zebra"), ["zebra.png", "zebra.txt"]);
  for (const [kind, found] of [
    ["Documents and others", "zebra.txt"],
    ["Pictures without alt text", "zebra.png"],
  ]) {
    await Promise.all([page.waitForEvent("load"), page.getByLabel("Kind").selectOption(kind)]);
    assert.deepEqual(await keys(page), [found]);
  }
});
