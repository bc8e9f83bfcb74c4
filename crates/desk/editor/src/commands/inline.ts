// Bold, italic, strikethrough and code.

import { syntaxTree } from "@codemirror/language";
import type { ChangeSpec, EditorState } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { MARKS, marksOf, pastMarks, type Style } from "../markdown/marks.js";
import { isIn, prefixOf } from "../markdown/prefix.js";
import { CODE_BLOCKS, isInCode, linesOf, nodeAt, nodeTouching, type Span, textOf } from "../markdown/tree.js";
import { stopsOf } from "../preview/cursor.js";
import { showsSource } from "../preview/mode.js";
import { change, moveTo } from "./change.js";
import { pendingStyles, setPendingStyles, stylesAt } from "./pending.js";

/** The text of this style that holds the span. */
function styledAround(state: EditorState, { from, to }: Span, style: Style) {
  const node = nodeAt(state, from, [style], from === to ? 0 : 1);
  return node && to <= node.to ? node : undefined;
}

export function hasStyle(state: EditorState, style: Style) {
  return pendingStyles(state)?.includes(style) ?? Boolean(styledAround(state, state.selection.main, style));
}

export function toggleStyle(view: EditorView, style: Style) {
  const { state } = view;
  const { main } = state.selection;
  if (main.empty) return toggleAtCursor(view, style);
  const parts = selectedParts(state);
  const styled = parts.map((part) => styledAround(state, part, style));
  const isOn = styled.every(Boolean);
  const specs = parts.map((part, index) => {
    const node = styled[index];
    if (!node) return add(state, part, style);
    return isOn ? remove(state, part, node) : [];
  });
  if (parts.length === 0) return true;
  const changes = state.changes(specs);
  const anchor = changes.mapPos(parts[0].from, 1);
  return change(view, changes, { anchor, head: changes.mapPos(parts[parts.length - 1].to, -1) });
}

function toggleAtCursor(view: EditorView, style: Style) {
  const { state } = view;
  const { head } = state.selection.main;
  const pending = pendingStyles(state);
  const node = styledAround(state, state.selection.main, style);
  if (!node && isInCode(state, head)) return true;
  if (!pending) {
    if (node && pastMarks(state, head, 1) < node.to) return change(view, remove(state, node, node));
    // At the end of styled text the style stops.
    if (node?.lastChild?.from === head) return moveTo(view, node.to);
    const word = state.wordAt(head);
    if (!node && word && word.from < head && head < word.to) return change(view, add(state, word, style));
  }
  const mark = MARKS[style];
  if (state.field(showsSource))
    return change(view, { from: head, insert: mark + mark }, { anchor: head + mark.length });
  const styles = pending ?? stylesAt(state, head);
  const toggled = styles.includes(style) ? styles.filter((other) => other !== style) : [...styles, style];
  view.dispatch({ effects: setPendingStyles.of(toggled) });
  return true;
}

/** A style cannot cross a block or a cell, nor start or end with a space. */
function selectedParts(state: EditorState) {
  const { main } = state.selection;
  const parts = [];
  for (const line of linesOf(state, main)) {
    if (isIn(prefixOf(state, line), [...CODE_BLOCKS, "HorizontalRule", "LinkReference"])) continue;
    for (const stop of stopsOf(state, line.number)) {
      const part = trimmed(state, { from: Math.max(stop.from, main.from), to: Math.min(stop.to, main.to) });
      if (part.from < part.to) parts.push(part);
    }
  }
  return parts;
}

export function trimmed(state: EditorState, span: Span): Span {
  const text = span.from < span.to ? textOf(state, span) : "";
  const from = span.from + text.length - text.trimStart().length;
  return { from, to: from + text.trim().length };
}

/** Widens a span until it cuts no link, code or emphasis in two. */
export function balanced(state: EditorState, span: Span): Span {
  let { from, to } = span;
  for (const end of [span.from, span.to]) {
    let node: SyntaxNode | null = syntaxTree(state).resolveInner(end, 0);
    for (; node?.parent && !node.type.is("Block") && node.name !== "TableCell"; node = node.parent) {
      const isAround = node.from < span.from && span.to < node.to;
      if (isAround && node.name !== "InlineCode") break;
      from = Math.min(from, node.from);
      to = Math.max(to, node.to);
    }
  }
  return { from, to };
}

function add(state: EditorState, part: Span, style: Style): ChangeSpec {
  const span = balanced(state, part);
  const inner: Span[] = [];
  syntaxTree(state).iterate({
    ...span,
    enter({ node }) {
      const isWithin = node.name === style && node.from >= span.from && node.to <= span.to;
      if (isWithin) inner.push(...marksOf(node));
    },
  });
  let mark = MARKS[style];
  while (style === "InlineCode" && inner.length === 0 && textOf(state, span).includes(mark)) mark += "`";
  const space = style === "InlineCode" && mark.length > 1 ? " " : "";
  return [{ from: span.from, insert: mark + space }, inner, { from: span.to, insert: space + mark }];
}

/** What lies before and after the part keeps the style. */
function remove(state: EditorState, part: Span, node: SyntaxNode): ChangeSpec {
  const [opening, closing] = marksOf(node);
  const mark = textOf(state, opening);
  const span = node.name === "InlineCode" ? part : balanced(state, part);
  const before = trimmed(state, { from: opening.to, to: span.from });
  const after = trimmed(state, { from: span.to, to: closing.from });
  const hasWords = (kept: Span) => /[^*_~]/.test(textOf(state, kept));
  return [
    hasWords(before) ? { from: before.to, insert: mark } : opening,
    hasWords(after) ? { from: after.from, insert: mark } : closing,
  ];
}

/** The styled text and links that a line break at this position would cut, innermost first. */
export function stylesCutAt(state: EditorState, position: number) {
  const nodes = [];
  let node: SyntaxNode | null = nodeTouching(state, position, Object.keys(MARKS)) ?? null;
  for (; node; node = node.parent) {
    if (node.name in MARKS && node.from < position && position < node.to) nodes.push(node);
  }
  return nodes;
}
