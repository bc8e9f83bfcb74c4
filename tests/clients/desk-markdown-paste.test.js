// What is pasted or dropped into the Markdown editor. A request to another origin, or a report by the content security
// policy, fails each test.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawPicture, openEditor } from "./markdown-editor.js";

const wordItem = (list, level, marker, text) => `<p class=MsoListParagraphCxSpMiddle style='text-indent:-18.0pt;
mso-list:${list} level${level} lfo1'><![if !supportLists]><span style='font-family:Symbol'><span
style='mso-list:Ignore'>${marker}<span style='font:7.0pt "Times New Roman"'>&nbsp;&nbsp; </span></span></span><![endif]>${text}<o:p></o:p></p>`;

const WORD = `<html xmlns:o="urn:schemas-microsoft-com:office:office"><head>
<link rel=File-List href="file:///C:/clip_filelist.xml"><!--[if gte mso 9]><xml><w:View>Normal</w:View></xml><![endif]-->
<style><!-- p.MsoNormal {margin:0cm} --></style></head><body lang=EN-GB><!--StartFragment-->
<h1><b>1. Brewing</b><o:p></o:p></h1>
<p class=MsoNormal>Use <b style='mso-bidi-font-weight:normal'>cool </b><b><span lang=EN-US>water</span></b>,
<i>always</i>.<o:p></o:p></p>
<p class=MsoNormal><o:p>&nbsp;</o:p></p>
${wordItem("l0", 1, "·", "A pot")}
${wordItem("l0", 2, "o", "of clay")}
${wordItem("l0", 1, "·", "A timer")}
${wordItem("l1", 1, "1.", "Warm it")}
${wordItem("l1", 2, "a.", "gently")}
${wordItem("l1", 1, "2.", "Wait")}
<table class=MsoTableGrid><tr><td><p class=MsoNormal><b>Tea</b></p></td><td><p class=MsoNormal><b>Water</b></p></td></tr>
<tr><td><p>Sencha | new</p><p>crop</p></td><td><p><o:p>&nbsp;</o:p></p></td></tr></table>
<p class=MsoNormal><![if !vml]><img src="file:///C:/clip_image002.png"><![endif]></p>
<!--EndFragment--></body></html>`;

const span = (text, style = "") =>
  `<span style="font-weight:400;font-style:normal;white-space:pre-wrap;${style}">${text}</span>`;
const item = (text) => `<li dir="ltr" aria-level="1"><p dir="ltr" role="presentation">${span(text)}</p></li>`;
const DOCS = `<meta charset="utf-8"><b style="font-weight:normal;" id="docs-internal-guid-1"><h2>${span("Leaves")}</h2>
<p>${span("Plain ")}${span("bold ", "font-weight:700")}${span("both", "font-weight:700;font-style:italic")}${span(" ")}<a
href="https://example.org/a">${span("a link", "text-decoration:underline")}</a>${span(" gone", "text-decoration:line-through")}</p><br>
<ul>${item("One")}<ul>${item("Inner")}</ul>${item("Two")}</ul></b><br class="Apple-interchange-newline">`;

const PAGE = `<base href="https://example.org/"><link rel=stylesheet href="https://example.org/a.css"><style>p{color:red}</style>
<script>throw new Error("ran")</script><iframe src="https://example.org/f"></iframe><p hidden>Unseen</p>
<figure><img src="https://example.org/cat (1).png" alt="A [cat]" onerror="throw 1"><figcaption>Ours</figcaption></figure>
<blockquote><p>One<br>two</p></blockquote><ol start="3"><li>Three</li><li><p>Four</p><pre>x</pre></li></ol>
<pre><code class="language-js">a *b*\n  {{a/b#c}}\n</code></pre>`;

/** Each is the HTML, and its Markdown. */
const CONVERSIONS = [
  [
    WORD,
    "# 1. Brewing\n\nUse **cool water**, *always*.\n\n- A pot\n  - of clay\n- A timer\n\n1. Warm it\n   1. gently\n2. Wait\n\n" +
      "| Tea | Water |\n| --- | --- |\n| Sencha \\| new crop |  |",
  ],
  [DOCS, "## Leaves\n\nPlain **bold *both*** [a link](https://example.org/a) ~~gone~~\n\n- One\n  - Inner\n- Two"],
  [
    PAGE,
    "![A \\[cat\\]](https://example.org/cat%20%281%29.png)\n\nOurs\n\n> One  \n> two\n\n3. Three\n4. Four\n\n   ```\n   x\n   ```\n\n" +
      "```js\na *b*\n  {{a/b#c}}\n```",
  ],
  [
    "<p>{{product/sencha#price}} <span>{</span><span>{a/b#c}}</span> {{{a/b#c}}} {{name}</p>",
    "\\{{product/sencha#price}} \\{{a/b#c}} {\\{{a/b#c}}} {{name}",
  ],
  [
    '<a href="https://example.org/{{a/b#c}}">x</a> <a href="entry:post/draft">y</a> <a href="javascript:1">z</a>',
    "[x](https://example.org/%7B%7Ba/b#c%7D%7D) y z",
  ],
  [
    "<p>1. a*b snake_case _c_ &lt;b&gt; &amp;amp; [d](media:e)</p><p># f</p>",
    "1\\. a\\*b snake_case \\_c\\_ \\<b> \\&amp; \\[d\\](media:e)\n\n\\# f",
  ],
  ["<p><b>Note:</b>this <code>a`b</code> 5&nbsp;kg</p>", "**Note**:this ``a`b`` 5\u00a0kg"],
  ["<table><tr><td><h1>Only layout</h1><p>Text</p></td></tr></table>", "# Only layout\n\nText"],
];

test("formatted text becomes clean Markdown", async (t) => {
  const { element, start, transfer, text } = await openEditor(t);
  for (const [html, markdown] of CONVERSIONS) {
    await start("¦");
    await transfer("paste", { "text/html": html, "text/plain": "plain" });
    assert.equal(await text(), markdown);
    if (html === WORD) await element.locator(".status").getByText("One picture was not on the clipboard.").waitFor();
  }
});

const html = (markup) => ({ "text/html": markup, "text/plain": "plain" });
const plain = (text) => ({ "text/plain": text });

/** Each is the text before, what is pasted, and the text after. */
const PLACES = [
  ["a ¦b", html("<b>new</b> "), "a **new** b"],
  ["a¦ b", html("<h2>Title</h2><p>Text</p>"), "a\n\n## Title\n\nText\n\nb"],
  ["> a¦", html("<p>b</p><p>c</p>"), "> a\n>\n> b\n>\n> c"],
  ["```\n¦\n```", html("<b>new</b>"), "```\nplain\n```"],
  ["| a¦ | b |\n| - | - |", html("<p>x|y</p><p>z</p>"), "| ax\\|y z | b |\n| - | - |"],
  ["¦", plain("**a** {{a/b#c}}\r\nb"), "**a** {{a/b#c}}\nb"],
  ["¦", html('<div style="font-family: Menlo, monospace;white-space: pre;"><div>plain</div></div>'), "plain"],
  ["a «b»", plain("https://example.org/c"), "a [b](https://example.org/c)"],
  ["a ¦", plain("https://example.org/c"), "a <https://example.org/c>"],
  ["[a](¦", plain("https://example.org/c"), "[a](https://example.org/c"],
  ["¦", html(`${"<div>".repeat(20_000)}deep`), "plain"],
];

test("what is pasted fits its place, and is undone in one step", async (t) => {
  const { start, transfer, text, type } = await openEditor(t);
  for (const [before, data, after] of PLACES) {
    await start(before);
    await transfer("paste", data);
    assert.equal(await text(), after);
    await type("<Mod+z>");
    assert.equal(await text(), before.replace(/[¦«»]/g, ""));
  }
});

test("what is cut from the editor is pasted back as it was", async (t) => {
  const body = "## Title\n\n{{product/sencha#price}} \\{{a/b#c}} __bold__\n\n![A pot](media:warm%20pot.png)";
  const { content, type, holds } = await openEditor(t, { body });
  await content.getByText("Title").click();
  await type("<Mod+a><Mod+x>");
  await holds("");
  await type("<Mod+v>");
  await holds(body);
});

test("a file that is dropped, pasted or chosen is uploaded, and goes where it was put", async (t) => {
  const { page, element, content, start, transfer, type, holds, tool } = await openEditor(t);
  const bytes = await drawPicture(page, 200, 100);
  const dialog = page.getByRole("dialog");
  async function upload(alt) {
    if (alt) await dialog.getByLabel("Alt text").fill(alt);
    await dialog.getByRole("button", { name: "Upload", exact: true }).click();
  }

  await start("One\n\nTwo¦");
  const { x, y, width, height } = await content.getByText("One").boundingBox();
  await transfer("drop", {}, [["leaf.png", bytes]], { clientX: x + width - 5, clientY: y + height / 2 });
  await content.getByText("Uploading leaf.png…").waitFor();
  await holds("One\n\nTwo");
  // The text changes while the file is on its way.
  await element.locator("textarea").evaluate((box) => {
    box.value = `Zero\n\n${box.value}`;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  });
  await upload("A leaf");
  await content.getByRole("img", { name: "A leaf" }).evaluate((image) => image.decode());
  await type("More");
  await holds("Zero\n\nOne\n\n![A leaf](media:leaf.png)\n\nMore\n\nTwo");

  await start("Text¦");
  await transfer("paste", { "text/html": '<img src="https://example.org/cup.png">' }, [["cup.png", bytes]]);
  await dialog.waitFor();
  await type("<Escape>");
  await content.locator(".uploading").waitFor({ state: "detached" });
  await holds("Text");

  await start("¦");
  await transfer("paste", html(`<p>Before</p><p><img src="data:image/png;base64,${bytes}"></p><p>After</p>`));
  await upload("Inside");
  await holds("Before\n\n![Inside](media:pasted-1.png)\n\nAfter");

  await start("See ¦");
  const more = tool("More tools");
  if (await more.isVisible()) await more.click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), tool("Upload a picture or file").click()]);
  await chooser.setFiles({ name: "menu.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF-1.4\n") });
  await upload();
  await holds("See [menu.pdf](media:menu.pdf)");
});
