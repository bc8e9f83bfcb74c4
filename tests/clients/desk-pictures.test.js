// A picture's focus, and making a file private.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot, until } from "./browser.js";

/** A wide picture that is blue, but for a red disc near its right edge. */
function drawn(page) {
  return page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 600, height: 300 });
    const context = canvas.getContext("2d");
    context.fillStyle = "#0000ff";
    context.fillRect(0, 0, 600, 300);
    context.fillStyle = "#ff0000";
    context.arc(480, 120, 70, 0, 7);
    context.fill();
    return canvas.toDataURL().split(",")[1];
  });
}

/** Of the last such crop, whether the script or the server has made it. */
function hasRedMiddle(page, name) {
  const crop = page.getByRole("img", { name }).last();
  return crop.evaluate(async (source) => {
    await source.decode?.();
    const context = new OffscreenCanvas(9, 9).getContext("2d");
    context.drawImage(source, 0, 0, 9, 9);
    return context.getImageData(4, 4, 1, 1).data[0] > 200;
  });
}

async function openDraft(site, page) {
  const { items } = await site.call("list_change_sets", {});
  await page.goto(`/sets/${items.find((set) => set.state === "open").id}`);
}

test("the focus is set by a click and by keys, previewed, and shown to the reviewer", async (t) => {
  const { site, page, send } = await openDesk(t);
  await site.publish([["upload_media", { key: "sun.png", content_base64: await drawn(page), alt: "A sun" }]]);
  await page.goto("/file-editor?key=sun.png");
  const stage = page.getByRole("button", { name: "Set the focus" });
  const input = page.getByLabel("Focus", { exact: true });
  await stage.waitFor();
  assert.equal(await hasRedMiddle(page, "Tall crop"), false);

  await input.fill("left");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await page.getByText("two percentages").first().waitFor();
  await stage.waitFor();
  await page.getByRole("button", { name: "Clear the focus" }).click();
  assert.equal(await input.inputValue(), "");

  const { width, height } = await stage.boundingBox();
  await stage.click({ position: { x: width * 0.7, y: height * 0.41 } });
  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("ArrowUp");
  assert.equal(await input.inputValue(), "80% 40%");
  assert.equal(await hasRedMiddle(page, "Tall crop"), true);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "focus-editor");
  await send("Save");

  await page.locator("[data-field=focus]").getByText("80% from the left, 40% from the top").waitFor();
  await screenshot(page, "focus-file");
  await openDraft(site, page);
  await page.locator("ins").getByText("80% from the left, 40% from the top").waitFor();
  assert.equal(await hasRedMiddle(page, "Tall crop"), true);
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "focus-review");
});

test("a new picture takes its focus before it is sent", async (t) => {
  const { page, send } = await openDesk(t, { colorScheme: "dark", viewport: { width: 390, height: 800 } });
  await page.goto("/file-editor");
  const buffer = Buffer.from(await drawn(page), "base64");
  await page.locator("input[type=file]").setInputFiles({ name: "sun.png", mimeType: "image/png", buffer });
  await page.getByRole("button", { name: "Set the focus" }).press("Shift+ArrowLeft");
  await until(async () => (await page.getByLabel("Focus", { exact: true }).inputValue()) === "40% 50%");
  await screenshot(page, "focus-phone");
  await send("Save");
  await page.locator("[data-field=focus]").getByText("40% from the left, 50% from the top").waitFor();
});

test("the desk suggests making a file private when only private fields name it", async (t) => {
  const { site, page, send } = await openDesk(t);
  const fields = [
    { name: "contract", type: "media", private: true },
    { name: "brochure", type: "media" },
  ];
  await site.publish([
    ["create_content_type", { slug: "deal", name: "Deal", definition: { fields } }],
    ["upload_media", { key: "contract.txt", content_base64: btoa("Signed"), alt: "" }],
    ["upload_media", { key: "both.txt", content_base64: btoa("Offered"), alt: "" }],
    ["create_entry", { type: "deal", key: "one", values: { contract: "contract.txt", brochure: "both.txt" } }],
    ["create_entry", { type: "deal", key: "two", values: { contract: "both.txt" } }],
  ]);
  await page.goto("/files");
  const suggested = page.getByRole("listitem").filter({ hasText: "Could be private" });
  assert.deepEqual(await suggested.locator(".why").allTextContents(), ["contract.txt"]);
  await screenshot(page, "private-library");
  await suggested.getByRole("link").first().click();
  await page.getByRole("link", { name: "Make it private" }).waitFor();
  await screenshot(page, "private-suggested");
  await page.getByRole("link", { name: "Make it private" }).click();
  await page.getByRole("checkbox", { name: "Private" }).check();
  await page.getByLabel("Focus", { exact: true }).waitFor({ state: "hidden" });
  await screenshot(page, "private-editor");
  await send("Save");
  await page.locator("[data-field=private]").getByText("neither served nor delivered").waitFor();
  assert.equal(await page.getByText("Only private fields").count(), 0);

  await page.goto("/files?kind=private");
  assert.deepEqual(await page.locator(".library .why").allTextContents(), ["contract.txt"]);
  await openDraft(site, page);
  await page.locator("ins").getByText("neither served nor delivered").waitFor();
  await screenshot(page, "private-review");
});
