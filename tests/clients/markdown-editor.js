// A form with a Markdown field, for the tests of its editor.

import assert from "node:assert/strict";
import { openDesk } from "./browser.js";

const FIELDS = [
  { name: "title", type: "text", required: true },
  { name: "body", type: "markdown" },
];

/** A Markdown table, from rows whose cells are parted by commas. */
export function table(...written) {
  const [header, ...rows] = written.map((row) => row.split(","));
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** A PNG of this size, in base64. */
export function drawPicture(page, width, height) {
  return page.evaluate(
    (size) => {
      const canvas = Object.assign(document.createElement("canvas"), size);
      const pen = canvas.getContext("2d");
      pen.fillStyle = "darkseagreen";
      pen.fillRect(0, 0, size.width, size.height);
      return canvas.toDataURL().split(",")[1];
    },
    { width, height },
  );
}

/** The demo, with a picture, a post `brewing guide` to link to, and the form of the post `draft` open. */
export async function openEditor(t, { body = "Text.", calls = [], ...options } = {}) {
  const desk = await openDesk(t, { viewport: { width: 1280, height: 860 }, ...options });
  const { site, page } = desk;
  await site.publish([
    ["create_content_type", { slug: "post", name: "Post", definition: { fields: FIELDS } }],
    ["update_settings", { settings: { site_url: "https://example.com", types: { post: { url: "/journal/{key}" } } } }],
    ["upload_media", { key: "warm pot.png", content_base64: await drawPicture(page, 900, 400), alt: "A warm pot" }],
    ["create_entry", { type: "post", key: "brewing guide", values: { title: "Steeping" } }],
    ["create_entry", { type: "post", key: "draft", values: { title: "Draft", body } }],
    ...calls,
  ]);
  // CodeMirror catches what its extensions throw, and only logs it.
  const crashes = [];
  page.on("console", (line) => /^(\w*Error|CodeMirror)/.test(line.text()) && crashes.push(line.text()));
  t.after(() => assert.deepEqual(crashes, []));
  await page.goto("/edit/post?key=draft");
  const element = page.locator("markdown-editor").first();
  const content = element.locator(".cm-content");
  await content.waitFor();
  const text = () => element.locator("textarea").evaluate((box) => box.value);
  const tool = (name) => element.getByRole("toolbar").getByRole("button", { name, exact: true });

  /** Puts a new field in the old one's place, with the cursor at `¦`, or with `«this»` selected. */
  async function start(marked) {
    const from = marked.search(/[¦«]/);
    const to = marked.includes("»") ? marked.indexOf("»") - 1 : from;
    await element.evaluate(
      (old, [value, from, to]) => {
        const fresh = document.createElement("markdown-editor");
        const box = fresh.appendChild(old.querySelector("textarea").cloneNode());
        box.removeAttribute("dir");
        box.value = value;
        old.replaceWith(fresh);
        if (from >= 0) box.focus();
        box.setSelectionRange(from, to);
        fresh.mount();
      },
      [marked.replace(/[¦«»]/g, ""), from, to],
    );
    // CodeMirror notices the focus 10 ms later, and only then shows the marks at the cursor.
    if (from >= 0) await element.locator(".cm-focused").waitFor();
  }

  /** Types the text, and presses each key that is named in `<angle brackets>`. */
  async function type(keys) {
    for (const [index, part] of keys.split(/<([A-Z][^<>]*)>/).entries()) {
      if (index % 2 === 1) await page.keyboard.press(part.replace("Mod", "ControlOrMeta"));
      else await page.keyboard.type(part);
    }
  }

  /** Pastes or drops `data`, which is by media type, and `files`, each a name and its bytes in base64. */
  function transfer(how, data, files = [], at = {}) {
    return content.evaluate(
      (target, [how, data, files, at]) => {
        const carried = new DataTransfer();
        for (const [type, value] of Object.entries(data)) carried.setData(type, value);
        for (const [name, base64] of files) {
          const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
          carried.items.add(new File([bytes], name, { type: name.endsWith(".png") ? "image/png" : "text/plain" }));
        }
        const options = { bubbles: true, cancelable: true, composed: true, ...at };
        const event =
          how === "paste"
            ? new ClipboardEvent(how, { ...options, clipboardData: carried })
            : new DragEvent(how, { ...options, dataTransfer: carried });
        target.dispatchEvent(event);
      },
      [how, data, files, at],
    );
  }

  /** Waits until the text box holds this. */
  async function holds(expected) {
    const box = await element.locator("textarea").elementHandle();
    await page.waitForFunction(([box, expected]) => box.value === expected, [box, expected]).catch(() => {});
    assert.equal(await text(), expected);
  }

  /** Runs each named group of `[text before, keys, text after]` as a test of its own. Further texts are right too. */
  async function tryKeys(groups) {
    for (const [name, cases] of Object.entries(groups)) {
      await t.test(name, async () => {
        const wrong = [];
        for (const [before, keys, ...expected] of cases) {
          await start(before);
          await type(keys);
          const got = await text();
          if (!expected.includes(got)) wrong.push(JSON.stringify({ before, keys, expected, got }));
        }
        assert.deepEqual(wrong, []);
      });
    }
  }

  return { ...desk, tryKeys, element, content, text, tool, start, type, transfer, holds };
}
