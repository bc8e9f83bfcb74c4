// Typing over a selection, and deleting one.

import { syntaxTree } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { readLink } from "../markdown/references.js";
import { type Span, textOf } from "../markdown/tree.js";
import { showsSource } from "../preview/mode.js";
import { MARKS, marksOf, toggleStyle } from "./inline.js";

function replaceSelection(view: EditorView, text: string) {
  const userEvent = text ? "input.type" : "delete.selection";
  view.dispatch(view.state.replaceSelection(text), { userEvent, scrollIntoView: true });
  return true;
}

/**
 * The browser is not left to do it. To join two lines it would copy their elements, with inline styles that the
 * content security policy refuses, and what a widget shows would then be read back as text.
 */
const byTheEditor = EditorView.domEventHandlers({
  beforeinput({ inputType, data, cancelable }, view) {
    if (inputType === "formatBold") return toggleStyle(view, "StrongEmphasis");
    if (inputType === "formatItalic") return toggleStyle(view, "Emphasis");
    if (inputType.startsWith("format")) return true;
    if (!cancelable || view.composing || view.state.selection.main.empty) return false;
    if (inputType === "insertText" && data) return replaceSelection(view, data.replace(/\r\n?/g, "\n"));
    return /^delete(Content|Word)/.test(inputType) && replaceSelection(view, "");
  },
  compositionstart(_, view) {
    if (!view.state.selection.main.empty) replaceSelection(view, "");
  },
});

/** The opening and closing marks of each link and style whose text a position is inside, innermost first. */
function marksAround(state: EditorState, position: number) {
  const pairs: [Span, Span][] = [];
  for (let node: SyntaxNode | null = syntaxTree(state).resolveInner(position, 0); node; node = node.parent) {
    const label = node.name === "Link" ? readLink(state, node)?.label : undefined;
    if (label) {
      pairs.push([
        { from: node.from, to: label.from },
        { from: label.to, to: node.to },
      ]);
    } else if (node.name in MARKS) {
      pairs.push(marksOf(node));
    }
  }
  return pairs.filter(([opening, closing]) => opening.to <= position && position <= closing.from);
}

/** What is left of a link or of bold text keeps both its marks, or loses both if nothing is left. */
const keepMarksPaired = EditorState.transactionFilter.of((transaction) => {
  const state = transaction.startState;
  const selected = state.selection.main;
  const isRemoval = transaction.isUserEvent("input.type") || transaction.isUserEvent("delete");
  if (selected.empty || !isRemoval || !transaction.docChanged || state.field(showsSource)) return transaction;
  const start = transaction.changes.mapPos(selected.from, -1);
  const end = transaction.changes.mapPos(selected.to, 1);
  if (transaction.newDoc.length - (end - start) !== state.doc.length - (selected.to - selected.from))
    return transaction;
  let from = start;
  let to = end;
  let closings = "";
  let openings = "";
  for (const [opening, closing] of marksAround(state, selected.from)) {
    if (closing.to > selected.to) continue;
    if (start === end && opening.to === from) from = opening.from;
    else closings += textOf(state, closing);
  }
  for (const [opening, closing] of marksAround(state, selected.to)) {
    if (opening.from < selected.from) continue;
    if (closing.from - selected.to === to - end) to += closing.to - closing.from;
    else openings = textOf(state, opening) + openings;
  }
  if (from === start && to === end && !closings && !openings) return transaction;
  const changes = [
    { from, to: start },
    { from: end, to, insert: closings + openings },
  ];
  return [transaction, { changes, selection: { anchor: from + end - start }, sequential: true }];
});

export const overtyping = [byTheEditor, keepMarksPaired];
