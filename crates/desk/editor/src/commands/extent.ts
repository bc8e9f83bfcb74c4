// What of a selection is really replaced. It may reach over markup that is not seen, and that is not meant to go.

import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { hasText, type Prefix, prefixAt, prefixOf } from "../markdown/prefix.js";
import { rowAt, rowsIn, tableLines } from "../markdown/table.js";
import { CODE_BLOCKS, isBlank, type Span } from "../markdown/tree.js";

/** At least one span, in order. New text goes in the first. */
export function extentOf(state: EditorState, span: Span, isOvertyped: boolean): Span[] {
  const { from, to } = span;
  if (from === to || to - from === state.doc.length) return [{ from, to }];
  const [first, last] = [prefixAt(state, from), prefixAt(state, to)];
  const table = [first.block, last.block].find((block) => block?.name === "Table");
  if (table) return aroundTable(state, span, table);
  const isCode = [first, last].some(({ block }) => CODE_BLOCKS.includes(block?.name ?? ""));
  if (first.line.number === last.line.number || isCode) return [{ from, to }];
  return [acrossLines(state, span, [first, last], isOvertyped)];
}

/** The nearest line with text, from this one on. */
function textLine(state: EditorState, lineNumber: number, step: 1 | -1) {
  for (let number = lineNumber; number >= 1 && number <= state.doc.lines; number += step) {
    const prefix = prefixOf(state, state.doc.line(number));
    if (hasText(prefix)) return prefix;
  }
  return undefined;
}

/** A selection that only touches the next paragraph or item leaves it as it is. */
function acrossLines(state: EditorState, { from, to }: Span, [first, last]: Prefix[], isOvertyped: boolean): Span {
  const opening = textLine(state, first.line.number, 1);
  const closing = textLine(state, last.line.number - (to <= last.end ? 1 : 0), -1);
  const hasWords = opening && closing && opening.end < to && from < closing.line.to;
  if (!hasWords) return { from, to: first.end < from ? Math.max(to, last.end) : to };
  const isInGap = !hasText(first) && !first.item && !isBlank(state, first.line.number - 1);
  const start = isInGap ? opening.end : from;
  if (to > last.end) return { from: start, to };
  if (isOvertyped) return { from: Math.max(start, opening.end), to: closing.line.to };
  if (from <= first.end && !isInGap) return { from: first.line.from, to: last.line.from };
  return { from: start, to: hasText(last) && !isInGap ? last.end : closing.line.to };
}

function cellsSpan(state: EditorState, table: SyntaxNode): Span {
  const { header, dashes, last } = tableLines(state, table);
  const from = rowAt(state, header).cells[0]?.text.from ?? table.from;
  return { from, to: (last > dashes ? rowAt(state, last).cells.at(-1)?.text.to : undefined) ?? table.to };
}

function covers(span: Span, inner: Span) {
  return span.from <= inner.from && inner.to <= span.to;
}

/** Whether a span starts in a table and takes all its cells. */
export function coversTable(state: EditorState, span: Span) {
  const { block } = prefixAt(state, span.from);
  return block?.name === "Table" && covers(span, cellsSpan(state, block));
}

/** A table goes whole, or else keeps its pipes, its dashes and the gaps around it. */
function aroundTable(state: EditorState, span: Span, table: SyntaxNode): Span[] {
  const { header, last } = tableLines(state, table);
  const rows = rowsIn(state, table, span);
  const cells = rows.flatMap((row) => row.cells);
  const isInDashes = rows.length === 0 && covers(table, span);
  if (isInDashes || cells.some((cell) => covers(cell, span))) return [span];
  const above = span.from < table.from ? textLine(state, header - 1, -1)?.line.to : undefined;
  const below = span.to > table.to ? textLine(state, last + 1, 1)?.end : undefined;
  const before = above !== undefined && span.from < above ? extentOf(state, { from: span.from, to: above }, true) : [];
  const after = below !== undefined && below < span.to ? extentOf(state, { from: below, to: span.to }, true) : [];
  if (covers(span, cellsSpan(state, table))) {
    const whole = { from: Math.min(span.from, table.from), to: Math.max(span.to, table.to) };
    const reachesTable = prefixAt(state, span.to).block?.name === "Table" && span.to > table.to;
    return reachesTable ? [{ from: whole.from, to: table.to }, ...after] : [whole];
  }
  const texts = cells
    .map(({ text }) => ({ from: Math.max(text.from, span.from), to: Math.min(text.to, span.to) }))
    .filter(({ from, to }) => from <= to);
  const spans = [...before, ...texts, ...after];
  return spans.length > 0 ? spans : [{ from: span.from, to: span.from }];
}
