// HTML from Word, Google Docs or a web page, as Markdown.

import Turndown from "turndown";
import { asCell, asForeignAddress, asLabel, asOpeningText } from "../markdown/write.js";
import { Cleaner, FILE_PLACE } from "./clean.js";
import { gridOf } from "./grid.js";
import { gatherWordLists } from "./word.js";

export interface Converted {
  markdown: string;
  hasText: boolean;
  /** Its rows, if it is one table and nothing else. */
  cells?: string[][];
  files: File[];
  lostPictures: number;
}

/** A code editor colours Markdown source, which is better pasted as it is. */
const FROM_CODE_EDITOR = /^(?:<(?:meta|html|body|!--)[^>]*>\s*)*<div style="[^"]*monospace[^"]*white-space: ?pre;/;

export function convert(html: string): Converted | undefined {
  if (FROM_CODE_EDITOR.test(html.slice(0, 2000))) return undefined;
  const { root, files, lostPictures } = new Cleaner(html);
  gatherWordLists(root);
  for (const link of root.querySelectorAll("a")) setExclamationApart(link);
  const text = (root.textContent ?? "").replaceAll(FILE_PLACE, "");
  // Turndown trims, but a few words that are pasted into a sentence need their spaces.
  const hasBlocks = root.querySelector(":not(strong, em, del, code, a, span)") !== null;
  const [before, after] = [/^ /, / $/].map((space) => (!hasBlocks && space.test(text) ? " " : ""));
  const tables = root.querySelectorAll("table");
  const isTable = tables.length === 1 && tables[0].textContent?.trim() === text.trim() && files.length === 0;
  const cells = isTable ? gridOf(tables[0], (cell) => asCell(turndown.turndown(cell as HTMLElement))) : undefined;
  const markdown = turndown.turndown(root);
  return { markdown: markdown && before + markdown + after, hasText: /\S/.test(text), cells, files, lostPictures };
}

/** Before a link, `!` would make it a picture. As an element of its own, it can be escaped. */
function setExclamationApart(link: Element) {
  const before = link.previousSibling;
  if (!(before instanceof Text) || !before.data.endsWith("!")) return;
  before.data = before.data.slice(0, -1);
  link.before(Object.assign(link.ownerDocument.createElement("span"), { textContent: "!" }));
}

const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", emDelimiter: "*", hr: "---" });
turndown.escape = asOpeningText;

function oneLine(markdown: string, separator = " ") {
  return markdown.trim().replace(/\s*\n\s*/g, separator);
}

function rule(filter: (keyof HTMLElementTagNameMap)[], replacement: (content: string, node: HTMLElement) => string) {
  turndown.addRule(filter.join(), {
    filter,
    replacement: (content, node) => replacement(content, node as HTMLElement),
  });
}

/** Punctuation between a mark and a letter would keep the mark from counting, so it goes outside. */
function styled(mark: string) {
  return (content: string, node: HTMLElement) => {
    const touches = (neighbour: string | undefined) => /[\p{L}\p{N}]/u.test(neighbour ?? "");
    const outside = (pattern: RegExp, neighbour?: string) =>
      touches(neighbour) ? (pattern.exec(content)?.[0] ?? "") : "";
    const text = node.textContent ?? "";
    const before = outside(/^[("“‘«]+/, /^\s/.test(text) ? "" : node.previousSibling?.textContent?.at(-1));
    const after = outside(/[.,:;!?)"”’»。，：]{1,5}$/, /\s$/.test(text) ? "" : node.nextSibling?.textContent?.at(0));
    const inner = content.slice(before.length, content.length - after.length);
    return inner.trim() ? before + mark + inner + mark + after : content;
  };
}

rule(["strong"], styled("**"));
rule(["em"], styled("*"));
rule(["del"], styled("~~"));

rule(["h1", "h2", "h3", "h4", "h5", "h6"], (content, node) => {
  const text = oneLine(content).replace(/^(\d+)\\([.)])/, "$1$2");
  return `\n\n${"#".repeat(Number(node.nodeName[1]))} ${text}\n\n`;
});

// One beside a block, or at a block's edge, breaks no line.
rule(["br"], (_, { previousSibling, nextSibling }) => {
  const isInline = (node: Node | null) => /^(#text|STRONG|EM|DEL|CODE|A|SPAN|IMG)$/.test(node?.nodeName ?? "");
  return isInline(previousSibling) && isInline(nextSibling) ? "  \n" : "\n\n";
});

rule(["a"], (content, node) => {
  const address = asForeignAddress(node.getAttribute("href")?.trim() ?? "");
  if (content.includes(FILE_PLACE) || content.trim() === "") return content;
  if (node.querySelector("p, h1, h2, h3, h4, h5, h6, li")) return `${content.trimEnd()} (<${address}>)\n\n`;
  return node.textContent === address ? `<${address}>` : `[${oneLine(content)}](${address})`;
});

rule(["span"], (content) => `\\${content}`);

rule(["img"], (_, { dataset }) => `![${asLabel(dataset.alt ?? "")}](${asForeignAddress(dataset.address ?? "")})`);

const itemNumbers = new WeakMap<Element, number>();

rule(["li"], (content, node) => {
  const list = node.parentElement;
  let marker = "- ";
  if (list?.nodeName === "OL") {
    const start = /^\d{1,8}$/.exec(list.getAttribute("start") ?? "")?.[0] ?? 1;
    const number = itemNumbers.get(list) ?? (list.closest("li") ? 1 : Number(start));
    itemNumbers.set(list, number + 1);
    marker = `${number}. `;
  }
  const isOneParagraph = node.querySelectorAll(":scope > :is(p, pre, blockquote, table)").length <= 1;
  const text = isOneParagraph ? content.trim().replace(/\n\n(?=- |1\. )/, "\n") : content.trim();
  return `${marker}${text.replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`)}\n`;
});

/** Turndown converts the cells before their table, which then lays them out. */
const cellTexts = new WeakMap<Element, string>();

rule(["td", "th", "tr"], (content, node) => {
  cellTexts.set(node, content);
  return `\n\n${content}\n\n`;
});

rule(["table"], (content, table) => {
  const rows = gridOf(table, (cell) => asCell(cellTexts.get(cell) ?? ""));
  const columns = rows[0]?.length ?? 0;
  // Such a table only lays out a page or an email.
  if (columns < 2 || table.querySelector("table, pre")) return `\n\n${content}\n\n`;
  const header = rows[0].map((cell) => cell.replace(/^\*\*([^*]+)\*\*$/, "$1"));
  const lines = [header, Array(columns).fill("---"), ...rows.slice(1)].map((row) => `| ${row.join(" | ")} |`);
  return `\n\n${lines.join("\n")}\n\n`;
});
