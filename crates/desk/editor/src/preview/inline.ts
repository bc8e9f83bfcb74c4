// Emphasis, code, links, pictures and facts.

import { syntaxTree } from "@codemirror/language";
import type { SyntaxNode } from "@lezer/common";
import { described } from "../descriptions.js";
import { factsIn, type Link, readLink, unescaped } from "../markdown/references.js";
import { nodeAt, type Span, textOf } from "../markdown/tree.js";
import type { Sheet } from "./sheet.js";
import { Character, FactChip, Picture } from "./widgets.js";

const STYLES: Record<string, string> = {
  Emphasis: "italic",
  StrongEmphasis: "bold",
  Strikethrough: "struck",
  InlineCode: "code",
};
const NOT_PROSE = { spellcheck: "false" };

export function decorateInline(sheet: Sheet, visible: Span) {
  const { state } = sheet;
  const facts = factsIn(state, visible).filter(({ from }) => !nodeAt(state, from, ["URL", "LinkTitle"], 1));
  const pictures: Span[] = [];
  syntaxTree(state).iterate({
    from: visible.from,
    to: visible.to,
    enter({ node }) {
      // A key may hold what would otherwise be markup.
      if (!node.type.is("Block") && facts.some((fact) => fact.from < node.from && node.from < fact.to)) return false;
      if (node.name === "Image" && decoratePicture(sheet, node)) {
        pictures.push(node);
        return false;
      }
      decorateNode(sheet, node);
      return true;
    },
  });
  for (const fact of facts) {
    if (pictures.some((picture) => picture.from < fact.from && fact.to < picture.to)) continue;
    // The cursor is inside one only while it is being typed.
    if (sheet.isEntered(fact)) continue;
    const description = described(state, fact.name);
    sheet.replace(fact, new FactChip({ name: fact.name, description }, fact.to - fact.from));
  }
}

function decorateNode(sheet: Sheet, node: SyntaxNode) {
  switch (node.name) {
    case "Link":
    case "Autolink": {
      const link = readLink(sheet.state, node);
      if (link) decorateLink(sheet, link);
      break;
    }
    case "Escape":
      sheet.markup({ from: node.from, to: node.from + 1 }, sheet.isTouched(node));
      break;
    case "HardBreak":
      if (textOf(sheet.state, node).startsWith("\\")) {
        const backslash = { from: node.from, to: node.from + 1 };
        sheet.markup(backslash, sheet.isTouched(backslash));
      }
      break;
    case "Entity":
      if (sheet.isEntered(node)) break;
      sheet.replace(node, new Character(unescaped(textOf(sheet.state, node)), node.to - node.from));
      break;
    case "HTMLTag":
    case "Comment":
      sheet.mark(node, "html", NOT_PROSE);
      break;
    default:
      if (node.name in STYLES) decorateStyle(sheet, node);
  }
}

function decorateStyle(sheet: Sheet, node: SyntaxNode) {
  sheet.mark(node, STYLES[node.name], node.name === "InlineCode" ? NOT_PROSE : undefined);
  for (const mark of [node.firstChild, node.lastChild]) {
    if (mark) sheet.markup(mark, sheet.isTouched(node));
  }
}

function decorateLink(sheet: Sheet, link: Link) {
  const problem = link.name && described(sheet.state, link.name)?.problem;
  // A link without text would vanish.
  const isShown = sheet.isEntered(link) || link.label.from === link.label.to;
  const look = link.name?.startsWith("entry:") ? "link entry" : "link";
  if (problem) sheet.mark(link.label, `${look} broken`, { title: problem });
  else sheet.mark(link.label, look);
  const closing = { from: link.label.to, to: link.to };
  sheet.markup({ from: link.from, to: link.label.from }, isShown);
  if (!isShown) {
    sheet.hide(closing);
    return;
  }
  sheet.mark(closing, "markup", NOT_PROSE);
  // An address is long enough to reflow the paragraph, so it opens only when the cursor goes into it.
  const { written } = link;
  if (written && written.from > link.label.to && written.to > written.from && !sheet.isTouched(written)) {
    sheet.fold(written);
  }
}

/** Whether it is now shown as a picture. */
function decoratePicture(sheet: Sheet, node: SyntaxNode) {
  const { state } = sheet;
  const picture = readLink(state, node);
  if (!picture || sheet.isEntered(picture) || state.doc.lineAt(node.from).to < node.to) return false;
  const description = picture.name ? described(state, picture.name) : undefined;
  const alt = unescaped(textOf(state, picture.label));
  const facts = { alt, address: picture.address, isOurs: Boolean(picture.name), description };
  sheet.replace(picture, new Picture(facts, node.to - node.from));
  return true;
}
