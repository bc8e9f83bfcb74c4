// From a field of a front end's page to its input in the desk.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { openDesk, screenshot, until } from "./browser.js";

const text = (name, more) => ({ name, type: "text", ...more });
const list = (name, of, more) => ({ name, type: "list", settings: { of }, ...more });
const question = { type: "object", settings: { fields: [text("ask"), text("answer")] } };
const blocks = [
  { name: "quote", fields: [text("words")] },
  { name: "faq", fields: [list("questions", question)] },
];
const FIELDS = [
  text("title", { localized: true }),
  { name: "open", type: "boolean" },
  { name: "sections", type: "blocks", localized: true, group: "Body", settings: { blocks } },
  { name: "tea", type: "reference", group: "Other", settings: { target: "product" } },
  list("tags", { type: "text" }, { group: "Other" }),
];
const sections = (mark) => [
  { _block: "quote", words: `Words ${mark}` },
  { _block: "faq", questions: [1, 2].map((number) => ({ ask: `Q${number} ${mark}`, answer: `A${number} ${mark}` })) },
];

test("a click in a preview leads to its field", async (t) => {
  const frontEnd = createServer((_, response) => response.end("A page")).listen(0, "127.0.0.1");
  await once(frontEnd, "listening");
  t.after(() => frontEnd.close().closeAllConnections());
  const origin = `http://127.0.0.1:${frontEnd.address().port}`;
  const { site, page, send, field, colleague } = await openDesk(t, {
    reaches: [origin],
    viewport: { width: 1500, height: 900 },
  });
  const definition = { preview_url: `${origin}/{key}?set={change_set}`, fields: FIELDS };
  const values = { title: "Title en", sections: sections("en"), tea: "assam" };
  const published = await site.publish([
    ["create_content_type", { name: "Guide", slug: "guide", definition }],
    ["create_entry", { type: "guide", key: "a/b c", values }],
    [
      "write_entries",
      { type: "guide", locale: "fr", entries: [{ key: "a/b c", values: { sections: sections("fr") } }] },
    ],
  ]);

  const guide = { type: "guide", key: "a/b c" };
  const link = (more) => `/field?${new URLSearchParams({ ...guide, ...more })}`;
  const focused = (on = page) =>
    on.evaluate(() => {
      const { activeElement } = document;
      return activeElement.matches("button") ? activeElement.textContent : activeElement.value;
    });
  const form = () => new URL(page.url()).pathname + new URL(page.url()).search;
  const message = (more) => ({ fluentcms: "edit", ...guide, ...more });
  async function click(more) {
    await page.frameLocator("iframe").getByText("A page").click();
    await page.frames()[1].evaluate((data) => parent.postMessage(data, "*"), message(more));
  }

  await t.test("by a link, at any depth and in the form of its locale", async () => {
    const english = "/edit/guide?key=a%2Fb+c";
    const french = "/translate/guide?key=a%2Fb+c&locale=fr";
    for (const [path, locale, expectedForm, expected] of [
      ["sections[1].questions[1].answer", "en", english, /^A2 en$/],
      ["sections.1.questions.0.ask", "fr", french, /^Q1 fr$/],
      ["sections.1.questions.0.ask", "fr-FR", french, /^Q1 fr$/],
      ["sections[0]", "zz", english, /^Words en$/],
      ["sections[0]", "", english, /^Words en$/],
      ["sections[7].words", "", english, /^Words en$/],
      ["title", "fr", french, /^$/],
      ["tea", "fr", english, /Assam/],
      ["open", "", english, /^true$/],
      ["tags[0]", "", english, /^Add$/],
    ]) {
      await page.goto("about:blank");
      await page.goto(link({ path, locale }));
      assert.equal(form(), expectedForm, path);
      assert.match(await focused(), expected, path);
    }
    await page.goto(link({ path: "nothing", locale: "fr" }));
    assert.equal(page.url(), site.url + french);
    for (const wrong of [{ key: "none" }, { type: "none" }, { set: "none" }]) {
      assert.equal((await page.request.get(link(wrong))).status(), 404);
    }
  });

  await t.test("in the set that was previewed, while that is undecided, and after signing in", async () => {
    const { version } = (await site.call("get_entry", guide)).entry;
    const set = await site.propose([
      ["update_entry", { ...guide, base_version: version, values: { title: "Theirs" } }],
    ]);
    await page.goto(link({ path: "title", set: set.id }));
    assert.deepEqual([form(), await focused()], [`/edit/guide?key=a%2Fb+c&set=${set.id}`, "Theirs"]);
    await click({ type: "product", key: "assam", path: "price" });
    await page.waitForURL(new RegExp(`/edit/product\\?key=assam&set=${set.id}#`));
    await page.goto(link({ path: "title", set: published.id }));
    assert.deepEqual([form(), await focused()], ["/edit/guide?key=a%2Fb+c", "Title en"]);

    const other = await colleague("robin");
    await other.page.context().clearCookies();
    await other.page.goto(link({ path: "sections[0].words" }));
    await other.signIn("robin@example.com");
    assert.equal(await focused(other.page), "Words en");
  });

  await t.test("by a message from the frame, which keeps what is typed and follows a moved row", async () => {
    await page.goto("/edit/guide?key=a%2Fb+c");
    await page.evaluate(() => Object.assign(window, { isSamePage: true }));
    await field("Title").fill("Typed");
    await page.getByRole("tab", { name: "Body" }).click();
    await page.getByRole("button", { name: "Move up Faq 2" }).click();
    await click({ path: "sections[1].questions[1].ask" });
    await until(async () => (await focused()) === "Q2 en");
    await screenshot(page, "field-focus");
    await click({ path: "title" });
    await until(async () => (await focused()) === "Typed");
    await send("Save");
    await click({ path: "sections[1].words" });
    await until(async () => (await focused()) === "Words en");
    await click({ key: "none" });
    await page.getByText("not an entry that the desk knows").waitFor();
    assert.ok(await page.evaluate(() => window.isSamePage));

    await page.getByRole("tab", { name: "General" }).click();
    await field("Title").fill("Not saved");
    await click({ path: "sections[0].words", locale: "fr" });
    await until(async () => (await focused()) === "Words fr");
    await click({ path: "title", locale: "en" });
    await until(async () => (await focused()) === "Not saved");
  });

  await t.test("and by no other message", async () => {
    await page.goto("/edit/guide?key=a%2Fb+c");
    await page.frameLocator("iframe").getByText("A page").waitFor();
    const asked = [];
    page.on("request", (request) => request.url().includes("/field?") && asked.push(request.url()));
    await page.evaluate(
      ([data, origin]) => {
        const source = document.querySelector("iframe").contentWindow;
        dispatchEvent(new MessageEvent("message", { data, origin, source: window }));
        dispatchEvent(new MessageEvent("message", { data, origin: "https://elsewhere.example", source }));
        dispatchEvent(new MessageEvent("message", { data, origin: "null", source }));
        dispatchEvent(new MessageEvent("message", { data: null, origin, source }));
      },
      [message({ path: "title" }), origin],
    );
    await click({ path: "tea" });
    await until(async () => /Assam/.test(await focused()));
    assert.equal(asked.length, 1);
  });
});
