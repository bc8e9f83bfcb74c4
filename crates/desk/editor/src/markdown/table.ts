// The rows and cells of a table.

import type { EditorState, Line } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { type Prefix, prefixAt, prefixOf } from "./prefix.js";
import { linesOf, type Span } from "./tree.js";

export interface Cell extends Span {
  /** Without the spaces around it. */
  text: Span;
}

export interface Row {
  line: Line;
  /** Each lies between two pipes, or an edge of the row. */
  cells: Cell[];
  pipes: number[];
}

export function readRow({ line, end }: Prefix): Row {
  const pipes = [];
  for (const match of line.text.slice(end - line.from).matchAll(/\\.|\|/g)) {
    if (match[0] === "|") pipes.push(end + match.index);
  }
  const cells = [];
  let from = end;
  for (const to of [...pipes, line.to]) {
    const written = line.text.slice(from - line.from, to - line.from);
    const length = written.trim().length;
    const start = length > 0 ? to - written.trimStart().length : Math.min(from + 1, to);
    const isOutside = length === 0 && (from === end || to === line.to);
    if (!isOutside) cells.push({ from, to, text: { from: start, to: start + length } });
    from = to + 1;
  }
  return { line, cells, pipes };
}

/** The table's lines by number. The second, of dashes, is never shown. */
export function tableLines(state: EditorState, table: SyntaxNode) {
  const header = state.doc.lineAt(table.from).number;
  return { header, dashes: header + 1, last: state.doc.lineAt(table.to).number };
}

export function rowAt(state: EditorState, lineNumber: number) {
  return readRow(prefixOf(state, state.doc.line(lineNumber)));
}

/** The rows that a span reaches, without the dashes. */
export function rowsIn(state: EditorState, table: SyntaxNode, { from, to }: Span) {
  const { dashes } = tableLines(state, table);
  const lines = [...linesOf(state, { from: Math.max(from, table.from), to: Math.min(to, table.to) })];
  return lines.filter(({ number }) => number !== dashes).map((line) => readRow(prefixOf(state, line)));
}

/** The cell that the cursor, or another position, is in. */
export function currentCell(state: EditorState, head = state.selection.main.head) {
  const prefix = prefixAt(state, head);
  if (prefix.block?.name !== "Table") return undefined;
  const row = readRow(prefix);
  const found = row.cells.findIndex((cell) => head <= cell.to);
  const column = found < 0 ? row.cells.length - 1 : found;
  const cell = row.cells[column];
  return cell && { prefix, row, column, cell, table: prefix.block, lines: tableLines(state, prefix.block) };
}
