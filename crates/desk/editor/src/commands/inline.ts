// Bold, italic, strikethrough and code.

import { syntaxTree } from "@codemirror/language";
import type { ChangeSpec, EditorState } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { isIn, prefixOf } from "../markdown/prefix.js";
import { CODE_BLOCKS, isInCode, linesOf, nodeAt, nodeTouching, type Span, textOf } from "../markdown/tree.js";
import { stopsOf } from "../preview/cursor.js";
import { change } from "./change.js";

export const MARKS = { StrongEmphasis: "**", Emphasis: "*", Strikethrough: "~~", InlineCode: "`" };
export type Style = keyof typeof MARKS;

/** The text of this style that holds the span. */
function styledAround(state: EditorState, { from, to }: Span, style: Style) {
  const node = nodeAt(state, from, [style], from === to ? 0 : 1);
  return node && to <= node.to ? node : undefined;
}

export function hasStyle(state: EditorState, style: Style) {
  return Boolean(styledAround(state, state.selection.main, style));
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
  const mark = MARKS[style];
  const line = state.doc.lineAt(head);
  const before = state.sliceDoc(line.from, head);
  const after = state.sliceDoc(head, line.to);
  const node = styledAround(state, state.selection.main, style);
  // Between two marks that hold nothing yet. One asterisk on each side of `**|**` is not italic.
  const run = Math.min(countRun(before.slice(-3).split("").reverse(), mark[0]), countRun(after.slice(0, 3), mark[0]));
  if (!node && run >= mark.length && !(mark === "*" && run === 2)) {
    return change(view, { from: head - mark.length, to: head + mark.length });
  }
  if (node && node.lastChild?.from !== head) return change(view, remove(state, node, node));
  // At the end of styled text the style stops.
  if (node) return moveTo(view, node.to);
  const open = unclosedMarks(state);
  if (open.includes(mark)) return closeMarks(view, open);
  if (isInCode(state, head)) return true;
  const word = state.wordAt(head);
  if (word && word.from < head && head < word.to) return change(view, add(state, word, style));
  return change(view, { from: head, insert: mark + mark }, { anchor: head + mark.length });
}

/** The marks after the cursor that close nothing, only because a space was just typed before them. */
export function unclosedMarks(state: EditorState) {
  const { head } = state.selection.main;
  const line = state.doc.lineAt(head);
  const marks = /^(\*{1,3}|~~)(?![\p{L}\p{N}*~])/u.exec(state.sliceDoc(head, head + 4))?.[0];
  if (!marks || syntaxTree(state).resolveInner(head, 1).name.endsWith("Mark")) return "";
  const before = state.sliceDoc(line.from, head);
  const opening = before.lastIndexOf(marks);
  return opening >= 0 && before.endsWith(" ") && before[opening + marks.length] !== " " ? marks : "";
}

/** Moves the spaces, and the cursor, to after the marks. */
export function closeMarks(view: EditorView, marks: string) {
  const { head } = view.state.selection.main;
  const before = view.state.sliceDoc(view.state.doc.lineAt(head).from, head);
  const from = head - (before.length - before.trimEnd().length);
  const to = head + marks.length;
  return change(view, { from, to, insert: marks + " ".repeat(head - from) }, { anchor: to });
}

function moveTo(view: EditorView, anchor: number) {
  view.dispatch({ selection: { anchor } });
  return true;
}

function countRun(characters: Iterable<string>, wanted: string) {
  let count = 0;
  for (const character of characters) {
    if (character !== wanted) break;
    count++;
  }
  return count;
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

export function marksOf({ firstChild, lastChild, from, to }: SyntaxNode): [Span, Span] {
  return [
    { from, to: firstChild?.to ?? from },
    { from: lastChild?.from ?? to, to },
  ];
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
