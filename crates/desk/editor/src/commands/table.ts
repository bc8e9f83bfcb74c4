// Moves through a table, and adds and deletes its rows and columns.

import type { ChangeSpec, EditorState } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { continuation } from "../markdown/prefix.js";
import { currentCell, type Row, rowAt } from "../markdown/table.js";
import type { Span } from "../markdown/tree.js";
import { change } from "./change.js";
import { insertBlock } from "./insert.js";

const NEW_TABLE = "| Heading | Heading |\n| --- | --- |\n|  |  |\n|  |  |";

type Current = NonNullable<ReturnType<typeof currentCell>>;

/** A command that applies only in a table. */
function inTable(act: (view: EditorView, current: Current) => boolean) {
  return (view: EditorView) => {
    const current = currentCell(view.state);
    return current ? act(view, current) : false;
  };
}

export function insertTable(view: EditorView) {
  return insertBlock(view, NEW_TABLE, { from: 2, to: 2 + "Heading".length });
}

function select(view: EditorView, { from, to }: Span) {
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
  return true;
}

function rowBeside(state: EditorState, { row, lines }: Current, step: 1 | -1) {
  let number = row.line.number + step;
  if (number === lines.dashes) number += step;
  return number < lines.header || number > lines.last ? undefined : rowAt(state, number);
}

/** After the last cell it adds a row. In an empty last row, and before the first cell, Tab leaves the editor. */
export function moveToCell(step: 1 | -1) {
  return inTable((view, current) => {
    const cell =
      current.row.cells[current.column + step] ?? rowBeside(view.state, current, step)?.cells.at(step > 0 ? 0 : -1);
    if (cell) return select(view, cell.text);
    return step > 0 && !isEmpty(current.row) && addRow(view);
  });
}

/** Home and End stay in the cell. */
export function moveToCellEdge(step: 1 | -1, isSelecting: boolean) {
  return inTable((view, { cell }) => {
    const edge = step > 0 ? cell.text.to : cell.text.from;
    return select(view, { from: isSelecting ? view.state.selection.main.anchor : edge, to: edge });
  });
}

export const addRow = inTable((view, { prefix, row, lines }) => {
  const { state } = view;
  const from = state.doc.line(Math.max(row.line.number, lines.dashes)).to;
  const opening = `\n${continuation(prefix)}| `;
  const columns = rowAt(state, lines.dashes).cells.length;
  return change(view, { from, insert: `${opening} |${"  |".repeat(columns - 1)}` }, { anchor: from + opening.length });
});

function isEmpty(row: Row) {
  return row.cells.every(({ text }) => text.from === text.to);
}

/** Goes down a row, adding one at the end. In an empty last row it leaves the table. */
export const enterInTable = inTable((view, current) => {
  const { row, lines, column, prefix } = current;
  const below = rowBeside(view.state, current, 1)?.cells;
  if (below?.length && row.line.number !== lines.dashes) return select(view, (below[column] ?? below[0]).text);
  if (row.line.number <= lines.dashes || !isEmpty(row)) return addRow(view);
  const insert = `\n${continuation(prefix)}`;
  return change(view, { from: prefix.end, to: row.line.to, insert }, { anchor: prefix.end + insert.length });
});

export const deleteTable = inTable((view, { table }) => change(view, { from: table.from, to: table.to }));

export const deleteRow = inTable((view, current) => {
  const { row, lines, column } = current;
  const above = rowBeside(view.state, current, -1);
  if (!above || row.line.number <= lines.dashes) return false;
  const anchor = (above.cells[column] ?? above.cells.at(-1))?.text.to ?? above.line.to;
  return change(view, { from: row.line.from - 1, to: row.line.to }, { anchor });
});

function* rowsOf(state: EditorState, { lines }: Current) {
  for (let number = lines.header; number <= lines.last; number++) yield rowAt(state, number);
}

export const addColumn = inTable((view, current) => {
  const { state } = view;
  const specs: ChangeSpec[] = [];
  for (const { cells, line, pipes } of rowsOf(state, current)) {
    const cell = cells[current.column];
    const text = line.number === current.lines.dashes ? "---" : "";
    if (cell) specs.push({ from: cell.to, insert: `| ${text} ${pipes.includes(cell.to) ? "" : "|"}` });
  }
  const changes = state.changes(specs);
  return change(view, changes, { anchor: changes.mapPos(current.cell.to, -1) + "| ".length });
});

export const deleteColumn = inTable((view, current) => {
  const { state } = view;
  const { column, row, lines } = current;
  if (rowAt(state, lines.dashes).cells.length === 1) return deleteTable(view);
  const specs: ChangeSpec[] = [];
  for (const { cells, pipes } of rowsOf(state, current)) {
    const cell = cells[column];
    if (!cell) continue;
    // A row must keep a pipe, or it is no row.
    const insert = pipes.length === 1 ? "|" : "";
    if (cells.length === 1) specs.push({ ...cell.text, insert: "" });
    else if (column > 0) specs.push({ from: cell.from - 1, to: cell.to, insert });
    else specs.push({ from: cell.from, to: cell.to + 1, insert });
  }
  const changes = state.changes(specs);
  const beside = row.cells[column - 1] ?? row.cells[column + 1] ?? current.cell;
  return change(view, changes, { anchor: changes.mapPos(beside.text.to, -1) });
});

/** The keys that delete stop at a cell's edge. At the start of an empty row, Backspace deletes the row. */
export function deleteAtCellEdge(step: 1 | -1) {
  return inTable((view, { cell, row, column, lines }) => {
    const { head, empty } = view.state.selection.main;
    if (!empty || row.line.number === lines.dashes) return false;
    if (step > 0) return head >= cell.text.to;
    if (head > cell.text.from) return false;
    if (column === 0 && isEmpty(row)) deleteRow(view);
    return true;
  });
}
