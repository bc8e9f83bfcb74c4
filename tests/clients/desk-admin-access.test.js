// People, agents, tokens and webhooks, and forms that act once, in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, PASSWORD, screenshot, until } from "./browser.js";

/** Nothing is published in these tests, so nothing is sent there. */
const hookOf = (site) => `${site.url}/hook`;

async function asksWith(site, key) {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "get_my_access" } };
  return fetch(`${site.url}/mcp`, { method: "POST", headers, body: JSON.stringify(call) });
}

async function setUp(t, options = {}) {
  const desk = await openDesk(t, { holds: "nobody", ...options });
  await desk.field("Email").fill("admin@example.com");
  await desk.field("Password.*").fill(PASSWORD);
  await desk.send("Create my account");
  return desk;
}

const secretOn = (page) => page.locator(".secret pre").first().textContent();
const agentNamed = (site, name) => site.cli("agent", "list").items.find((agent) => agent.name === name);

for (const javaScriptEnabled of [true, false]) {
  const how = javaScriptEnabled ? "with" : "without";
  test(`a double click adds one, and shows its secret, ${how} the script`, async (t) => {
    const { site, page, field } = await openDesk(t, { javaScriptEnabled });
    // The server gets each form twice, whatever the browser makes of the second click.
    await page.route("**/*", async (route) => {
      if (route.request().method() === "POST") await route.fetch({ maxRedirects: 0 });
      await route.continue();
    });
    for (const [kind, path, label, value, button] of [
      ["agent", "/agents", "Name", "bot", "Add and show its key"],
      ["token", "/tokens", "Name", "site", "Add and show it"],
      ["user", "/people", "Email", "new@example.com", "Create an invitation link"],
      ["webhook", "/webhooks", "Address", hookOf(site), "Add and show its secret"],
    ]) {
      const count = () => site.cli(kind, "list").items.length;
      const before = count();
      await page.goto(path);
      await field(label).fill(value);
      await page.getByRole("button", { name: button, exact: true }).dblclick();
      const secret = await secretOn(page);
      await page.reload();
      assert.equal(await secretOn(page), secret);
      assert.equal(await page.getByRole("alert").count(), 0);
      assert.equal(count(), before + 1, kind);
    }
  });
}

test("reloading after New key makes no other key, and revives no revoked agent", async (t) => {
  const { site, page, send } = await openDesk(t);
  await page.goto("/agents");
  await page
    .getByRole("row", { name: /^writer/ })
    .getByRole("link", { name: "New key" })
    .click();
  await send("Show the new key");
  const key = await secretOn(page);
  await screenshot(page, "admin-new-key");
  await page.reload();
  assert.equal((await asksWith(site, key)).status, 200);
  site.cli("agent", "revoke", "writer");
  await page.reload();
  assert.match(await page.getByRole("row", { name: /^writer/ }).textContent(), /Revoked/);
});

test("a new key ends when the old one would, unless another day is chosen", async (t) => {
  const { site, page, send, field } = await openDesk(t, { timezoneId: "America/New_York" });
  site.cli("agent", "add", "brief", "--expires", "2098-06-01T02:00:00Z");
  const lastDay = field("Last day of its key, in America/New_York");
  await page.goto("/agents?key=brief");
  assert.equal(await lastDay.inputValue(), "2098-05-31");
  assert.deepEqual(await accessibilityFaults(page), []);
  await send("Show the new key");
  assert.equal(agentNamed(site, "brief").expires_at, "2098-06-01T02:00:00Z");

  await page.goto("/agents?key=brief");
  await lastDay.fill("2001-01-31");
  await send("Show the new key");
  assert.match(await page.getByRole("alert").textContent(), /has not passed/);
  await lastDay.fill("2099-01-31");
  await send("Show the new key");
  assert.equal(agentNamed(site, "brief").expires_at, "2099-02-01T04:59:59Z");
});

test("an agent is added with a scope, in which a typo is refused, and is revoked", async (t) => {
  const { site, page, send, field } = await openDesk(t);
  await page.goto("/agents");
  await field("Name").fill("reader");
  await field("Only these types.*").fill("pgae");
  await send("Add and show its key");
  assert.match(await page.getByRole("alert").textContent(), /no type pgae\. Did you mean page\?/);
  await field("Only these types.*").fill("page, recipe");
  await page.getByLabel("Allow types that do not exist yet").check();
  await send("Add and show its key");
  const key = await secretOn(page);
  const settings = JSON.parse(await page.locator(".secret pre").nth(1).textContent());
  assert.equal(settings.mcpServers.fluentcms.headers.Authorization, `Bearer ${key}`);
  const { result } = await (await asksWith(site, key)).json();
  assert.deepEqual(result.structuredContent.scopes.types, ["page", "recipe"]);

  page.once("dialog", (question) => question.accept());
  await send("Revoke", page.getByRole("row", { name: /^reader/ }));
  await until(async () => (await asksWith(site, key)).status === 401);
});

test("a webhook with no event ticked is refused, and keeps its address", async (t) => {
  const { site, page, send, field } = await openDesk(t);
  await page.goto("/webhooks");
  await field("Address").fill(hookOf(site));
  for (const box of await page.getByRole("checkbox").all()) await box.uncheck();
  await send("Add and show its secret");
  assert.match(await page.getByRole("alert").textContent(), /Tick at least one event/);
  assert.equal(await field("Address").inputValue(), hookOf(site));
  assert.deepEqual(site.cli("webhook", "list").items, []);
});

test("signing out in a second tab, and then in, leads to the queue", async (t) => {
  const { page, send, field } = await setUp(t);
  const first = await page.context().newPage();
  await first.goto("/");
  await first.getByRole("button", { name: "Sign out" }).click();
  await first.waitForURL("/sign-in");
  await send("Sign out");
  await field("Email").fill("admin@example.com");
  await field("Password").fill(PASSWORD);
  await send("Sign in");
  assert.equal(await page.locator("h1").textContent(), "Queue");
});

test("an admin cannot disable themselves while the other has never signed in", async (t) => {
  const { site, page, send } = await setUp(t);
  site.cli("user", "add", "other@example.com", "--role", "admin");
  await page.goto("/people");
  assert.match(await page.getByRole("row", { name: /^other/ }).textContent(), /Has not signed in/);
  page.once("dialog", (question) => question.accept());
  await send("Disable", page.getByRole("row", { name: /^admin/ }));
  assert.match(await page.getByRole("alert").textContent(), /No other admin has signed in yet/);
  assert.equal((await page.goto("/people")).url(), `${site.url}/people`);
});

test("on a phone, no action is off the screen", async (t) => {
  const { site, page } = await openDesk(t, { colorScheme: "dark", viewport: { width: 390, height: 800 } });
  const long = "a-very-long-name-that-has-no-space-in-it-anywhere-at-all";
  site.cli("agent", "add", long, "--types", "page,product");
  site.cli("token", "add", long);
  site.cli("user", "add", `${long}@example.com`);
  site.cli("webhook", "add", `${hookOf(site)}/${long}`);
  for (const path of ["/agents", "/people", "/tokens", "/webhooks", "/facts"]) {
    await page.goto(path);
    const actions = await page.locator("table :is(a, button, select, input:visible)").all();
    assert.ok(actions.length > 0, path);
    for (const action of [...actions, page.locator(".side [aria-current]")]) {
      const { x, width } = await action.boundingBox();
      assert.ok(x >= 0 && x + width <= 390, `${path}: ${await action.textContent()}`);
    }
    assert.deepEqual(await accessibilityFaults(page), []);
    await screenshot(page, `admin-phone-${path.slice(1)}`);
  }
});

/** Their answers carry a file or a cookie, which a repeat could not be given. */
const UNMARKED = ["/backup", "/account", "/sign-out"];

test("every form that posts, on any page that links lead to, is marked to act once", async (t) => {
  const { site, page } = await openDesk(t, { javaScriptEnabled: false });
  site.cli("user", "add", "other@example.com");
  site.cli("token", "add", "site");
  site.cli("webhook", "add", hookOf(site));
  const draft = { type: "page", key: "new", values: { title: "A", body: "B" }, session_id: "s", rationale: "Mine" };
  const [{ email }] = site.cli("user", "list").items.filter(({ name }) => name === "Demo editor");
  site.cli("call", "create_entry", JSON.stringify(draft), "--as", email);

  // One address of each shape is enough, but every set is in a state of its own.
  const shapeOf = ({ pathname, searchParams }) =>
    `${pathname.replace(/^(\/entries\/[^/]+)\/.*/, "$1/*")}?${[...searchParams.keys()].sort()}`;
  const waiting = [new URL(site.url)];
  const shapes = new Set();
  const unmarked = new Set();
  let marked = 0;
  for (const url of waiting) {
    if (shapes.has(shapeOf(url))) continue;
    shapes.add(shapeOf(url));
    await page.goto(url.href);
    const { links, forms } = await page.evaluate(() => ({
      links: [...document.links].map((link) => link.href),
      forms: [...document.querySelectorAll("form[method=post]")].map((form) => ({
        path: new URL(form.getAttribute("action") ?? "", location.href).pathname,
        isMarked: form.elements.namedItem("once") !== null,
      })),
    }));
    const ours = links.filter((link) => link.startsWith(site.url)).map((link) => new URL(link));
    waiting.push(...ours.filter(({ pathname }) => !/^\/(media|api|audit\/export)/.test(pathname)));
    for (const { path, isMarked } of forms) {
      if (isMarked) marked++;
      else if (!UNMARKED.includes(path)) unmarked.add(`${path}, on ${url.pathname}`);
    }
  }
  assert.deepEqual([...unmarked], []);
  assert.ok(marked > 30, `only ${marked} forms were reached`);
});

test("a stale page neither lifts an agent's new limits nor replaces its new key", async (t) => {
  const { site, page, send, field } = await openDesk(t);
  await page.goto("/agents?edit=writer");
  site.cli("agent", "edit", "writer", "--read-only", "--deny-fields", "product.price");
  await field("Sets a day").fill("7");
  await send("Save");
  assert.match(await page.getByRole("alert").textContent(), /Someone has changed these limits/);
  await send("Save");
  const { scopes, max_sets_per_day } = agentNamed(site, "writer");
  assert.deepEqual([scopes.read_only, scopes.deny_fields.length, max_sets_per_day], [true, 1, 7]);

  site.cli("agent", "revoke", "writer");
  await page.goto("/agents?key=writer");
  const { key } = site.cli("agent", "rotate", "writer");
  await send("Show the new key");
  assert.match(await page.getByRole("alert").textContent(), /has been given a key since/);
  await until(async () => (await asksWith(site, key)).status === 200);
});
