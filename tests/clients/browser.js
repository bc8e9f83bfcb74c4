// Chromium at the desk. Any error in a page, and any request to another origin, fails the test.

import assert from "node:assert/strict";
import { after } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { startSite } from "./site.js";

const browser = await chromium.launch({
  executablePath: process.env.FLUENTCMS_TEST_CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
});
after(() => browser.close());

/** Gives a list that grows with each error, and each request that leaves `origin`. */
function watchForProblems(page, origin) {
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (line) => {
    if (line.text().includes("Content Security Policy")) problems.push(line.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(origin)) problems.push(request.url());
  });
  return problems;
}

export async function openDesk(test, settings = {}) {
  const { database = "sqlite", holds = "the demo", ...options } = settings;
  const site = await startSite(test, database, holds);
  const context = await browser.newContext({ baseURL: site.url, locale: "en-GB", ...options });
  const page = await context.newPage();
  const problems = watchForProblems(page, site.url);
  test.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(site.link);

  /** Presses a button that loads a page. */
  async function send(name, within = page) {
    const button = within.getByRole("button", { name, exact: true });
    await Promise.all([page.waitForEvent("load"), button.click()]);
  }

  async function approve() {
    await page.getByRole("button", { name: "Approve and publish" }).click();
    await send("Approve and publish", page.getByRole("dialog"));
  }

  const field = (label) => page.getByLabel(new RegExp(`^${label}( \\*)?$`));
  const state = () => page.locator(".state").first().textContent();
  return { site, page, send, approve, field, state };
}

export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => `${page.url()}: ${id} at ${nodes[0].html}`);
}

/** Keeps a picture of the page, if FLUENTCMS_TEST_SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  const folder = process.env.FLUENTCMS_TEST_SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
}
