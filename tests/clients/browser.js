// Chromium at the desk. Any error in a page, and any request to another origin, fails the test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { binary, startSite } from "./site.js";

const browser = await chromium.launch({
  executablePath: process.env.FLUENTCMS_TEST_CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
});
after(() => browser.close());

/** Gives a list that grows with each error, and each request that leaves the `origins`. */
function watchForProblems(page, origins) {
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (line) => {
    if (line.text().includes("Content Security Policy")) problems.push(line.text());
  });
  page.on("request", (request) => {
    if (
      !origins.some((origin) =>
        request
          .url()
          .replace(/^blob:/, "")
          .startsWith(origin),
      )
    )
      problems.push(request.url());
  });
  return problems;
}

export const PASSWORD = "a made-up password";

/** Asks until the answer is true. A page that is loading may fail to answer. */
export async function until(condition, what = String(condition)) {
  const deadline = Date.now() + 30_000;
  while (!(await Promise.resolve(condition()).catch(() => false))) {
    assert.ok(Date.now() < deadline, `never: ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

/** What a person does on a page. */
export function handsOn(page, hasScript = true) {
  /** Presses a button, and waits for the page that it loads or the form that it redraws. */
  async function send(name, within = page) {
    const button = within.getByRole("button", { name, exact: true });
    const isInPlace = hasScript && (await button.evaluate((pressed) => pressed.form?.hasAttribute("data-editor")));
    if (!isInPlace) return void (await Promise.all([page.waitForEvent("load"), button.click()]));
    await button.click();
    const isDone = () => document.readyState === "complete" && !document.querySelector(".bar[aria-busy]");
    await until(() => page.evaluate(isDone), `${name} is answered`);
  }

  /** Presses a button that adds a row to a list. */
  async function addRow(name, within = page) {
    const rows = page.locator("[data-row]");
    const before = await rows.count();
    await within.getByRole("button", { name, exact: true }).click();
    await until(async () => (await rows.count()) > before, `${name} adds a row`);
  }

  async function approve() {
    await page.getByRole("button", { name: "Approve and publish" }).click();
    await send("Approve and publish", page.getByRole("dialog"));
  }

  async function signIn(email) {
    await field("Email").fill(email);
    await field("Password").fill(PASSWORD);
    await send("Sign in");
  }

  const field = (label) => page.getByLabel(new RegExp(`^${label}( \\*)?$`));
  const state = () => page.locator(".state").first().textContent();
  const notice = () => page.locator("main > [role=status]").first().textContent();
  return { page, send, addRow, approve, signIn, field, state, notice };
}

/** `reaches` lists the other origins that its pages may ask, and `variables` are for the site's processes. */
export async function openDesk(test, settings = {}) {
  const { database = "sqlite", holds = "the demo", reaches = [], variables, ...options } = settings;
  const site = await startSite(test, database, holds, variables);

  async function openBrowser() {
    const context = await browser.newContext({ baseURL: site.url, locale: "en-GB", ...options });
    const page = await context.newPage();
    const problems = watchForProblems(page, [site.url, ...reaches]);
    test.after(async () => {
      await context.close();
      assert.deepEqual(problems, []);
    });
    return handsOn(page, options.javaScriptEnabled);
  }

  /** Signs someone in, in a browser of their own. They are added if they are new. */
  async function colleague(name, role = "author") {
    const email = `${name}@example.com`;
    const people = site.cli("user", "list").items;
    site.env.FLUENTCMS_AS ??= people[0].email;
    if (!people.some((person) => person.email === email)) {
      const add = ["user", "add", email, "--role", role, "--password-stdin"];
      execFileSync(binary, add, { env: site.env, input: PASSWORD, stdio: "pipe" });
    }
    const hands = await openBrowser();
    await hands.page.goto("/sign-in");
    await hands.signIn(email);
    return hands;
  }

  const hands = await openBrowser();
  await hands.page.goto(site.link);
  return { site, colleague, ...hands };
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
