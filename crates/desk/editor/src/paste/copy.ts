// What is copied, cut or dragged is Markdown that stands by itself.

import type { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { coversTable, extentOf } from "../commands/extent.js";
import { mend } from "../commands/mend.js";
import { joined, markPieces, piecesIn } from "../commands/pieces.js";
import { withWholeMarks } from "../commands/replace.js";
import { isInAddress, pairsAround, pairsIn, pastMarks } from "../markdown/marks.js";
import { prefixAt } from "../markdown/prefix.js";
import { rowsIn } from "../markdown/table.js";
import { type Span, textOf } from "../markdown/tree.js";
import { showsSource } from "../preview/mode.js";

/** With the marks that it lacks. A few words from the middle of a style or a link are plain. */
function withMarks(state: EditorState, given: Span) {
  if (pairsIn(state, { from: given.from, to: given.from }).some((pair) => isInAddress(pair, given))) {
    return textOf(state, given);
  }
  const span = withWholeMarks(state, given);
  const reach = { from: pastMarks(state, span.from, -1), to: pastMarks(state, span.to, 1) };
  const marksAt = (position: number) =>
    pairsAround(state, position)
      .filter(({ opening, closing }) => {
        const isAround = opening.to <= span.from && span.to <= closing.from;
        return !isAround || (reach.from <= opening.from && closing.to <= reach.to);
      })
      .map((pair) => markPieces(state, pair));
  const openings = marksAt(span.from).map(([opening]) => opening);
  const closings = marksAt(span.to).map(([, closing]) => closing);
  if (openings.length + closings.length === 0) return textOf(state, span);
  return joined(mend([...openings, ...piecesIn(state, span), ...closings.reverse()]));
}

function copied(state: EditorState, span: Span) {
  const table = prefixAt(state, span.from).block;
  if (table?.name !== "Table") return withMarks(state, span);
  if (coversTable(state, span)) return textOf(state, { from: table.from, to: Math.max(span.to, table.to) });
  if (span.to > table.to) return withMarks(state, span);
  // Some of a table's cells are parted by tabs, as a spreadsheet's are.
  const parts = extentOf(state, span, false);
  const rows = rowsIn(state, table, span).map(({ line }) =>
    parts.filter(({ from }) => line.from <= from && from <= line.to),
  );
  return rows.map((cells) => cells.map((cell) => withMarks(state, cell)).join("\t")).join("\n");
}

/** With nothing selected, CodeMirror would take the line with its markup. */
function hasNothingSelected(_: Event, { state }: EditorView) {
  return state.selection.main.empty && !state.field(showsSource);
}

export const copying = [
  EditorView.domEventHandlers({ copy: hasNothingSelected, cut: hasNothingSelected }),
  EditorView.clipboardOutputFilter.of((text, state) => {
    const { main } = state.selection;
    return state.field(showsSource) || text !== textOf(state, main) ? text : copied(state, main);
  }),
];
