// Keeps the cursor out of the markup that is never shown: a line's prefix, and a table's pipes and dashes.

import { EditorSelection, EditorState, type Transaction } from "@codemirror/state";
import { outsideLink } from "../markdown/marks.js";
import { prefixOf } from "../markdown/prefix.js";
import { readRow, tableLines } from "../markdown/table.js";
import type { Span } from "../markdown/tree.js";
import { showsSource } from "./mode.js";

/** A selection that is put somewhere, and not stepped to. As `select.pointer` it would take the page's focus. */
export const PLACED = "select.placed";

/** Where on a line the cursor may rest, in order. */
export function stopsOf(state: EditorState, lineNumber: number): Span[] {
  const prefix = prefixOf(state, state.doc.line(lineNumber));
  const whole = [{ from: prefix.end, to: prefix.line.to }];
  if (prefix.block?.name !== "Table") return whole;
  if (lineNumber === tableLines(state, prefix.block).dashes) return [];
  const { cells } = readRow(prefix);
  return cells.length > 0 ? cells.map((cell) => cell.text) : whole;
}

/** The first stop that is reached by going on from a position. */
function onward(state: EditorState, position: number, step: 1 | -1) {
  for (let number = state.doc.lineAt(position).number; number >= 1 && number <= state.doc.lines; number += step) {
    const stops = stopsOf(state, number);
    const found =
      step > 0 ? stops.find(({ from }) => from > position)?.from : stops.findLast(({ to }) => to < position)?.to;
    if (found !== undefined) return found;
  }
  return undefined;
}

function restingPlace(transaction: Transaction, head: number) {
  const state = transaction.startState;
  const line = state.doc.lineAt(head);
  const stops = stopsOf(state, line.number);
  const holder = stops.find(({ from, to }) => from <= head && head <= to);
  if (holder) {
    // A click in the space after a line's last link is not meant for the link.
    const isPastText = transaction.isUserEvent("select.pointer") && outsideLink(state, head, 1) === holder.to;
    return isPastText ? holder.to : head;
  }
  const before = state.selection.main.head;
  const isPlaced = transaction.isUserEvent("select.pointer") || transaction.isUserEvent(PLACED);
  const isStep = !isPlaced && state.doc.lineAt(before).number === line.number;
  if (isStep || stops.length === 0) {
    const step = head < before ? -1 : 1;
    return onward(state, head, step) ?? onward(state, head, step > 0 ? -1 : 1) ?? head;
  }
  const { cells } = readRow(prefixOf(state, line));
  const column = stops.length > 1 ? cells.findIndex((cell) => head <= cell.to) : 0;
  const stop = stops.at(column) ?? stops[0];
  return Math.max(stop.from, Math.min(head, stop.to));
}

/** A selection within one line leaves the line's prefix alone, unless it is of everything. */
function withoutPrefix(state: EditorState, anchor: number, head: number) {
  const line = state.doc.lineAt(head);
  if (anchor < line.from || anchor > line.to || Math.abs(anchor - head) === state.doc.length) return undefined;
  const { end } = prefixOf(state, line);
  // Extending backwards from the prefix's end must be able to leave the line.
  if (head < end && state.selection.main.head === end && line.from > 0)
    return EditorSelection.range(anchor, line.from - 1);
  return EditorSelection.range(Math.max(anchor, end), Math.max(head, end));
}

export const keepCursorInText = EditorState.transactionFilter.of((transaction) => {
  const state = transaction.startState;
  if (!transaction.selection || transaction.docChanged || state.field(showsSource)) return transaction;
  const { main } = transaction.selection;
  const range = main.empty
    ? EditorSelection.cursor(restingPlace(transaction, main.head), 0, undefined, main.goalColumn)
    : withoutPrefix(state, main.anchor, main.head);
  if (!range || (range.anchor === main.anchor && range.head === main.head)) return transaction;
  return [transaction, { selection: EditorSelection.create([range]) }];
});
