// Enter, Backspace and Delete as in a word processor. In the source they are plain.

import {
  cursorLineBoundaryBackward,
  cursorLineBoundaryForward,
  deleteCharBackward,
  deleteCharForward,
  deleteGroupBackward,
  deleteGroupForward,
} from "@codemirror/commands";
import { insertNewlineContinueMarkupCommand } from "@codemirror/lang-markdown";
import type { ChangeSpec, EditorState } from "@codemirror/state";
import { type Command, EditorView, type KeyBinding } from "@codemirror/view";
import { marksOf, outsideLink, pairsAround, pastMarks } from "../markdown/marks.js";
import { continuation, hasText, isIn, type Prefix, prefixAt, prefixOf } from "../markdown/prefix.js";
import { linkAround } from "../markdown/references.js";
import { currentCell } from "../markdown/table.js";
import { CODE_BLOCKS, HTML_BLOCKS, isBlank, textOf } from "../markdown/tree.js";
import { stopsOf } from "../preview/cursor.js";
import { showsSource } from "../preview/mode.js";
import { canUnnest, leaveList, toggleCodeBlock, toggleQuote, unnest } from "./blocks.js";
import { change, moveTo } from "./change.js";
import { stylesCutAt } from "./inline.js";
import { deleteAtCellEdge, enterInTable, moveToCell, moveToCellEdge } from "./table.js";

const continueList = insertNewlineContinueMarkupCommand({ nonTightLists: false });

function type(view: EditorView, changes: ChangeSpec, anchor: number) {
  view.dispatch({ changes, selection: { anchor }, scrollIntoView: true, userEvent: "input.type" });
  return true;
}

function typeAtCursor(view: EditorView, insert: string) {
  const { from, to } = view.state.selection.main;
  return type(view, { from, to, insert }, from + insert.length);
}

function enter(view: EditorView) {
  if (enterInTable(view)) return true;
  if (!view.state.selection.main.empty) {
    typeAtCursor(view, "");
    if (currentCell(view.state)) return true;
  }
  const prefix = prefixAt(view.state, view.state.selection.main.head);
  if (isIn(prefix, [...CODE_BLOCKS, ...HTML_BLOCKS])) return enterInCode(view, prefix);
  if (!hasText(prefix)) return enterOnEmptyLine(view, prefix);
  leaveStyles(view);
  const { state } = view;
  const { head } = state.selection.main;
  if (prefix.holders.at(-1)?.name === "ListItem" && continueList(view)) return true;
  const opening = continuation(prefix);
  // The next line of a table that is typed by hand must follow directly.
  const gap = /^\|.*\|\s*$/.test(prefix.line.text) ? `\n${opening}` : `\n${opening.trimEnd()}\n${opening}`;
  if (head <= prefix.end) {
    return type(view, { from: prefix.headingMark?.from ?? prefix.end, insert: gap }, prefix.end + gap.length);
  }
  const { from, to } = spacesAround(view, head);
  return type(view, { from, to, insert: gap }, from + gap.length);
}

function spacesAround({ state }: EditorView, position: number) {
  const before = state.sliceDoc(Math.max(0, position - 20), position);
  const after = state.sliceDoc(position, position + 20);
  return { from: position - (before.length - before.search(/ *$/)), to: position + after.search(/[^ ]|$/) };
}

/** It ends a list, a quotation or a heading. */
function enterOnEmptyLine(view: EditorView, prefix: Prefix) {
  const { state } = view;
  const { line, item, quoteMarks, headingMark } = prefix;
  if (headingMark) return change(view, headingMark);
  if (item) return canUnnest(state) ? continueList(view) || unnest(view) : leaveList(view, [prefix]);
  if (quoteMarks.length === 0) return typeAtCursor(view, "\n");
  const above = state.doc.line(Math.max(1, line.number - 1));
  const from = /^[\s>]*$/.test(above.text) ? above.from : line.from;
  const outer = line.text.slice(0, quoteMarks[quoteMarks.length - 1].from - line.from);
  const insert = from === 0 ? outer : `${outer.trimEnd()}\n${outer}`;
  return type(view, { from, to: line.to, insert }, from + insert.length);
}

function enterInCode(view: EditorView, prefix: Prefix) {
  const { state } = view;
  const { line, block } = prefix;
  const { head } = state.selection.main;
  const newLine = `\n${continuation(prefix)}`;
  const indentation = /^\s*/.exec(state.sliceDoc(prefix.end, head))?.[0] ?? "";
  if (block?.name !== "FencedCode") return typeAtCursor(view, newLine + indentation);
  const [opening, closing] = block.getChildren("CodeMark");
  if (!closing && opening.from >= line.from && head === line.to) {
    return type(view, { from: head, insert: newLine + newLine + textOf(state, opening) }, head + newLine.length);
  }
  if (closing && head >= closing.to) return typeAtCursor(view, newLine + newLine);
  // The third Enter at the block's end leaves it.
  const isLast = closing && state.doc.lineAt(closing.from).number === line.number + 1;
  if (isLast && !hasText(prefix) && !hasText(prefixAt(state, line.from - 1))) {
    const from = state.doc.line(line.number - 1).from - 1;
    const changes = state.changes([
      { from, to: line.to },
      { from: block.to, insert: newLine + newLine },
    ]);
    return type(view, changes, changes.mapPos(block.to, 1));
  }
  return typeAtCursor(view, newLine + indentation);
}

/** Leaves the cursor where a new paragraph cuts no link, and closes and reopens the styles around it. */
function leaveStyles(view: EditorView) {
  const link = linkAround(view.state, view.state.selection.main);
  if (link)
    view.dispatch({ selection: { anchor: view.state.selection.main.head > link.label.from ? link.to : link.from } });
  const { state } = view;
  let { head } = state.selection.main;
  const cut: string[] = [];
  for (const node of stylesCutAt(state, head)) {
    const [opening, closing] = marksOf(node);
    if (cut.length === 0 && head >= closing.from) head = node.to;
    else if (cut.length === 0 && head <= opening.to) head = node.from;
    else cut.push(textOf(state, opening));
  }
  if (cut.length === 0) {
    view.dispatch({ selection: { anchor: head } });
    return;
  }
  const { from, to } = spacesAround(view, head);
  const closings = cut.join("");
  const changes = { from, to, insert: `${closings} ${cut.reverse().join("")}` };
  view.dispatch({ changes, selection: { anchor: from + closings.length + 1 }, userEvent: "input.type", filter: false });
}

function lineBreak(view: EditorView) {
  const prefix = prefixAt(view.state, view.state.selection.main.head);
  if (isIn(prefix, ["Table"])) return typeAtCursor(view, "<br>");
  if (!isIn(prefix, ["Paragraph"])) return enter(view);
  return typeAtCursor(view, `  \n${continuation(prefix)}`);
}

/** At a line's start it takes away the innermost mark, and then joins two paragraphs. */
function backspace(view: EditorView) {
  const { state } = view;
  const { head, empty } = state.selection.main;
  const prefix = prefixAt(state, head);
  const { line, block } = prefix;
  if (!empty || head !== prefix.end) return false;
  if (prefix.headingMark) return change(view, prefix.headingMark);
  if (prefix.item) return unnest(view) || leaveList(view, [prefix]);
  const startsCode = block?.name === "FencedCode" && state.doc.lineAt(block.from).number === line.number - 1;
  if (startsCode) return toggleCodeBlock(view);
  const holder = prefix.holders.at(-1);
  if (holder?.name === "Blockquote" && holder.from >= line.from) return toggleQuote(view);
  if (line.number === 1) return false;
  return join(view, line.number, -1);
}

function deleteForward(view: EditorView) {
  const { state } = view;
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  return empty && head === line.to && line.number < state.doc.lines && join(view, line.number, 1);
}

/** The keys that delete reach over marks, to the text that is seen beside the cursor. */
function deleting(step: 1 | -1, deleteText: Command): Command {
  return inResult((view) => {
    const { state } = view;
    const { head, empty } = state.selection.main;
    if (!empty) return deleteText(view);
    const reached = pastMarks(state, head, step);
    moveTo(view, reached);
    if (deleteAtCellEdge(step)(view) || (step < 0 ? backspace : deleteForward)(view)) return true;
    deleteText(view);
    // What is typed next must not become part of a link that the cursor was outside.
    const link = linkAt(view.state, view.state.selection.main.head);
    if (link && !linkAt(state, head)) moveTo(view, step < 0 ? link.closing.to : link.opening.from);
    return true;
  });
}

function linkAt(state: EditorState, position: number) {
  return pairsAround(state, position).find(({ name }) => name === "Link");
}

/** Joins a line to the text above or below it, across the gap between them and any hidden marks. */
function join(view: EditorView, lineNumber: number, step: 1 | -1) {
  const { state } = view;
  const at = (number: number) => prefixOf(state, state.doc.line(Math.max(1, Math.min(number, state.doc.lines))));
  const own = at(lineNumber);
  const beside = at(lineNumber + step);
  const isGap = !beside.block && !beside.item && hasText(at(lineNumber + 2 * step));
  const other = isGap ? at(lineNumber + 2 * step) : beside;
  const [upper, lower] = step > 0 ? [own, other] : [other, own];
  const isSolid = (prefix: Prefix) => isIn(prefix, ["Table", "FencedCode", "HorizontalRule"]);
  if (isIn(own, CODE_BLOCKS)) return false;
  if (isSolid(other) || (isSolid(own) && hasText(other))) return stopAt(view, own, other, step);
  // An empty line goes, and the line after it keeps its marks.
  if (!hasText(upper) && !upper.item && !upper.headingMark) {
    const length = lower.line.from - upper.line.from;
    return type(view, { from: upper.line.from, to: lower.line.from }, lower.end - length);
  }
  const lineEnd = upper.line.to - (/( {2,}|(?<!\\)\\)$/.exec(isGap ? "" : upper.line.text.slice(-20))?.[0].length ?? 0);
  const from = Math.max(lineEnd, upper.end);
  return type(view, { from, to: lower.end }, from);
}

/** A table, a rule or code cannot be joined to: the cursor goes into it, and a rule is selected. */
function stopAt(view: EditorView, own: Prefix, other: Prefix, step: 1 | -1) {
  const stop = stopsOf(view.state, other.line.number).at(step > 0 ? 0 : -1) ?? other.line;
  const isRule = isIn(other, ["HorizontalRule"]);
  const edge = step > 0 ? stop.from : stop.to;
  const isSpare = step < 0 && !hasText(own) && isBlank(view.state, own.line.number + 1);
  view.dispatch({
    changes: isSpare ? { from: other.line.to, to: own.line.to } : [],
    selection: isRule ? { anchor: stop.from, head: stop.to } : { anchor: edge },
    scrollIntoView: true,
  });
  return true;
}

/** A table or code at the end of the text would leave nowhere to go on writing. */
function openLastParagraph(view: EditorView) {
  const { state } = view;
  const { head, empty } = state.selection.main;
  const prefix = prefixAt(state, head);
  const isShut = isIn(prefix, ["Table"]) || (prefix.block?.getChildren("CodeMark").length ?? 0) > 1;
  if (!empty || !isShut || prefix.line.number < state.doc.lines) return false;
  return type(view, { from: state.doc.length, insert: "\n\n" }, state.doc.length + 2);
}

/** Home would otherwise step into the hidden prefix, and so on to the line before. */
function isAtStart({ state }: EditorView) {
  const { head, empty } = state.selection.main;
  return empty && head === stopsOf(state, state.doc.lineAt(head).number)[0]?.from;
}

function toLineEdge(step: 1 | -1): Command {
  return (view) => {
    if (step < 0 && isAtStart(view)) return true;
    (step > 0 ? cursorLineBoundaryForward : cursorLineBoundaryBackward)(view);
    const { head } = view.state.selection.main;
    const outside = outsideLink(view.state, head, step);
    if (outside !== head) moveTo(view, outside);
    return true;
  };
}

function inResult(command: Command): Command {
  return (view) => !view.state.field(showsSource) && command(view);
}

function toCellEdge(step: 1 | -1) {
  return { run: inResult(moveToCellEdge(step, false)), shift: inResult(moveToCellEdge(step, true)) };
}

export const typingKeys: KeyBinding[] = [
  { key: "Enter", run: inResult(enter), shift: inResult(lineBreak) },
  { key: "Backspace", run: deleting(-1, deleteCharBackward), shift: deleting(-1, deleteCharBackward) },
  { key: "Delete", run: deleting(1, deleteCharForward) },
  { key: "Mod-Backspace", mac: "Alt-Backspace", run: deleting(-1, deleteGroupBackward) },
  { key: "Mod-Delete", mac: "Alt-Delete", run: deleting(1, deleteGroupForward) },
  { key: "Tab", run: inResult(moveToCell(1)), shift: inResult(moveToCell(-1)) },
  { key: "ArrowDown", run: inResult(openLastParagraph) },
  ...[{ key: "Home" }, { mac: "Cmd-ArrowLeft" }].map((keys) => ({ ...keys, ...toCellEdge(-1) })),
  ...[{ key: "End" }, { mac: "Cmd-ArrowRight" }].map((keys) => ({ ...keys, ...toCellEdge(1) })),
  { key: "Home", mac: "Cmd-ArrowLeft", run: inResult(toLineEdge(-1)) },
  { key: "End", mac: "Cmd-ArrowRight", run: inResult(toLineEdge(1)) },
];

/** A pipe that is typed in a cell is text, and what is typed between two paragraphs is a third. */
export const typedText = EditorView.inputHandler.of((view, from, to, text) => {
  const { state } = view;
  if (state.field(showsSource) || view.composing || text.trim() === "") return false;
  const current = text === "|" ? currentCell(state) : undefined;
  if (
    current?.row.pipes.includes(current.cell.to) &&
    from <= current.cell.to &&
    current.row.line.number !== current.lines.dashes
  ) {
    return type(view, { from, to, insert: "\\|" }, from + 2);
  }
  const line = state.doc.lineAt(from);
  if (line.length > 0 || from !== to || text === "|" || prefixOf(state, line).block) return false;
  const above = isBlank(state, line.number - 1) ? "" : state.doc.line(line.number - 1).text;
  if (/( {2}|\\)$/.test(above)) return false;
  const before = above ? "\n" : "";
  const after = isBlank(state, line.number + 1) ? "" : "\n";
  return (
    Boolean(before || after) && type(view, { from, insert: before + text + after }, from + before.length + text.length)
  );
});
