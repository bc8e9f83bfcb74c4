// Lays a table's cells out in rows and columns, since Markdown cannot merge them.

import { isTag, type Element as Source } from "domhandler";

const WIDEST_SPAN = 50;

/** How many rows a cell covers. It ends with its group of rows, and 0 means all of them. */
export function rowsCovered({ attribs, parent }: Source) {
  const wanted = Number.parseInt(attribs.rowspan, 10);
  let rows = 1;
  for (let row = parent?.next; row && (wanted === 0 || rows < wanted); row = row.next) {
    if (isTag(row) && row.name === "tr") rows++;
  }
  return rows;
}

/** A merged cell's text is in its first place, and the others are empty. */
export function gridOf(table: Element, textOf: (cell: Element) => string) {
  const rows = [...table.querySelectorAll("tr")];
  const grid: string[][] = rows.map(() => []);
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of row.querySelectorAll(":scope > :is(td, th)")) {
      while (grid[top][left] !== undefined) left++;
      const width = Math.min(spanOf(cell, "colspan"), WIDEST_SPAN);
      for (const covered of grid.slice(top, top + spanOf(cell, "rowspan"))) {
        for (let column = left; column < left + width; column++) covered[column] ??= "";
      }
      grid[top][left] = textOf(cell);
    }
  }
  const length = grid.reduce((most, row) => Math.max(most, row.length), 0);
  return grid.map((row) => Array.from({ length }, (_, column) => row[column] ?? ""));
}

function spanOf(cell: Element, name: string) {
  return Math.max(1, Number.parseInt(cell.getAttribute(name) ?? "", 10) || 1);
}
