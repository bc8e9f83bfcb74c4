// Sends what is typed, deleted, pasted or dragged through `replacement`, so that it breaks no markup.

import { isolateHistory } from "@codemirror/commands";
import { type ChangeSet, EditorState, type Text, Transaction, type TransactionSpec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { pastMarks } from "../markdown/marks.js";
import { currentCell } from "../markdown/table.js";
import { showsSource } from "../preview/mode.js";
import { COMPOSING, composition } from "./composition.js";
import { toggleStyle } from "./inline.js";
import { pendingStyles, setPendingStyles } from "./pending.js";
import { editsOf, replacement } from "./replace.js";

function replaceSelection(view: EditorView, text: string) {
  const userEvent = text ? "input.type" : "delete.selection";
  const isPipeInCell = text === "|" && !view.state.field(showsSource) && currentCell(view.state);
  view.dispatch(view.state.replaceSelection(isPipeInCell ? "\\|" : text), { userEvent, scrollIntoView: true });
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

function mendEdit(transaction: Transaction): TransactionSpec | undefined {
  const state = transaction.startState;
  const [edit, ...others] = editsOf(transaction.changes);
  if (!edit || others.length > 0) return undefined;
  const isTyped = transaction.isUserEvent("input.type");
  const isBreak = isTyped && /^ *\n[\s>]*$/.test(edit.insert);
  // A style that waits for the next letter outlasts the deletion of the space after its text, and no other.
  const waits = edit.insert ? !isBreak : pastMarks(state, edit.from, -1) < edit.from;
  const { changes, anchor, styles } = replacement(state, edit, edit.insert, {
    isTyped,
    styles: waits ? pendingStyles(state) : undefined,
    isExact: state.selection.main.empty && (isTyped || edit.to - edit.from <= 1),
  });
  const effects = styles && !isBreak ? [setPendingStyles.of(styles)] : [];
  // The edit may have left the cursor elsewhere than at its end.
  const lead = transaction.newSelection.main.head - (edit.from + edit.insert.length);
  const isSame = isSameResult(changes, state.doc, transaction.newDoc);
  if (isSame && lead !== 0) return undefined;
  const selection = { anchor: anchor + (Math.abs(lead) <= edit.insert.length ? Math.min(lead, 0) : 0) };
  return { changes: isSame ? transaction.changes : changes, selection, effects };
}

function isSameResult(changes: ChangeSet, before: Text, after: Text) {
  return changes.newLength === after.length && changes.apply(before).eq(after);
}

/** Text that is dragged leaves one place and enters another. */
function mendMove(transaction: Transaction): TransactionSpec | undefined {
  const state = transaction.startState;
  const edits = editsOf(transaction.changes);
  const [taken, put] = [edits.find(({ insert }) => !insert), edits.find(({ insert }) => insert)];
  if (!taken || !put) return undefined;
  const removal = replacement(state, taken, "").changes;
  const from = removal.mapPos(put.from);
  const between = state.update({ changes: removal, filter: false }).state;
  const { changes, anchor } = replacement(between, { from, to: from }, put.insert);
  return { changes: removal.compose(changes), selection: { anchor } };
}

const EDITS = ["input.type", "input.paste", "input.drop", "delete"];

const keepMarkupWhole = EditorState.transactionFilter.of((transaction) => {
  if (!transaction.docChanged || transaction.startState.field(showsSource)) return transaction;
  if (transaction.isUserEvent(COMPOSING)) return transaction;
  let mended: TransactionSpec | undefined;
  if (transaction.isUserEvent("move.drop")) mended = mendMove(transaction);
  else if (EDITS.some((event) => transaction.isUserEvent(event))) mended = mendEdit(transaction);
  if (!mended) return transaction;
  const isolation = transaction.annotation(isolateHistory);
  const { effects, scrollIntoView } = transaction;
  const userEvent = transaction.annotation(Transaction.userEvent);
  return [
    mended,
    { effects, scrollIntoView, userEvent, annotations: isolation && isolateHistory.of(isolation), sequential: true },
  ];
});

export const overtyping = [byTheEditor, keepMarkupWhole, composition];
