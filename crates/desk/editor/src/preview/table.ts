// A table's lines as rows of a grid, so that its cells are edited in place.

import { Decoration } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import type { Prefix } from "../markdown/prefix.js";
import { readRow, rowAt, tableLines } from "../markdown/table.js";
import { textOf } from "../markdown/tree.js";
import type { Look } from "./lines.js";
import type { Sheet } from "./sheet.js";

const STARTS_RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

export function decorateRow(sheet: Sheet, prefix: Prefix, table: SyntaxNode, look: Look) {
  const { state } = sheet;
  const { line } = prefix;
  const lines = tableLines(state, table);
  if (line.number === lines.dashes) {
    // Someone who types a table by hand must see this line until they leave it.
    look.classes.push(sheet.isTouched(line) ? "html" : "folded");
    return;
  }
  const { cells, pipes } = readRow(prefix);
  const alignments = rowAt(state, lines.dashes).cells.map((cell) => alignment(textOf(state, cell.text)));
  look.classes.push(line.number === lines.header ? "row header" : "row");
  look.numbers.columns = Math.max(alignments.length, cells.length);
  look.attributes.dir = STARTS_RIGHT_TO_LEFT.test(state.doc.line(lines.header).text) ? "rtl" : "ltr";
  for (const pipe of pipes) sheet.mark({ from: pipe, to: pipe + 1 }, "pipe");
  for (const [column, cell] of cells.entries()) {
    const isFirst = column === 0;
    const isLast = column === cells.length - 1;
    const mark = Decoration.mark({
      class: `cell ${alignments[column] ?? ""}`,
      attributes: { "data-column": String(column) },
      inclusiveStart: isFirst,
      inclusiveEnd: isLast,
    });
    sheet.cells.push(mark.range(isFirst ? line.from : cell.from - 1, isLast ? line.to : cell.to));
  }
}

function alignment(dashes: string) {
  if (!dashes.endsWith(":")) return "";
  return dashes.startsWith(":") ? "centred" : "right";
}
