// Headings, lists, quotations, code, rules and the gaps between paragraphs.

import type { Line } from "@codemirror/state";
import { Decoration } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { hasText, isIn, type Prefix, prefixOf } from "../markdown/prefix.js";
import { CODE_BLOCKS, HTML_BLOCKS, isBlank, nodeAt, textOf } from "../markdown/tree.js";
import type { Sheet } from "./sheet.js";
import { decorateRow } from "./table.js";
import { Rule } from "./widgets.js";

/** How one line is to look. */
export interface Look {
  classes: string[];
  attributes: Record<string, string>;
  /** CSS custom properties, without their dashes. */
  numbers: Record<string, number>;
}

const BULLETS = ["•", "◦", "▪"];
/** Past this depth the text would have no room. */
const DEEPEST = 8;

export function decorateLines(sheet: Sheet, lines: Iterable<Line>) {
  const itemNumbers = new Map<number, number>();
  for (const line of lines) {
    const prefix = prefixOf(sheet.state, line);
    const look: Look = { classes: [], attributes: { dir: "auto" }, numbers: {} };
    sheet.hide({ from: line.from, to: prefix.end });
    indent(prefix, look);
    if (prefix.item) {
      const depth = prefix.holders.filter(isItem).length;
      const bullet = BULLETS[(depth - 1) % BULLETS.length];
      const { node, isNumbered } = prefix.item;
      look.attributes["data-marker"] = isNumbered ? `${itemNumber(sheet, node, itemNumbers)}.` : bullet;
    }
    decorateBlock(sheet, prefix, look);
    const style = Object.entries(look.numbers).map(([name, number]) => `--${name}: ${number}`);
    if (style.length > 0) look.attributes.style = style.join("; ");
    sheet.marks.push(Decoration.line({ class: look.classes.join(" "), attributes: look.attributes }).range(line.from));
  }
}

function isItem(node: SyntaxNode) {
  return node.name === "ListItem";
}

function indent({ holders, item, line }: Prefix, look: Look) {
  // An item whose marker is not finished is still plain text.
  const shown = holders.filter((node) => item || !isItem(node) || node.from < line.from);
  const quote = shown.findIndex((node) => !isItem(node));
  if (quote >= 0) look.classes.push("quote");
  if (quote > 0) look.numbers.outside = Math.min(quote, DEEPEST);
  if (shown.length > quote + 1) look.numbers.depth = Math.min(shown.length - quote - 1, DEEPEST);
}

/** A list counts on from its first number, whatever the others say. */
function itemNumber(sheet: Sheet, item: SyntaxNode, known: Map<number, number>) {
  let first = item;
  let steps = 0;
  for (let node = item.prevSibling; node && !known.has(first.from); node = node.prevSibling) {
    if (!isItem(node)) continue;
    first = node;
    steps++;
  }
  const start = known.get(first.from) ?? Number.parseInt(textOf(sheet.state, first.firstChild ?? first), 10);
  known.set(item.from, start + steps);
  return start + steps;
}

function decorateBlock(sheet: Sheet, prefix: Prefix, look: Look) {
  const { block, line } = prefix;
  if (!block) {
    if (isGap(sheet, prefix)) look.classes.push("gap");
  } else if (prefix.headingLevel > 0) {
    decorateHeading(sheet, prefix, block, look);
  } else if (isIn(prefix, CODE_BLOCKS)) {
    decorateCode(sheet, prefix, block, look);
  } else if (isIn(prefix, [...HTML_BLOCKS, "LinkReference"])) {
    look.classes.push("html");
    look.attributes.spellcheck = "false";
  } else if (block.name === "Paragraph") {
    if (runsOn(sheet, line, block)) look.classes.push("runs-on");
  } else if (block.name === "Table") {
    decorateRow(sheet, prefix, block, look);
  } else if (block.name === "HorizontalRule" && !sheet.isEntered(block)) {
    sheet.replace({ from: prefix.end, to: line.to }, new Rule(null, line.to - prefix.end));
  }
}

/** A line break in a paragraph is only a space to a reader, unless it is a hard one. */
function runsOn({ state }: Sheet, line: Line, paragraph: SyntaxNode) {
  return (
    line.to < paragraph.to && !nodeAt(state, line.to, ["HardBreak"], 1) && !/<br ?\/?>$/i.test(line.text.slice(-6))
  );
}

/** The empty line between two blocks is only as tall as the space between them. */
function isGap(sheet: Sheet, prefix: Prefix) {
  const { line } = prefix;
  if (hasText(prefix) || prefix.item || sheet.isTouched(line) || line.number === sheet.state.doc.lines) return false;
  return !isBlank(sheet.state, line.number - 1) || !isBlank(sheet.state, line.number + 1);
}

function decorateHeading(sheet: Sheet, prefix: Prefix, heading: SyntaxNode, look: Look) {
  const { line, headingMark } = prefix;
  const isUnderlined = heading.name.startsWith("Setext");
  if (!isUnderlined && !headingMark) return;
  const last = heading.lastChild;
  const closing = last?.name === "HeaderMark" && last.from >= prefix.end && last.to <= line.to ? last : undefined;
  if (closing) sheet.markup(closing, sheet.isTouched(line));
  if (closing && isUnderlined) {
    if (!sheet.isTouched(line)) look.classes.push("folded");
    return;
  }
  look.classes.push("heading", `h${prefix.headingLevel}`);
}

function decorateCode(sheet: Sheet, { line, end }: Prefix, block: SyntaxNode, look: Look) {
  look.classes.push("code-line");
  look.attributes.spellcheck = "false";
  look.attributes.dir = "ltr";
  const isFirst = block.from >= line.from;
  const isLast = block.to <= line.to;
  if (isFirst) look.classes.push("first");
  if (isLast) look.classes.push("last");
  const isClosed = block.lastChild?.name === "CodeMark";
  if (block.name === "FencedCode" && (isFirst || (isLast && isClosed))) {
    look.classes.push("fence");
    sheet.markup({ from: end, to: line.to }, sheet.isTouched(block));
  }
}
