// Headings, lists, quotations and blocks of code.

import type { ChangeSpec, EditorState } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import {
  continuation,
  hasText,
  isIn,
  markerColumn,
  type Prefix,
  prefixAt,
  prefixOf,
  textColumn,
} from "../markdown/prefix.js";
import { CODE_BLOCKS, isBlank, linesOf, nodeTouching, type Span, textOf } from "../markdown/tree.js";
import { change } from "./change.js";
import { insertBlock } from "./insert.js";

/** A line of which only the start is selected does not count. */
function selectedLines(state: EditorState) {
  const { from, to } = state.selection.main;
  const last = to > from && state.doc.lineAt(to).from === to ? to - 1 : to;
  return [...linesOf(state, { from, to: last })].map((line) => prefixOf(state, line));
}

/** Those that can be a heading or a list item. */
function selectedProse(state: EditorState) {
  const lines = selectedLines(state).filter((prefix) => !isIn(prefix, [...CODE_BLOCKS, "Table", "HorizontalRule"]));
  return lines.length > 1 ? lines.filter((prefix) => hasText(prefix) || prefix.item) : lines;
}

/** The gap between two blocks gets a gap on each side, so that what starts in it joins neither. */
function widenGap(view: EditorView) {
  const { state } = view;
  const line = state.doc.lineAt(state.selection.main.head);
  if (line.length > 0 || !state.selection.main.empty || prefixOf(state, line).block) return;
  const [before, after] = [-1, 1].map((step) => (isBlank(state, line.number + step) ? "" : "\n"));
  if (before || after) change(view, { from: line.from, insert: before + after }, { anchor: line.from + before.length });
}

/** Level 0 is a paragraph. */
export function setHeading(view: EditorView, level: number) {
  widenGap(view);
  const { state } = view;
  const insert = level > 0 ? `${"#".repeat(level)} ` : "";
  const changes: ChangeSpec[] = [];
  for (const { block, headingMark, headingLevel, end, line } of selectedProse(state)) {
    const closing = headingLevel > 0 && block?.lastChild?.name === "HeaderMark" ? block.lastChild : undefined;
    if (closing && block?.name.startsWith("Setext")) {
      const underline = state.doc.lineAt(closing.from);
      if (underline.number === line.number) continue;
      changes.push({ from: underline.from - 1, to: underline.to });
    } else if (closing && closing.from > end) {
      changes.push({ from: closing.from - 1, to: line.to });
    }
    changes.push({ from: headingMark?.from ?? end, to: end, insert });
  }
  return change(view, changes);
}

export function isList(state: EditorState, isNumbered: boolean) {
  const item = prefixAt(state, state.selection.main.head).holders.findLast((node) => node.name === "ListItem");
  return item?.parent?.name === (isNumbered ? "OrderedList" : "BulletList");
}

export function toggleList(view: EditorView, isNumbered: boolean) {
  widenGap(view);
  const { state } = view;
  const lines = selectedProse(state);
  if (lines.every(({ item }) => item?.isNumbered === isNumbered)) return leaveList(view, lines);
  const changes: ChangeSpec[] = [];
  let number = 0;
  let widening = 0;
  for (const [index, prefix] of lines.entries()) {
    const { item, line, block } = prefix;
    const start = item?.from ?? prefix.headingMark?.from ?? prefix.end;
    const above = lines[index - 1];
    if (above && !item && block && block.from < line.from) continue;
    const marker = isNumbered ? `${++number}. ` : "- ";
    widening = marker.length - (item ? item.to - item.from : 0);
    changes.push({ from: start, to: item?.to ?? start, insert: marker });
    // What is nested in the item must stay under its text.
    if (item && widening > 0) changes.push(shifted(state, item.node, widening).slice(1));
    if (!item && above?.line.number === line.number - 2 && isBlank(state, line.number - 1)) {
      changes.push({ from: above.line.to, to: line.from - 1 });
    }
  }
  return change(view, changes);
}

/** Each becomes a paragraph, with an empty line to part it from its neighbours. */
export function leaveList(view: EditorView, lines: Prefix[]) {
  const { state } = view;
  const changes: ChangeSpec[] = [];
  const breaks: ChangeSpec[] = [];
  for (const [index, { item, line, quoteMarks }] of lines.entries()) {
    if (!item) continue;
    const from = quoteMarks.findLast((mark) => mark.to <= item.from)?.to ?? line.from;
    const quotes = state.sliceDoc(line.from, from);
    const isParted = (number: number) => isBlank(state, number) || !/[^\s>]/.test(state.doc.line(number).text);
    changes.push({ from, to: item.to, insert: isParted(line.number - 1) ? "" : `\n${quotes}` });
    if (index === lines.length - 1 && !isParted(line.number + 1)) {
      breaks.push({ from: line.to + 1, insert: `${quotes.trimEnd()}\n` });
    }
  }
  return change(view, [changes, breaks]);
}

function currentItem(state: EditorState) {
  return prefixAt(state, state.selection.main.from).holders.findLast((node) => node.name === "ListItem");
}

function itemBefore(item: SyntaxNode) {
  let node = item.prevSibling;
  while (node && node.name !== "ListItem") node = node.prevSibling;
  return node ?? undefined;
}

function itemAbove(item: SyntaxNode) {
  const holder = item.parent?.parent;
  return holder?.name === "ListItem" ? holder : undefined;
}

export function canNest(state: EditorState) {
  const item = currentItem(state);
  return Boolean(item && itemBefore(item));
}

export function canUnnest(state: EditorState) {
  const item = currentItem(state);
  return Boolean(item && itemAbove(item));
}

/** The current item, and those of its list that the selection reaches. */
function selectedItems(state: EditorState) {
  const items = [];
  for (let node = currentItem(state) ?? null; node; node = node.nextSibling) {
    if (items.length > 0 && node.from >= state.selection.main.to) break;
    if (node.name === "ListItem") items.push(node);
  }
  return items;
}

export function nest(view: EditorView) {
  const { state } = view;
  const items = selectedItems(state);
  const before = items[0] && itemBefore(items[0]);
  if (!before) return false;
  const changes = items.map((item) => shifted(state, item, textColumn(state, before) - markerColumn(state, item)));
  const marker = items[0].firstChild;
  // Only a list that starts at 1 may follow a line of text directly.
  if (marker && items[0].parent?.name === "OrderedList" && before.lastChild?.name !== "OrderedList") {
    changes.push([{ from: marker.from, to: marker.to - 1, insert: "1" }]);
  }
  return change(view, changes);
}

export function unnest(view: EditorView) {
  const { state } = view;
  const items = selectedItems(state);
  const above = items[0] && itemAbove(items[0]);
  if (!above) return false;
  return change(
    view,
    items.map((item) => shifted(state, item, markerColumn(state, above) - markerColumn(state, item))),
  );
}

/** One change for each line of the item that is not empty. */
function shifted(state: EditorState, item: SyntaxNode, columns: number): ChangeSpec[] {
  const column = markerColumn(state, item);
  const changes = [];
  for (const line of linesOf(state, item)) {
    if (!/\S/.test(line.text)) continue;
    const opening = /^[\s>]*/.exec(line.text.slice(0, column))?.[0] ?? "";
    const to = line.from + opening.length;
    const spaces = opening.length - opening.trimEnd().length;
    if (columns > 0) changes.push({ from: to, insert: " ".repeat(columns) });
    else changes.push({ from: to - Math.min(spaces, -columns), to });
  }
  return changes;
}

export function isQuote(state: EditorState) {
  return prefixAt(state, state.selection.main.head).holders.some((node) => node.name === "Blockquote");
}

export function toggleQuote(view: EditorView) {
  widenGap(view);
  const { state } = view;
  const selected = selectedLines(state);
  const whole = {
    from: selected[0].block?.from ?? selected[0].line.from,
    to: selected[selected.length - 1].block?.to ?? selected[selected.length - 1].line.to,
  };
  const lines = [...linesOf(state, whole)].map((line) => prefixOf(state, line));
  if (lines[0].quoteMarks.length === 0) {
    return change(
      view,
      lines.map(({ line }) => ({ from: line.from, insert: "> " })),
    );
  }
  return change(
    view,
    lines.map(({ quoteMarks }) => quoteMarks.slice(-1)),
  );
}

export function isCodeBlock(state: EditorState) {
  return isIn(prefixAt(state, state.selection.main.head), CODE_BLOCKS);
}

export function toggleCodeBlock(view: EditorView) {
  const { state } = view;
  const { main } = state.selection;
  const block = nodeTouching(state, main.head, CODE_BLOCKS);
  if (block) return change(view, withoutCodeMarks(state, block));
  const lines = selectedLines(state);
  const first = lines[0];
  if (lines.length === 1 && !hasText(first)) return insertBlock(view, "```\n\n```", { from: 4, to: 4 });
  const span = { from: first.headingMark?.from ?? first.end, to: lines[lines.length - 1].line.to };
  let fence = "```";
  while (textOf(state, span).includes(fence)) fence += "`";
  const newLine = `\n${continuation(first)}`;
  const changes = [
    { from: span.from, insert: fence + newLine },
    { from: span.to, insert: newLine + fence },
  ];
  return change(view, changes, { anchor: span.to + fence.length + newLine.length });
}

function withoutCodeMarks(state: EditorState, block: SyntaxNode): Span[] {
  const lines = [...linesOf(state, block)].map((line) => prefixOf(state, line));
  if (block.name === "CodeBlock") {
    const indentation = ({ line, end }: Prefix) => /^(\t| {0,4})/.exec(line.text.slice(end - line.from))?.[0] ?? "";
    return lines.map((prefix) => ({ from: prefix.end, to: prefix.end + indentation(prefix).length }));
  }
  const marks = [{ from: block.from, to: lines[1]?.end ?? block.to }];
  if (block.getChildren("CodeMark").length > 1) marks.push({ from: lines[lines.length - 2].line.to, to: block.to });
  return marks;
}
