// A word processor's habits, none of which may break the markup that the editor hides.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "./browser.js";
import { openEditor, table } from "./markdown-editor.js";

/** Each is the text before, the keys, and the text after. */
const KEYS = {
  "Backspace and Delete reach over marks": [
    ["a [link](/b)¦ c", "<Backspace>", "a [lin](/b) c"],
    ["a [link](/b)¦", "<Backspace><Backspace>X", "a [li](/b)X"],
    ["a ¦[link](/b)", "<Delete>X", "a X[ink](/b)"],
    ["a [¦link](/b)", "<Backspace>", "a[link](/b)"],
    ["[link¦](/b) c", "<Delete>", "[link](/b)c"],
    ["[a](/bc¦)", "<Backspace>d", "[a](/bd)"],
    ["a [b](/c)¦", "<Backspace>", "a "],
    ["**bold**¦", "<Backspace>X", "**bolX**"],
    ["**bold**¦", "<Shift+Backspace>", "**bol**"],
    ["**bold*¦*", "<Backspace>", "**bol**"],
    // Inside a hidden mark the page has no place for a cursor, so either side of it will do.
    ["**bold*¦*", "X", "**boldX**", "**bold**X"],
    ["¦**bold**", "<Delete>", "**old**"],
    ["***[ab](/c)***¦", "<Backspace>", "***[a](/c)***"],
    ["`ab`¦ ~~cd~~", "<Backspace><End><Backspace>", "`a` ~~c~~"],
    ["**a b**¦", "<Backspace>", "**a** "],
    ["**a b**¦", "<Backspace>c", "**a c**"],
    ["**a  \nb**¦", "<Backspace>", "**a**  \n"],
    ["**one two**¦", "<Mod+Backspace>", "**one** "],
    ["¦**one two**", "<Mod+Delete>", " **two**"],
    ["**a** ¦**b**", "<Backspace>", "**ab**"],
    ["**a**\n\n**¦b**", "<Backspace>", "**ab**"],
    ["**Note:** ¦b", "<Backspace>", "**Note**:b"],
    ["## **¦a**", "<Backspace>", "**a**"],
    ["a \\*¦", "<Backspace>", "a "],
    ["a <https://example.org>¦", "<Backspace>", "a "],
    ["**{{product/sencha#price}}**¦", "<Backspace>", ""],
    ["**a**¦", "<Mod+/><Backspace>", "**a*"],
  ],
  "Home and End go past a link at the line's edge": [
    ["a¦ [link](/b)", "<End>X", "a [link](/b)X"],
    ["a [link](/b)¦", "<End>X", "a [link](/b)X"],
    ["a¦ [**link**](entry:post/draft)", "<End>X", "a [**link**](entry:post/draft)X"],
    ["- [link](/b) a¦", "<Home>X", "- X[link](/b) a"],
    ["- [link](/b) a¦", "<Home><Home>X", "- X[link](/b) a"],
  ],
  "a style or a link goes with the last of its text": [
    ["a **«bold»** c", "<Backspace>", "a  c"],
    ["a **«bold»** c", "<Delete>X", "a **X** c"],
    ["a [«link»](/b) c", "<Mod+x>", "a  c"],
    ["a **[*«b»*](/c)** d", "<Delete>", "a  d"],
    ["a **b¦** c", "<Backspace>", "a  c"],
    ["a **«b»** c", "<Backspace><Mod+z>", "a **b** c"],
    ["**«one» two**", "<Delete>", " **two**"],
    ["**one «two»**", "<Enter>", "**one**\n\n"],
    ["a **«b»** c", " ", "a   c"],
  ],
  "a style is whole after every key": [
    ["¦", "<Mod+b>Note: <Tab>", "**Note:** "],
    ["¦", "<Mod+b>Note: this too", "**Note: this too**"],
    ["¦", "<Mod+b>Note: <Mod+b>this", "**Note:** this"],
    ["¦", "<Mod+b>Note:<Mod+b>this", "**Note**:this"],
    ["¦", "<Mod+b>a <Backspace>, b", "**a, b**"],
    ["¦", "<Mod+b><Tab>", ""],
    ["a ¦", "<Mod+b><ArrowLeft>b", "ab "],
    ["¦", "<Mod+b>one <Mod+i>two<Mod+i> three", "**one *two* three**"],
    ["¦", "<Mod+b>one <Mod+i>two <Mod+i>three", "**one *two* three**"],
    ["¦", "<Mod+b><Mod+i>one two <Mod+b>three", "***one two** three*"],
    ["¦", "<Mod+b>a <Mod+e>b c<Mod+e> d", "**a `b c` d**"],
    ["**one ¦three**", "<Mod+i>two <Mod+i>", "**one *two* three**"],
    ["¦", "<Mod+/><Mod+b>a", "**a**"],
    ["«a\n\nb»", "<Mod+x><Mod+b><Mod+v>", "a\n\nb"],
    ["__a¦__", " b", "__a b__"],
    ["**¦a**", " ", " **a**"],
    ["**a¦**", "<Shift+Enter>b", "**a**  \nb"],
    ["a\n¦\nb", "<Mod+b>cd", "a\n\n**cd**\n\nb"],
    ["¦", "**a: b** _c_ `d` [e](/f) g", "**a: b** _c_ `d` [e](/f) g"],
  ],
  "a selection that only touches the next block leaves it alone": [
    ["«one\n»\ntwo", "X", "X\n\ntwo"],
    ["«one\n\n»## two", "X", "X\n\n## two"],
    ["o«ne\n»\ntwo", "<Delete>", "o\n\ntwo"],
    ["one\n«\nt»wo", "X", "one\n\nXwo"],
    ["- «a\n»- b", "X", "- X\n- b"],
    ["- «a\n»- b", "<Delete>", "- b"],
    ["- a«b\n»- c", "<Delete>", "- ac"],
    ["## «a\n\n»b", "<Delete>", "b"],
    ["a«\n\n»## b", "<Delete>", "ab"],
  ],
  "a table keeps its shape": [
    [table("a«a,b»b", "c,d"), "<Delete>", table("a,b", "c,d")],
    [table("«a,b»", "c,d"), "<Backspace>X", table("X,", "c,d")],
    [table("a,«b", "c»,d"), "X", table("a,X", ",d")],
    [table("**a«a**,b»b", "c,d"), "<Mod+x>", table("**a**,b", "c,d")],
    [table("a¦,b", "c,d"), "<Mod+Delete><Mod+Delete>", table("a,b", "c,d")],
    [table("a,b¦", "c,d"), "<Mod+Delete>", table("a,b", "c,d")],
    [table("a,**¦b**", "c,d"), "<Backspace><Mod+Backspace>", table("a,**b**", "c,d")],
    [table("«a»,b", "c,d"), "|", table("\\|,b", "c,d")],
    [`o«ne\n\n${table("a»,b", "c,d")}`, "<Delete>", `o\n\n${table(",b", "c,d")}`],
    [`${table("a,b", "c,«d")}\n\n## o»ne`, "<Delete>", `${table("a,b", "c,")}\n\n## ne`],
    [`${table("a,«b", "c,d")}\n\no»ne`, "<Enter>", `${table("a,", ",")}\n\nne`],
    [`one\n\n${table("«a,b", "c,d»")}\n\ntwo`, "X", "one\n\nX\n\ntwo"],
    [`¦${table("a,b", "c,d")}`, "<Mod+a><Delete>", ""],
  ],
  "Home and End stay in the cell": [
    [table("a,b", "c¦c,d", "e,f"), "<Home><Home>X<End><End>Y", table("a,b", "XccY,d", "e,f")],
    [table("a,b", "c,d¦d", "e,f"), "<End>Y<Home>X", table("a,b", "c,XddY", "e,f")],
    [table("a,b", "c,d¦d"), "<Shift+Home>X<Shift+End>Y", table("a,b", "c,XY")],
  ],
  "what is copied, and what is pasted over, keeps its marks paired": [
    ["**a «b** c» d ", "<Mod+c><End><Mod+v>", "**a b** c d **b** c"],
    ["«a [b» c](/d) ", "<Mod+c><End><Mod+v>", "a [b c](/d) a [b](/d)"],
    ["«a **b »c** ", "<Mod+c><End><Mod+v>", "a **b c** a **b** "],
    ["[«a»](/b) c ", "<Mod+x><End><Mod+v>", " c [a](/b)"],
    ["**a «b» c** ", "<Mod+c><End><Mod+v>", "**a b c** b"],
    ["**«a»**", "<Mod+c><Mod+v><Mod+v>", "**aa**"],
    ["**«a»**", "<Mod+c><End><Mod+v>", "**aa**"],
    ["[«a»](/b)", "<Mod+c><Mod+v>", "[a](/b)"],
    [table("a¦,b", "c,d"), "<Mod+x>", table("a,b", "c,d")],
    [table("«a,b»", "c,d"), "<Mod+c><Tab><Mod+v>", table("a,b", "a,b")],
  ],
  "an exclamation mark does not make a link a picture": [
    ["Hi¦[a](/b)", "!", "Hi\\![a](/b)"],
    ["Hi! ¦[a](/b)", "<Backspace>", "Hi\\![a](/b)"],
    ["Hi!«a»", "<Mod+k>/b<Enter>", "Hi\\![a](/b)"],
    ["¦", "![a](/b)", "![a](/b)"],
  ],
};

test("keys break no hidden markup", async (t) => {
  const { tryKeys } = await openEditor(t);
  await tryKeys(KEYS);
});

test("a style that waits for its first letter shows on the toolbar, and takes composed text", async (t) => {
  const { page, start, type, holds, tool } = await openEditor(t);
  await start("a ¦");
  await type("<Mod+b>");
  assert.equal(await tool("Bold").getAttribute("aria-pressed"), "true");
  const session = await page.context().newCDPSession(page);
  for (const word of ["日本", "東京"]) {
    for (const text of ["に", "にほ"]) {
      await session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    }
    await session.send("Input.insertText", { text: word });
    await type(" ");
  }
  await holds("a **日本 東京** ");
});

/** The middle of a word's first letter on the screen. */
function placeOf(content, word) {
  return content.evaluate((holder, word) => {
    const texts = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
    while (!texts.nextNode().data.includes(word));
    const range = new Range();
    range.setStart(texts.currentNode, texts.currentNode.data.indexOf(word));
    range.setEnd(texts.currentNode, range.startOffset + 1);
    const { x, y, width, height } = range.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }, word);
}

/** Each is the text before, the word that is clicked, how often, and the text after X is typed. */
const CLICKS = [
  ["one\n\ntwo", "one", 3, "X\n\ntwo"],
  ["one\nmore\n\ntwo", "more", 3, "X\n\ntwo"],
  ["a\n\n## one\n\ntwo", "one", 3, "a\n\n## X\n\ntwo"],
  ["- one\n- two", "one", 3, "- X\n- two"],
  ["> **one** more\n\ntwo", "one", 3, "> X\n\ntwo"],
  [table("a,b", "c,one more", "e,f"), "one", 3, table("a,b", "c,X", "e,f")],
  ["so ***if it is*** true", "it", 2, "so ***if X is*** true"],
  ["so **if it is** true", "if", 2, "so **X it is** true"],
  ["so _if_ true", "if", 2, "so _X_ true"],
  ["[a¦b](/c) if it is", "it", 2, "[ab](/c) if X is"],
  [table("a,b", "c,one more"), "more", 2, table("a,b", "c,one X")],
];

test("a double click selects the word under it, and a triple click the text of its paragraph or cell", async (t) => {
  const { page, content, start, type, text } = await openEditor(t);
  const wrong = [];
  for (const [before, word, count, expected] of CLICKS) {
    await start(before);
    await page.mouse.move(...(await placeOf(content, word)));
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
    }
    await type("X");
    const got = await text();
    if (got !== expected) wrong.push(JSON.stringify({ before, word, expected, got }));
  }
  assert.deepEqual(wrong, []);
});

test("text that is dragged takes its marks along", async (t) => {
  const { page, content, start, holds } = await openEditor(t);
  await start("**one «two** three» four five");
  const [from, to] = [await placeOf(content, "three"), await placeOf(content, "five")];
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(to[0] - 2, to[1], { steps: 30 });
  await page.mouse.up();
  await holds("**one**  four **two** threefive");
});

test("a finding's replacement leaves no half of a mark", async (t) => {
  const { element, content, start, holds } = await openEditor(t);
  for (const [before, text, replacement, after] of [
    ["Real **bargain tea**", "Real **bargain", "good value", "Good value **tea**"],
    ["**A real** bargain", "real** bargain", "find", "**A find**"],
    ["A **cheap** tea", "cheap", "", "A  tea"],
  ]) {
    await start(before);
    await element.evaluate((field, finding) => Object.assign(field, { findings: [finding] }), {
      message: "No.",
      text,
      replacement,
    });
    await content.locator(".finding").last().click();
    await element.getByRole("button", { name: /^Write|^Remove it/ }).click();
    await holds(after);
  }
});

test("Replace all leaves facts and addresses alone, except in the source", async (t) => {
  const { element, start, type, holds } = await openEditor(t);
  const replaceAll = async (replacement) => {
    await type("<Mod+f>sencha");
    await element.getByRole("textbox", { name: "Replace" }).click();
    await type(replacement);
    await element.getByRole("button", { name: "Replace all" }).click();
  };
  const names = "{{product/sencha#price}} [sencha](entry:product/sencha)";
  const filler = "Text.\n\n".repeat(3000);
  await start(`¦sencha ${names}\n\n${filler}${names}`);
  await replaceAll("matcha");
  const mended = names.replace("[sencha]", "[matcha]");
  await holds(`matcha ${mended}\n\n${filler}${mended}`);
  await element.locator(".status").getByText("4 matches are in facts or addresses").waitFor();

  await start("¦a **sencha** b");
  await replaceAll("");
  await holds("a  b");

  await start(`¦${names}`);
  await type("<Mod+/>");
  await replaceAll("matcha");
  await holds(names.replaceAll("sencha", "matcha"));

  await start("¦**sencha** sencha, sencha");
  await type("<Mod+f>sencha<Enter>");
  await element.getByRole("textbox", { name: "Replace" }).click();
  await type("tea <Enter><Enter>");
  await holds("**tea**  tea , sencha");
});

test("Ctrl+S in the link dialog saves the link too", async (t) => {
  const { page, content, type, holds } = await openEditor(t, { body: "Tea" });
  await content.click();
  await type("<Mod+a><Mod+k><Mod+s>");
  await page.getByRole("dialog").waitFor();
  const form = await page.locator("form:has(markdown-editor)").first().elementHandle();
  await type("example.org<Mod+s>");
  await until(() => form.evaluate((old) => !old.isConnected));
  await holds("[Tea](https://example.org)");
});

test("a line break that a reader will not see is marked", async (t) => {
  const { content, start } = await openEditor(t);
  await start("one\ntwo  \nthree\\\nfour\n\n- five\n  six\n- seven");
  assert.deepEqual(await content.locator(".runs-on").allTextContents(), ["one", "five"]);
});

test("a change to the text box is undone in a step of its own", async (t) => {
  const { element, start, type, holds } = await openEditor(t);
  await start("¦");
  await type("Mine");
  await element.locator("textarea").evaluate((box) => {
    box.value = "Theirs";
    box.dispatchEvent(new Event("input", { bubbles: true }));
  });
  await type("<End>!<Mod+z>");
  await holds("Theirs");
  await type("<Mod+z>");
  await holds("Mine");
});

test("what is typed after a click behind a line's last link is not part of the link", async (t) => {
  const { content, start, type, holds } = await openEditor(t);
  await start("¦a\n\nSee [this](/b)");
  await content.locator(".cm-line").last().click();
  await type(".");
  await holds("a\n\nSee [this](/b).");
});
