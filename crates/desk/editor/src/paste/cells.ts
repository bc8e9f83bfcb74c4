// Cells that are pasted into a table fill its cells, from the cursor's on, as in a spreadsheet.

import type { ChangeSpec } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { change } from "../commands/change.js";
import { continuation } from "../markdown/prefix.js";
import { currentCell, type Row, rowAt } from "../markdown/table.js";
import { asCell } from "../markdown/write.js";

/** The rows of a Markdown table, or of text that is parted by tabs. */
export function cellsInText(text: string) {
  const lines = text.replace(/\n+$/, "").split("\n");
  if (/^\|[\s:|-]+\|$/.test(lines[1] ?? "") && lines.every((line) => /^\|.*\|$/.test(line))) {
    return lines.toSpliced(1, 1).map((line) =>
      line
        .slice(1, -1)
        .split(/(?<!\\)\|/)
        .map(asCell),
    );
  }
  return text.includes("\t") ? lines.map((line) => line.split("\t").map(asCell)) : undefined;
}

/** The table gets the rows and columns that it lacks. One cell alone is pasted as text. */
export function fillCells(view: EditorView, position: number, grid: string[][] | undefined) {
  const { state } = view;
  const current = currentCell(state, position);
  if (!current || !grid || grid.flat().length < 2) return false;
  const { column, lines, row, prefix } = current;
  const present = rowAt(state, lines.dashes).cells.length;
  const width = grid.reduce((most, cells) => Math.max(most, column + cells.length), present);
  const waiting = grid.map((cells) => [...Array(column), ...cells]).reverse();
  const specs: ChangeSpec[] = [];
  for (let number = lines.header; number <= lines.last; number++) {
    const isDashes = number === lines.dashes;
    const texts = number >= row.line.number && !isDashes ? waiting.pop() : undefined;
    if (texts || width > present) specs.push(filled(rowAt(state, number), texts ?? [], width, isDashes ? "---" : ""));
  }
  for (const texts of waiting.reverse()) {
    const cells = Array.from({ length: width }, (_, index) => texts[index] ?? "");
    specs.push({ from: state.doc.line(lines.last).to, insert: `\n${continuation(prefix)}| ${cells.join(" | ")} |` });
  }
  const changes = state.changes(specs);
  return change(view, changes, { anchor: changes.mapPos(current.cell.text.from, -1) + grid[0][0].length });
}

function filled({ cells, pipes, line }: Row, texts: (string | undefined)[], width: number, blank: string) {
  const specs: ChangeSpec[] = cells.flatMap(({ text }, index) => {
    const insert = texts[index];
    return insert === undefined ? [] : { ...text, insert };
  });
  const added = Array.from(
    { length: width - cells.length },
    (_, index) => ` ${texts[cells.length + index] ?? blank} |`,
  );
  const end = cells.at(-1)?.to ?? line.to;
  const isClosed = pipes.includes(end);
  if (added.length > 0) specs.push({ from: isClosed ? end + 1 : end, insert: (isClosed ? "" : " |") + added.join("") });
  return specs;
}
