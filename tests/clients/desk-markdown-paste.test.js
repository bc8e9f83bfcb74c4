// What is pasted or dropped into the Markdown editor. A request to another origin, or a report by the content security
// policy, fails each test.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawPicture, openEditor, table } from "./markdown-editor.js";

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

const REVIEWED = `<p class=MsoNormal>It <a style='mso-comment-reference:A_1'>costs</a><span class=MsoCommentReference><![if
!supportAnnotations]><a class=msocomanchor href="#_msocom_1">[A1]</a><![endif]><span
style='mso-special-character:comment'>&nbsp;</span></span> <span class=msoDel><del cite="mailto:Ann">9</del></span><span
class=msoIns><ins cite="mailto:Ann">12</ins></span> euros, not <del>15</del>.</p>
<div style='mso-element:comment-list'><hr class=msocomoff><div style='mso-element:comment'><div class=msocomtxt>
<p class=MsoCommentText>Too dear?</p></div></div></div>`;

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
  [
    "<table><caption>Our <i>teas</i></caption><tr><th>Kind<th>Tea<th>Price<tr><td rowspan=2>Green<td>Sencha<td>9" +
      "<tr><td>Matcha<td rowspan=2>12<tr><td colspan=2>Others</table>",
    `Our *teas*\n\n${table("Kind,Tea,Price", "Green,Sencha,9", ",Matcha,12", "Others,,")}`,
  ],
  [
    "<table><thead><tr><th rowspan=9>a<th>b<th>c</thead><tbody><tr><td rowspan=0 colspan=2>d<td>e<tr><td>f</table>",
    table("a,b,c", "d,,e", ",,f"),
  ],
  [
    "<p>10<sup>6</sup> €19<sup>90</sup> H<sub>2</sub>O 10<sup>-<span>3</span></sup> <b>m<sup>2</sup></b> 1<sup>st</sup> " +
      "2<sup>n+1 </sup>2<sup>1.5</sup> V<sub>CC</sub> Tea<sup>®</sup> 1990<sup>[4]</sup></p>",
    "10⁶ €19⁹⁰ H₂O 10⁻³ **m²** 1st 2ⁿ⁺¹ 2^(1.5) V\\_(CC) Tea® 1990\\[4\\]",
  ],
  [
    `<p>${span("10", "vertical-align:baseline")}${span(span("6"), "vertical-align:super")} CO${span("2", "vertical-align: sub")}` +
      ' 5<sup style="vertical-align:baseline;top:-0.5em"><a href="https://example.org/n">1</a></sup></p>',
    "10⁶ CO₂ 5[¹](https://example.org/n)",
  ],
  [REVIEWED, "It costs 12 euros, not ~~15~~."],
  ['<p>New!<a href="https://example.org/">Tea</a></p>', "New\\![Tea](https://example.org/)"],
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
  ["**a «b** c»", plain("X"), "**a X**"],
  ["«a [b» c](/d)", html("<i>X</i>"), "*X*[ c](/d)"],
  ["«a **b» c**", html("<p>X</p><p>Y</p>"), "X\n\nY\n\n**c**"],
  ["**a¦c**", html("<b>b</b>"), "**abc**"],
  ["**a¦b** c", plain("X\n\nY"), "**ab**\n\nX\n\nY\n\nc"],
  ["Hi!¦", plain("[a](/b)"), "Hi\\![a](/b)"],
  ["Hi!«a»", plain("https://example.org/c"), "Hi\\![a](https://example.org/c)"],
  ["- a\n- ¦", html("<ul><li>b<ul><li>c</ul><li>d</ul>"), "- a\n- b\n  - c\n- d"],
  ["- a\n- «b»", plain("- c\n- d\n"), "- a\n- c\n- d"],
  ["1. a\n2. ¦", plain("- b\n  - c\n- d"), "1. a\n2. b\n   - c\n3. d"],
  ["> - a\n>   - ¦d", html("<ol><li>b<li>c</ol>"), "> - a\n>   - b\n>   - c\n>   - d"],
  ["* a¦\n* c", plain("- b"), "* a\n* b\n* c"],
  [
    table("a,b", "¦,"),
    html("<table><tr><td>1<td><b>2</b><tr><td>3<td>4|5</table>"),
    table("a,b", "1,**2**", "3,4\\|5"),
  ],
  [table("a,b", "c,¦d", "e,f"), plain("1\t2\r\n"), table("a,b,", "c,1,2", "e,f,")],
  [table("a,b¦", "c,d"), html("<table><tr><td>1<tr><td>2<tr><td>3</table>"), table("a,1", "c,2", ",3")],
  [table("a,b", "¦c,d"), plain(table("1,2", "3,4")), table("a,b", "1,2", "3,4")],
  [table("a,b", "c¦,d"), html("<table><tr><td>1</table>"), table("a,b", "c1,d")],
  [table("«a,b»", "c,d"), plain("X"), table("X,", "c,d")],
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
