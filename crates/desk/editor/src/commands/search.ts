// Find and replace works on the source. Outside the source view, it must not break what the person cannot see.

import { EditorState, Transaction } from "@codemirror/state";
import { announcement } from "../controls/status.js";
import { isPartOfName } from "../markdown/references.js";
import { fullyParsed } from "../markdown/tree.js";
import { showsSource } from "../preview/mode.js";
import { type Edit, editsOf, replacement } from "./replace.js";

function leftAlone(count: number) {
  const what =
    count === 1
      ? "One match is in a fact or an address, and was"
      : `${count} matches are in facts or addresses, and were`;
  return `${what} left alone. To replace there too, switch to the Markdown source.`;
}

export const replacingMatches = EditorState.transactionFilter.of((transaction) => {
  const { startState, docChanged, changes: given, selection } = transaction;
  if (!docChanged || !transaction.isUserEvent("input.replace") || startState.field(showsSource)) return transaction;
  const state = fullyParsed(startState);
  const matches: Edit[] = [];
  given.iterChanges((from, to, _start, _end, text) => matches.push({ from, to, insert: text.toString() }), true);
  const allowed = matches.filter((match) => !isPartOfName(state, match));
  const mended = allowed.flatMap((match) =>
    editsOf(replacement(state, match, match.insert, { isExact: true, isTyped: true }).changes),
  );
  const changes = state.changes(mended);
  const skipped = matches.length - allowed.length;
  // Through the text as it was, since the next match is given by its place after the unmended change.
  const back = given.invertedDesc;
  const effects = transaction.effects.flatMap((effect) => effect.map(back)?.map(changes) ?? []);
  return {
    changes,
    selection: selection?.map(back).map(changes),
    effects: skipped > 0 ? announcement(leftAlone(skipped)) : effects,
    userEvent: transaction.annotation(Transaction.userEvent),
    scrollIntoView: Boolean(selection),
  };
});
