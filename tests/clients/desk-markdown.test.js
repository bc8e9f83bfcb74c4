// The Markdown editor in its form: how it looks, what it keeps, and what the page can ask of it.

import assert from "node:assert/strict";
import { test } from "node:test";
import spec from "commonmark-spec";
import { accessibilityFaults, screenshot, until } from "./browser.js";
import { openEditor } from "./markdown-editor.js";

const ARTICLE = `# Brewing green tea

Good tea needs **cooler water** and *patience*, not ~~luck~~. A tin costs €{{product/sencha#price}}; read
[our guide](entry:post/brewing%20guide) or [the forum](https://example.org/forum) &amp; ask [sic].

![A warm pot](media:warm%20pot.png)

## What you need

- A pot
  - of clay, or of any other stuff that keeps its warmth for as long as the leaves take to open
- A timer

1. Warm the pot
1. Wait for \`90 s\`

> Never boil it.
>
> Ever.

| Tea | Water | Price |
| --- | :-: | --: |
| **Sencha** | 70 °C | {{product/sencha#price}} |
| Assam |  | ask |

---

\`\`\`sh
brew {{product/sencha#price}}
\`\`\`

Write \\{{a/b#c}} for a fact. A hidden\u200bspace.

- الشاي الأخضر **لذيذ** جدا.`;
const BROKEN = "{{product/gone#price}} [old](entry:post/gone) ![x](media:gone.png) ![A cat](https://example.org/c.png)";

const SCREENS = {
  wide: { viewport: { width: 1280, height: 1500 } },
  phone: { viewport: { width: 390, height: 1500 }, colorScheme: "dark", hasTouch: true, isMobile: true },
};

for (const [name, screen] of Object.entries(SCREENS)) {
  test(`the text looks like its result: ${name}`, async (t) => {
    const { page, site, element, content, start, text } = await openEditor(t, { body: ARTICLE, ...screen });
    const { price } = await site.delivered("product/sencha");
    await content.locator(".chip", { hasText: price }).first().waitFor();
    const picture = content.getByRole("img", { name: "A warm pot" });
    await picture.evaluate((image) => image.decode());
    await screenshot(page, `markdown-${name}`);

    const lines = await content.locator(".cm-line:not(.gap, .folded, .fence)").allTextContents();
    assert.deepEqual(lines.slice(0, 3), [
      "Brewing green tea",
      `Good tea needs cooler water and patience, not luck. A tin costs €Fact: ${price}; read`,
      "our guide or the forum & ask [sic].",
    ]);
    assert.deepEqual(lines.slice(-3), [
      "brew {{product/sencha#price}}",
      "Write {{a/b#c}} for a fact. A hiddenU+200Bspace.",
      "الشاي الأخضر لذيذ جدا.",
    ]);
    const style = (locator, property) => locator.evaluate((node, name) => getComputedStyle(node)[name], property);
    assert.equal(await style(content.getByText("cooler water"), "fontWeight"), "700");
    assert.equal(await style(content.locator(".cm-line").last(), "direction"), "rtl");
    const markers = await content.locator("[data-marker]").evaluateAll((all) => all.map((one) => one.dataset.marker));
    assert.deepEqual(markers, ["•", "◦", "•", "1.", "2.", "•"]);
    const lefts = await content
      .locator('.cell[data-column="2"]')
      .evaluateAll((all) => all.map((one) => one.offsetLeft));
    assert.deepEqual(lefts, Array(3).fill(lefts[0]));
    assert.equal(await content.getAttribute("spellcheck"), "true");
    assert.equal(await content.locator(".broken").count(), 0);
    assert.deepEqual(await accessibilityFaults(page), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

    const press = (target) => (screen.hasTouch ? target.tap() : target.click());
    await press(content.getByText("cooler water"));
    await content.getByText("**cooler water**").waitFor();
    await press(content.getByText("our guide"));
    await element.getByRole("group").getByText("Steeping").waitFor();
    await screenshot(page, `markdown-${name}-link`);
    assert.deepEqual(await accessibilityFaults(page), []);
    await press(content.locator(".row").last().locator(".cell").nth(1));
    await element.getByRole("button", { name: "Add row" }).waitFor();
    await page.keyboard.type("95");
    assert.equal(await text(), ARTICLE.replace("| Assam |  |", "| Assam | 95 |"));
    await screenshot(page, `markdown-${name}-table`);

    await start(BROKEN);
    await content.locator(".broken").nth(2).waitFor();
    assert.deepEqual(await content.locator(".broken, .foreign").allTextContents(), [
      "Broken fact: product/gone#price",
      "old",
      "Missing picture: gone.png",
      "Picture from example.org: A cat",
    ]);
    await press(content.locator(".broken").first());
    await element.getByText("There is no entry “product/gone”.").waitFor();
    await screenshot(page, `markdown-${name}-broken`);
  });
}

test("opening a text changes no byte, and an edit changes only what was edited", async (t) => {
  const { element, start, type, text } = await openEditor(t);
  const examples = spec.tests.map(({ markdown }) => markdown.replaceAll("→", "\t"));
  assert.equal(examples.length, 652);
  const texts = [...examples, "\\{{a/b#c}}", "\n\n a\u00a0\u200b\u2028\ud83c\udf75 \n\n", ARTICLE];
  const changed = await element.evaluate(async (first, texts) => {
    const changed = [];
    let old = first;
    for (const text of texts) {
      const field = document.createElement("markdown-editor");
      const box = field.appendChild(old.querySelector("textarea").cloneNode());
      box.value = text;
      box.addEventListener("input", () => changed.push(`wrote ${text}`), { once: true });
      old.replaceWith(field);
      field.focus();
      const content = field.shadowRoot.querySelector(".cm-content");
      for (const key of ["ArrowRight", "ArrowRight", "End", "Home"]) {
        content.dispatchEvent(new KeyboardEvent("keydown", { key }));
      }
      if (box.value !== text || changed.at(-1) === `wrote ${text}`) changed.push(text);

      const pasted = new DataTransfer();
      pasted.setData("text/plain", "¤");
      content.dispatchEvent(new ClipboardEvent("paste", { clipboardData: pasted }));
      if (changed.pop() !== `wrote ${text}` || box.value.split("¤").join("") !== text) changed.push(box.value);
      old = field;
    }
    return changed;
  }, texts);
  assert.deepEqual(changed, []);

  await start(`¦${ARTICLE}`);
  await type("<Mod+/><Mod+/><Mod+End>!");
  assert.equal(await text(), `${ARTICLE}!`);
  await type("<Mod+z>");
  assert.equal(await text(), ARTICLE);
});

test("a saved text keeps its bytes, and typing goes on where it was", async (t) => {
  const body = `\n*  Odd\tspacing  \n\n\\{{a/b#c}} __kept__\n\n${`${ARTICLE}\n\n`.repeat(8)}`;
  const { page, content, type, holds, field } = await openEditor(t, { body });
  const stored = async () => {
    const other = await page.context().newPage();
    await other.goto("/edit/post?key=draft");
    const value = await other.locator("markdown-editor textarea").inputValue();
    await other.close();
    return value;
  };
  const save = async () => {
    const form = await page.locator("form:has(markdown-editor)").elementHandle();
    await type("<Mod+s>");
    await page.waitForFunction((old) => !old.isConnected, form);
  };
  await field("Title").fill("Renamed");
  await save();
  assert.equal(await stored(), body);

  await content.getByText("kept").first().click();
  await type("<Mod+End>One");
  const line = content.getByText(/^One/);
  await content.locator(".chip", { hasText: /\d/ }).last().waitFor();
  const before = await line.boundingBox();
  await save();
  await type(" two");
  await holds(`${body}One two`);
  assert.ok(Math.abs((await line.boundingBox()).y - before.y) < 60);
});

test("the editor is reached and left by keyboard, and answers to its label", async (t) => {
  const { page, element, content, tool, type, start, text } = await openEditor(t, { body: "- a\n- b" });
  const focused = () =>
    page.evaluate(() => {
      const outer = document.activeElement;
      return outer.shadowRoot?.activeElement.ariaLabel ?? "outside";
    });
  await page.locator("label", { hasText: "Body" }).click();
  assert.match(await focused(), /^Body/);
  assert.equal(await page.getByLabel(/^Body/).count(), 1);
  await type("<Mod+End><Tab>");
  assert.equal(await focused(), "outside");
  assert.equal(await text(), "- a\n- b");

  await element.evaluate((field) => field.focus());
  await type("<Shift+Home><Shift+Tab>");
  assert.equal(await focused(), "Heading level");
  await type("<ArrowRight><ArrowRight><Enter>");
  assert.equal(await text(), "- a\n- *b*");
  assert.equal(await tool("Italic").getAttribute("aria-pressed"), "true");
  await type("<Shift+Tab><ArrowRight><Shift+Tab>");
  assert.equal(await focused(), "outside");

  await start("| a | b |\n| - | - |\n| c¦ | d |");
  await type("<Mod+Enter><Tab><Enter>e");
  assert.match(await text(), /\| c \| e \| d \|$/);
  await type("<Escape><Tab>");
  assert.equal(await focused(), "outside");

  await start("a¦");
  await page.evaluate(() => {
    window.heard = [];
    const hear = (event) => event.key.length === 1 && window.heard.push([event.key, event.defaultPrevented]);
    document.body.addEventListener("keydown", hear);
  });
  await type("/<Mod+k><Escape><Mod+s>");
  assert.deepEqual(await page.evaluate(() => window.heard), [
    ["k", true],
    ["s", false],
  ]);
  assert.equal(await content.count(), 1);
});

test("an editor that arrives takes the focus from nothing", async (t) => {
  const { page, content, field } = await openEditor(t);
  assert.equal(await page.evaluate(() => document.activeElement.tagName), "BODY");
  const held = new Promise((resolve) => page.route("**/editor.js", resolve));
  await page.reload({ waitUntil: "domcontentloaded" });
  await field("Title").fill("Green");
  await (await held).continue();
  await content.waitFor();
  await page.keyboard.type(" tea");
  assert.equal(await field("Title").inputValue(), "Green tea");
});

test("an editor keeps its state when it is moved or replaced, and follows its text box", async (t) => {
  const { page, element, content, start, type, text, holds } = await openEditor(t);
  await start("one¦ two");
  await type("X");
  await element.evaluate((old) => {
    const fresh = new DOMParser().parseFromString(old.outerHTML, "text/html").querySelector("markdown-editor");
    fresh.querySelector("textarea").value = old.querySelector("textarea").value;
    old.replaceWith(fresh);
    fresh.place = old.place;
  });
  await type("Y");
  assert.equal(await text(), "oneXY two");
  await element.evaluate((field) => {
    field.parentNode.insertBefore(field, field.nextSibling);
    field.focus();
  });
  // Out of the page for a while, it gives up its view.
  await page.clock.install();
  const field = await element.elementHandle();
  const parent = await element.evaluateHandle((one) => one.parentNode);
  await field.evaluate((one) => one.remove());
  await page.clock.runFor(5000);
  assert.equal(await field.evaluate((one) => one.shadowRoot.childElementCount), 0);
  await parent.evaluate((holder, one) => holder.appendChild(one).focus(), field);
  await type("<Mod+z><Mod+z>");
  assert.equal(await text(), "one two");

  await element.evaluate((old) => {
    const fresh = old.cloneNode(true);
    fresh.querySelector("textarea").value = "another";
    fresh.place = old.place;
    old.replaceWith(fresh);
  });
  assert.equal(await content.textContent(), "another");
  await element.locator("textarea").evaluate((box) => {
    box.value = "restored";
    box.dispatchEvent(new Event("input", { bubbles: true }));
  });
  assert.equal(await content.textContent(), "restored");
  await type("<End>!");
  await holds("restored!");

  const mounted = () =>
    page.evaluate(() => [...document.querySelectorAll("#more > *")].filter((one) => one.shadowRoot).length);
  await page.evaluate(() => {
    const fields = "<markdown-editor><textarea class=long></textarea></markdown-editor>".repeat(300);
    document.querySelector("main").insertAdjacentHTML("beforeend", `<div id="more">${fields}</div>`);
    document.querySelector("#more > :last-child").scrollIntoView();
  });
  await page.locator("#more > :last-child .cm-content").waitFor();
  assert.ok((await mounted()) < 30);
});

test("findings are underlined in place, and one click takes a replacement", async (t) => {
  const { page, element, content, start, text, type } = await openEditor(t);
  await start("Cheap tea, cheaper [tea](/cheap), so cheap. Only 19.90, not 119.90 or `19.90`.");
  await element.evaluate((field) => {
    field.findings = [
      { message: "“Cheap” is a banned term.", text: "Cheap", replacement: "affordable", blocks: true },
      { message: "“cheap” is a banned term.", text: "cheap", replacement: "affordable", blocks: true },
      { message: "This copies a fact.", text: "19.90", replacement: "{{product/sencha#price}}", blocks: false },
      { message: "It is too short.", blocks: true },
    ];
  });
  assert.deepEqual(await content.locator(".finding").allTextContents(), ["Cheap", "cheap", "19.90"]);
  await content.locator(".finding").last().hover();
  await element.getByRole("button", { name: "Quote the fact" }).click();
  await content.locator(".finding").first().click();
  await element.getByText("“Cheap” is a banned term.").waitFor();
  await screenshot(page, "markdown-finding");
  await type("<Tab><Enter>");
  assert.equal(
    await text(),
    "Affordable tea, cheaper [tea](/cheap), so cheap. Only {{product/sencha#price}}, not 119.90 or `19.90`.",
  );
  await content.locator(".finding").click();
  await type("x");
  assert.equal(await content.locator(".finding").count(), 0);
});

test("a real rule's finding reaches the editor while the person types", async (t) => {
  const check = { type: "banned_terms", settings: { terms: ["bargain"], replacement: "good value" } };
  const examples = [
    { values: { body: "A bargain" }, passes: false },
    { values: { body: "Tea" }, passes: true },
  ];
  const rule = { text: "No bargains.", kind: "style", scope: { types: ["post"] }, check, examples };
  const { element, content, type, holds } = await openEditor(t, {
    calls: [["propose_rule", { key: "bargains", rule }]],
  });
  await content.click();
  await type("<End> A bargain, this.");
  await content.locator(".finding", { hasText: "bargain" }).click();
  await element.getByRole("button", { name: "Write “good value”" }).click();
  await holds("Text. A good value, this.");
});

test("facts, entries and pictures are inserted from the search", async (t) => {
  const { page, element, content, tool, start, type, holds } = await openEditor(t);
  const choose = (name) => page.getByRole("dialog").getByRole("button", { name }).first().click();
  await start("Read «this» for ");
  await tool("Link to an entry or file").click();
  await choose(/Steeping/);
  await holds("Read [this](entry:post/brewing%20guide) for ");
  await type("<End><Mod+Shift+F>");
  await page.getByRole("dialog").locator('[data-value="{{product/sencha#price}}"]').click();
  await content.locator(".chip").waitFor();
  await tool("Picture from the library").click();
  await choose(/warm pot/);
  await content.getByRole("img", { name: "A warm pot" }).waitFor();
  await type("End");
  const opening = "Read [this](entry:post/brewing%20guide) for {{product/sencha#price}}\n\n";
  await holds(`${opening}![A warm pot](media:warm%20pot.png)\n\nEnd`);
  await content.getByRole("img", { name: "A warm pot" }).click();
  await screenshot(page, "markdown-picture");
  await element.getByRole("button", { name: "Remove" }).click();
  await holds(`${opening}\n\nEnd`);
});

test("the search for a link offers files, and as many entries of one type as it has room for", async (t) => {
  const posts = Array.from({ length: 20 }, (_, n) => ({ key: `menu-${n}`, values: { title: "Menu" } }));
  const { page, tool, start, holds } = await openEditor(t, {
    calls: [
      ["write_entries", { type: "post", entries: posts }],
      ["upload_media", { key: "the menu.txt", content_base64: btoa("Tea"), alt: "" }],
    ],
  });
  await start("See «the menu».");
  await tool("Link to an entry or file").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("searchbox").fill("menu");
  await until(async () => (await dialog.locator(".choice").count()) === 21);
  await dialog.getByRole("button", { name: /the menu.txt/ }).click();
  await holds("See [the menu](media:the%20menu.txt).");
});

test("the editor is told what is wrong with a name, and may ask about only so many", async (t) => {
  const { page } = await openEditor(t);
  const describe = (names) =>
    page.evaluate(async (names) => {
      const body = new URLSearchParams(names.map((name) => [name, ""]));
      const response = await fetch("/describe", { method: "POST", body });
      return response.ok ? response.json() : response.status;
    }, names);
  const problems = {
    "fact:product/sencha#price": undefined,
    "fact:product/sencha#weightless": /has no field “weightless”/,
    "fact:post/draft#title": /not of a type that holds facts/,
    "fact:a/b#c}} {{d/e#f": /names no fact/,
    "entry:post/brewing%20guide": undefined,
    "entry:_media/warm pot.png": /There is no entry/,
    "entry:": /There is no entry/,
    "media:%ff": /There is no file/,
    "served:logo.png": undefined,
    nothing: /names no fact, entry or file/,
  };
  const described = await describe(Object.keys(problems));
  for (const [name, problem] of Object.entries(problems))
    assert.match(described[name].problem ?? "", problem ?? /^$/, name);
  const many = (count) => Array.from({ length: count }, (_, index) => `media:${index}`);
  assert.equal(Object.keys(await describe(many(200))).length, 200);
  assert.equal(await describe(many(201)), 422);
  assert.equal(await describe([`media:${"a".repeat(3000)}`]), 422);
});

test("a text of 1 MB stays quick", async (t) => {
  const { page, element, content, start, type, text } = await openEditor(t);
  const long = `${ARTICLE}\n\n`.repeat(Math.ceil(2 ** 20 / ARTICLE.length));
  await start(`¦${long}`);
  await type("<Mod+End>## The end");
  await content.locator(".h2", { hasText: "The end" }).waitFor();
  assert.ok((await content.locator(".cm-line").count()) < 500);
  // The processor's time for the page, which other work on the machine does not add to.
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  const before = await busy();
  await type(" abc".repeat(10));
  const each = ((await busy()) - before) * 25;
  t.diagnostic(`${each.toFixed(0)} ms for each key`);
  assert.ok(each < 130, `${each} ms for each key`);
  const whole = `${long}## The end${" abc".repeat(10)}`;
  const sent = await element.locator("textarea").evaluate((box) => new FormData(box.form).get(box.name));
  assert.ok(sent === whole && (await text()) === whole);

  await type("<Mod+f>The end<Enter>");
  await element.locator(".cm-searchMatch-selected").waitFor();
});

test("without the bundle, the field is a plain text box that says why", async (t) => {
  const { page, element } = await openEditor(t);
  const body = 'export const absentBecause = "npm failed";';
  await page.route("**/editor.js", (route) => route.fulfill({ body, contentType: "text/javascript" }));
  await page.reload();
  await element.getByText("This server was built without the editor, because npm failed.").waitFor();
  await element.evaluate((field) => field.focus());
  await page.keyboard.type("More. ");
  assert.equal(await page.getByLabel(/^Body/).inputValue(), "More. Text.");
});
