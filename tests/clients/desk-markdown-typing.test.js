// What keys and tools write in the Markdown editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openEditor } from "./markdown-editor.js";

const TABLE = "| a | b |\n| --- | --- |\n| c | d |";
const tableAt = (cell, marked) => TABLE.replace(` ${cell} `, ` ${marked} `);

/** Each is the text before, the keys, and the text after. */
const CASES = {
  "Enter makes a paragraph, and Backspace and Delete join two": [
    ["one¦", "<Enter>two", "one\n\ntwo"],
    ["one¦ two", "<Enter>X", "one\n\nXtwo"],
    ["one¦", "<Shift+Enter>two", "one  \ntwo"],
    ["one  \n¦two", "<Backspace>", "onetwo"],
    ["one\n\n¦two", "<Backspace>X", "oneXtwo"],
    ["one¦\n\n## two", "<Delete>X", "oneXtwo"],
    ["one¦", "<Enter><Backspace>X", "oneX"],
    ["one\n¦\ntwo", "new", "one\n\nnew\n\ntwo"],
    ["o«n»e", "<Enter>", "o\n\ne"],
    ["**bold¦ text**", "<Enter>X", "**bold**\n\nX**text**"],
    ["**bold¦**", "<Enter>X", "**bold**\n\nX"],
    ["[a¦ b](/c) d", "<Enter>", "[a b](/c)\n\nd"],
  ],
  "a heading's mark is never in the cursor's way": [
    ["¦", "## Title<Enter>Text", "## Title\n\nText"],
    ["## Title¦", "<Home>X", "## XTitle"],
    ["a\n\n## Title¦", "<Home><Home>X", "a\n\n## XTitle"],
    ["a\n## ¦Title", "<ArrowLeft>X", "aX\n## Title"],
    ["a¦\n## Title", "<ArrowRight>X", "a\n## XTitle"],
    ["a\n\n## Title¦", "<Shift+Home>X", "a\n\n## X"],
    ["## ¦Title", "<Backspace>", "Title"],
    ["## ¦Title", "<Enter>X", "\n\n## XTitle"],
    ["Title¦", "<Mod+Alt+2>X", "## TitleX"],
    ["## Title¦ ##", "<Mod+Alt+3>", "### Title"],
    ["Title¦\n=====\n\nText", "<Mod+Alt+0>", "Title\n\nText"],
    ["> - Title¦", "<Mod+Alt+1>", "> - # Title"],
    ["¦", "#hashtag", "#hashtag"],
  ],
  "lists go on, nest and end": [
    ["¦", "- a<Enter>b<Enter><Enter>c", "- a\n- b\n\nc"],
    ["¦", "1. a<Enter>b", "1. a\n2. b"],
    ["- a\n- b¦", "<Mod+]><Enter>c<Enter><Enter>d", "- a\n  - b\n  - c\n- d"],
    ["1. a\n2. b¦\n   more", "<Mod+]>", "1. a\n   1. b\n      more"],
    ["- a\n  - b¦\n    - c", "<Mod+[>", "- a\n- b\n  - c"],
    ["- a\n- ¦b\n- c", "<Backspace>X", "- a\n\nXb\n\n- c"],
    ["- a¦", "<Shift+Enter>b", "- a  \n  b"],
    ["«a\n\nb\n\nc»", "<Mod+Shift+7>", "1. a\n2. b\n3. c"],
    ["«- a\n- b»", "<Mod+Shift+8>", "a\n\nb"],
    ["- a¦\n  - b", "<Mod+Shift+7>", "1. a\n   - b"],
    ["a\n\n¦", "<Mod+Shift+8>b", "a\n\n- b"],
    ["a\n¦\nc", "<Mod+Shift+8>b", "a\n\n- b\n\nc"],
    ["¦", "*a* b", "*a* b"],
  ],
  "quotations and code go on and end": [
    ["¦", "> a<Enter>b<Enter><Enter>c", "> a\n>\n> b\n\nc"],
    ["a¦\nb", "<Mod+Shift+9>", "> a\n> b"],
    ["> a¦\n> b", "<Mod+Shift+9>", "a\nb"],
    ["> ¦a", "<Backspace>", "a"],
    ["> a\n>\n> ¦b", "<Backspace>", "> ab"],
    ["¦", "```js<Enter>  a<Enter>b", "```js\n  a\n  b\n```"],
    ["```\na¦\n```", "<Enter><Enter><Enter>b", "```\na\n```\n\nb"],
    ["```\n¦a\n```", "<Backspace>", "a"],
    ["```\na¦\n```", "<ArrowDown><ArrowDown>b", "```\na\n```\n\nb"],
    ["```\na\n```\n\n¦b", "<Backspace>", "```\na\n```\n\nb"],
    ["a\n\n---\n\n¦b", "<Backspace><Backspace>", "a\n\n\n\nb"],
  ],
  "bold, italic and code go on and off": [
    ["a «word »b", "<Mod+b>", "a **word** b"],
    ["a «word» b", "<Mod+b><Mod+i>", "a ***word*** b"],
    ["a «word» b", "<Mod+b><Mod+i><Mod+b>", "a *word* b"],
    ["a wo¦rd", "<Mod+i>X", "a *woXrd*"],
    ["a __wo¦rd__", "<Mod+b>", "a word"],
    ["**one «two» three**", "<Mod+b>", "**one** two **three**"],
    ["«a **b** c»", "<Mod+b>", "**a b c**"],
    ["«- a\n- b»", "<Mod+b>", "- **a**\n- **b**"],
    ["«a [b» c](/d)", "<Mod+b>", "**a [b c](/d)**"],
    ["a ¦", "<Mod+b>b<Mod+b> c", "a **b** c"],
    ["¦", "<Mod+b>b <Mod+b>c", "**b** c"],
    ["¦", "<Mod+b>b <Enter>c", "**b**\n\nc"],
    ["¦", "<Mod+i>b<Mod+i> c", "*b* c"],
    ["a ¦", "<Mod+b><Mod+b>b", "a b"],
    ["«a`b»", "<Mod+e>", "`` a`b ``"],
    ["«a»", "<Mod+Shift+X>", "~~a~~"],
    ["«a»", "<Mod+b><Mod+z>", "a"],
  ],
  "a selection that is typed over or deleted leaves no half of a mark": [
    ["## He«ad\n\n**bold** and [li»nk](/a) x", "Z", "## HeZ[nk](/a) x"],
    ["a«\n\n- b» {{product/sencha#price}} &amp;", "Z", "aZ {{product/sencha#price}} &amp;"],
    ["**bo«ld** and *ita»lic*", "Z", "**boZ***lic*"],
    ["a [li«nk](/a) b» c", "<Backspace>", "a [li](/a) c"],
    ["a [«link](/a) b» c", "<Delete>Z", "a Z c"],
    ["a« **bold»** c", "<Backspace>", "a c"],
    ["**«bold»**", "Z", "**Z**"],
    ["«a»", "<Mod+u>", "a"],
  ],
  "a fact or a picture is one step, and goes whole": [
    ["a {{product/sencha#price}}¦", "<Backspace>", "a "],
    ["a {{product/sencha#price}}¦", "<ArrowLeft>X", "a X{{product/sencha#price}}"],
    ["¦![a](media:warm%20pot.png) b", "<Delete>", " b"],
    ["\\{{a/b#c}}¦", "<Backspace>", "\\{{a/b#c}"],
    ["`{{a/b#c}}¦`", "<Backspace>", "`{{a/b#c}`"],
  ],
  "a table is edited in its cells": [
    [tableAt("a", "a¦"), "<Tab>X<Tab>Y<Shift+Tab>Z", "| a | Z |\n| --- | --- |\n| Y | d |"],
    [tableAt("a", "a¦"), "<ArrowRight>X", tableAt("b", "Xb")],
    [tableAt("b", "b¦"), "<ArrowRight>X", tableAt("c", "Xc")],
    [tableAt("c", "¦c"), "<ArrowLeft>X", tableAt("b", "bX")],
    [tableAt("b", "¦b"), "<ArrowDown>X", tableAt("d", "Xd")],
    [tableAt("d", "¦d"), "<ArrowUp>X", tableAt("b", "Xb")],
    [tableAt("d", "¦d"), "<Backspace><Delete><Delete><Backspace>X", tableAt("d", "X")],
    [tableAt("d", "d¦"), " e<Backspace><Backspace>|f", tableAt("d", "d\\|f")],
    [tableAt("d", "d¦"), "<Enter>e<Tab>f<Enter><Enter>g", `${TABLE}\n| e | f |\n\ng`],
    [tableAt("d", "d¦"), "<Tab>e<Tab>f", `${TABLE}\n| e | f |`],
    [tableAt("d", "d¦"), "<Tab><Tab><Tab>e", `${TABLE}\n|  |  |`],
    [tableAt("d", "d¦"), "<Enter><Backspace>X", tableAt("c", "cX")],
    [tableAt("d", "d¦"), "<ArrowDown>e", `${TABLE}\n\ne`],
    [`${TABLE}\n\n¦e`, "<Backspace>X", `${tableAt("d", "dX")}\n\ne`],
    ["¦", "| a | b |<Enter>| --- | --- |<Enter>c<Tab>d", TABLE],
  ],
  "in the source, keys are plain": [
    ["## a¦", "<Mod+/><Enter>b", "## a\nb"],
    ["## ¦a", "<Mod+/><Backspace>", "##a"],
  ],
};

/** Each is the text before, the button, the keys after it, and the text after. */
const BUTTONS = [
  ["a¦", "Table", "X<Tab><Tab>Y", "a\n\n| X | Heading |\n| --- | --- |\n| Y |  |\n|  |  |"],
  ["a¦ b", "Dividing line", "X", "a\n\n---\n\nXb"],
  ["a¦\n\nb", "Dividing line", "X", "a\n\n---\n\nX\n\nb"],
  ["## ¦a", "Dividing line", "X", "---\n\n## Xa"],
  ["¦", "Block of code", "a", "```\na\n```"],
  ["> a¦", "Block of code", "X", "> ```\n> aX\n> ```"],
  [tableAt("a", "a¦"), "Add row", "X", "| a | b |\n| --- | --- |\n| X |  |\n| c | d |"],
  [tableAt("a", "a¦"), "Add column", "X", "| a | X | b |\n| --- | --- | --- |\n| c |  | d |"],
  ["a | b¦\n--- | ---", "Add column", "X", "a | b| X |\n--- | ---| --- |"],
  [tableAt("d", "d¦"), "Delete row", "X", "| a | bX |\n| --- | --- |"],
  [tableAt("c", "c¦"), "Delete column", "X", "| b |\n| --- |\n| dX |"],
  [tableAt("a", "a¦"), "Delete table", "", ""],
  ["a [b¦ c](/d) e", "Unlink", "", "a b c e"],
  ["«a»", "Link to the web", "example.com/a (b)<Enter>X", "[a](https://example.com/a%20%28b%29)X"],
  ["Hi!¦", "Link to the web", "a@example.com<Tab>[Write]<Enter>", "Hi! [\\[Write\\]](mailto:a@example.com)"],
  ['[a¦b](/c "d")', "Change", "/e<Enter>", '[ab](/e "d")'],
  ["a¦", "Link to the web", "javascript:1<Enter><Escape>X", "aX"],
  ["«![a](media:warm%20pot.png)»", "Alt text", "A *pot*<Enter>", "![A \\*pot\\*](media:warm%20pot.png)"],
];

test("keys and tools write the Markdown that a person means", async (t) => {
  const { page, element, start, type, text, tryKeys } = await openEditor(t);

  await tryKeys(CASES);

  await t.test("an input method composes text", async () => {
    const session = await page.context().newCDPSession(page);
    for (const [before, expected] of [
      ["- ¦", "- 日本!"],
      [tableAt("c", "¦"), tableAt("c", "日本!")],
      ["## a«\n\nb» {{product/sencha#price}}", "## a日本! {{product/sencha#price}}"],
    ]) {
      await start(before);
      for (const text of ["に", "にほ"]) {
        await session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
      }
      await session.send("Input.insertText", { text: "日本" });
      await type("!");
      assert.equal(await text(), expected);
    }
  });

  await t.test("buttons insert and change", async () => {
    const wrong = [];
    for (const [before, name, keys, expected] of BUTTONS) {
      await start(before);
      const more = element.getByRole("button", { name: "More tools" });
      if (await more.isVisible()) await more.click();
      await element.getByRole("button", { name, exact: true }).click();
      await type(keys);
      const got = await text();
      if (got !== expected) wrong.push(JSON.stringify({ before, name, expected, got }));
    }
    assert.deepEqual(wrong, []);
  });
});
