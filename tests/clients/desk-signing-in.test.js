// Single sign-on at a real provider, with both behind TLS, and a second factor, in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import jsQR from "jsqr";
import { URI } from "otpauth";
import { accessibilityFaults, openDesk, PASSWORD, screenshot } from "./browser.js";
import { startIdentityProvider } from "./identity-provider.js";
import { register } from "./oauth-client.js";
import { postgres } from "./site.js";
import { startTlsProxy } from "./tls-proxy.js";

const ADMIN = "admin@example.com";
const ACCOUNTS = {
  boss: { email: "boss@corp.example", email_verified: true },
  kim: { email: "kim@corp.example", email_verified: true, name: "Kim Lee" },
  outsider: { email: "someone@elsewhere.example", email_verified: true },
};

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {ReturnType<typeof import("./browser.js").handsOn>} Hands */

/** @param {Hands} hands */
async function setUp({ field, send }) {
  await field("Email").fill(ADMIN);
  await field("Password.*").fill(PASSWORD);
  await send("Create my account");
}

/**
 * Checks that the page passes axe and fits its window, and keeps a picture of it.
 *
 * @param {Page} page
 * @param {string} name
 */
async function inspect(page, name) {
  assert.deepEqual(await accessibilityFaults(page), []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
  await screenshot(page, `signing-in-${name}`);
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function follow(page, name) {
  await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name, exact: true }).click()]);
}

/**
 * @param {Hands} hands
 * @param {string} account
 */
async function signInAtProvider({ page, send }, account) {
  await page.getByLabel("Account").fill(account);
  await send("Continue");
}

/**
 * Reads the QR code from the screen, as a phone does, into an authenticator of someone else's making.
 *
 * @param {Page} page
 */
async function scan(page) {
  const picture = await page.getByRole("img", { name: "QR code" }).screenshot();
  const { pixels, width, height } = await page.evaluate(
    async (bytes) => {
      const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const { width, height } = bitmap;
      const canvas = new OffscreenCanvas(width, height).getContext("2d");
      canvas.drawImage(bitmap, 0, 0);
      return { pixels: [...canvas.getImageData(0, 0, width, height).data], width, height };
    },
    [...picture],
  );
  return URI.parse(jsQR(Uint8ClampedArray.from(pixels), width, height).data);
}

/** @param {Page} page */
const alertOn = (page) => page.getByRole("alert").textContent();
/** @param {Page} page */
const secretsOn = async (page) => (await page.locator(".secret pre").textContent()).split("\n");

for (const database of ["sqlite", "postgres"]) {
  const skip = database === "postgres" && !postgres;
  test(`a company signs in through oidc-provider, on ${database}`, { skip }, async (t) => {
    const proxy = await startTlsProxy(t);
    const provider = await startIdentityProvider(t, proxy.url, ACCOUNTS);
    const variables = { ...provider.variables, FLUENTCMS_PUBLIC_URL: proxy.url };
    const desk = await openDesk(t, {
      database,
      holds: "nobody",
      variables,
      reaches: [proxy.url, provider.url],
      baseURL: proxy.url,
      ignoreHTTPSErrors: true,
    });
    const { page, field, send, site } = desk;
    const changeBrowsers = () => page.context().clearCookies();
    proxy.forwardTo(site.url);
    await page.reload();
    await setUp(desk);

    await page.goto("/signing-in");
    await field("Domains that may join").fill("corp.example");
    await page.getByLabel("Require single sign-on").check();
    await send("Save");
    assert.match(await alertOn(page), /Sign in with it first/);

    // The provider knows the admin by another address. A form leads there, which a redirect could not.
    await page.goto("/account");
    await follow(page, "Link an account");
    await field("Password").fill(PASSWORD);
    await inspect(page, "link");
    await page.getByRole("button", { name: "Continue" }).click();
    await page.waitForURL(`${provider.url}/interaction/*`);
    await signInAtProvider(desk, "boss");
    assert.match(await page.locator("main").textContent(), /Linked since/);
    await inspect(page, "account-linked");

    await page.goto("/signing-in");
    await field("Domains that may join").fill("corp.example");
    await send("Save");

    await changeBrowsers();
    const wanted = `/search?q=a+%26+b&state=${"s".repeat(4000)}`;
    await page.goto(wanted);
    await inspect(page, "both-ways");
    await follow(page, "Use single sign-on");
    await send("Cancel");
    assert.match(await alertOn(page), /was cancelled/);
    await follow(page, "Use single sign-on");
    await signInAtProvider(desk, "kim");
    assert.equal(page.url(), proxy.url + wanted);
    assert.equal(await page.locator(".me a").textContent(), "Kim Lee");
    const cookies = await page.context().cookies(proxy.url);
    const traits = cookies.map(({ name, secure, httpOnly, sameSite }) => [name, secure, httpOnly, sameSite].join());
    assert.ok(traits.includes("__Host-fluentcms,true,true,Lax"), traits.join(" "));

    await changeBrowsers();
    await page.goto("/signing-in");
    await follow(page, "Use single sign-on");
    await signInAtProvider(desk, "boss");
    await page.getByLabel("Require single sign-on").check();
    await send("Save");
    assert.equal(await desk.notice(), "Saved.");
    await inspect(page, "rules");

    await send("Sign out");
    assert.equal(await field("Password").count(), 0);
    await follow(page, "Use single sign-on");
    assert.equal(await page.locator(".me a").textContent(), ADMIN);

    await changeBrowsers();
    await page.goto("/");
    await follow(page, "Use single sign-on");
    await signInAtProvider(desk, "outsider");
    assert.match(await alertOn(page), /someone@elsewhere.example has not been invited/);
    await inspect(page, "refused");
    await follow(page, "Use another account");
    await page.getByLabel("Account").fill("kim");
    await page.getByRole("button", { name: "Continue" }).click();
    await page.waitForURL(`${proxy.url}/`);
    assert.equal(await page.locator(".me a").textContent(), "Kim Lee");
    const people = site.cli("user", "list").items.map(({ email, role }) => `${email} ${role}`);
    assert.deepEqual(people, [`${ADMIN} admin`, "kim@corp.example author"]);
  });
}

const windows = {
  wide: { viewport: { width: 1280, height: 860 } },
  phone: { viewport: { width: 375, height: 700 }, colorScheme: "dark" },
};

for (const [size, window] of Object.entries(windows)) {
  test(`a reviewer sets up the second factor that is required, and uses it, in a ${size} window`, async (t) => {
    const admin = await openDesk(t, { holds: "nobody", ...window });
    await setUp(admin);
    const reviewer = await admin.colleague("rita", "reviewer");
    const { page, field, send, signIn } = reviewer;

    await admin.page.goto("/account");
    await follow(admin.page, "Set up a second factor");
    await admin.field("Password").fill(PASSWORD);
    await admin.send("Continue");
    await admin.field("Code that.*").fill((await scan(admin.page)).generate());
    await admin.send("Turn it on");
    await admin.page.goto("/signing-in");
    await admin.page.getByLabel("Require it with").selectOption("Reviewers and admins");
    await admin.send("Save");
    await inspect(admin.page, `people-${size}`);

    await page.goto("/sets?turn=sent_back");
    await signIn("rita@example.com");
    await inspect(page, `enrol-${size}`);
    const app = await scan(page);
    assert.equal(app.label, "rita@example.com");
    await field("Code that.*").fill(app.generate());
    await send("Turn it on");
    const recoveryCodes = await secretsOn(page);
    await inspect(page, `recovery-${size}`);
    await follow(page, "I have saved them");
    assert.match(page.url(), /\/sets\?turn=sent_back$/);

    await send("Sign out");
    await signIn("rita@example.com");
    await field("Code from.*").fill("12345");
    await send("Sign in");
    assert.match(await alertOn(page), /not right/);
    await inspect(page, `code-${size}`);
    await field("Code from.*").fill(app.generate({ timestamp: Date.now() + 30_000 }));
    await send("Sign in");

    await page.goto("/account");
    await follow(page, "New recovery codes");
    await field("Password").fill(PASSWORD);
    await field("Code from.*").fill(recoveryCodes[0]);
    await send("Continue");
    const renewed = await secretsOn(page);
    assert.equal(new Set([...recoveryCodes, ...renewed]).size, 20);
    await inspect(page, `account-${size}`);

    await page.goto(admin.site.cli("user", "reset", "rita@example.com", "--public-url", admin.site.url).link);
    await inspect(page, `reset-${size}`);
    await field("Password.*").fill(PASSWORD);
    await field("Code from.*").fill(renewed[0]);
    await send("Save and sign in");
    assert.equal(await page.locator("h1").textContent(), "Queue");

    await admin.page.reload();
    admin.page.once("dialog", (question) => question.accept());
    await admin.send("Reset");
    await page.reload();
    assert.equal(await page.locator("h1").textContent(), "Sign in");
  });
}

test("a newcomer is sent by their assistant, joins by single sign-on and connects it", async (t) => {
  const proxy = await startTlsProxy(t);
  const provider = await startIdentityProvider(t, proxy.url, ACCOUNTS);
  const variables = { ...provider.variables, FLUENTCMS_PUBLIC_URL: proxy.url };
  const desk = await openDesk(t, {
    holds: "nobody",
    variables,
    reaches: [proxy.url, provider.url],
    baseURL: proxy.url,
    ignoreHTTPSErrors: true,
  });
  const { page, send, site } = desk;
  proxy.forwardTo(site.url);
  site.cli("user", "add", ADMIN);
  site.cli("sign-in", "set", "--domains", "corp.example");

  const client = await register(site, "Claude", proxy.url);
  await page.goto(client.consentPath);
  await follow(page, "Use single sign-on");
  await signInAtProvider(desk, "kim");
  await send("Connect");
  assert.equal((await client.exchange(page)).token_type, "Bearer");
  assert.equal(site.cli("connection", "list").items[0].name, "Claude, for Kim Lee");
});
