// Double and triple clicks. The first click shows or hides marks and so moves the text, so the others go by where it fell.

import { EditorSelection, type EditorState, findClusterBreak } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { pastMarks } from "../markdown/marks.js";
import { prefixAt } from "../markdown/prefix.js";
import { readRow } from "../markdown/table.js";
import type { Span } from "../markdown/tree.js";
import { stopsOf } from "./cursor.js";
import { showsSource } from "./mode.js";

interface Click {
  x: number;
  y: number;
  position: number;
  /** Whether it was on the character before (-1) or after (1) the position. */
  side: 1 | -1;
}

/** Pixels that the pointer may move and still be in the same place. */
const TREMBLE = 5;

const firstClicks = new WeakMap<EditorView, Click>();

function clickOf(view: EditorView, { clientX: x, clientY: y }: MouseEvent, first?: Click): Click {
  const isSame = first && Math.hypot(x - first.x, y - first.y) <= TREMBLE && first.position <= view.state.doc.length;
  if (isSame) return first;
  const { pos, assoc } = view.posAndSideAtCoords({ x, y }, false);
  return { x, y, position: pos, side: assoc };
}

/** The text of the line or cell. */
function stopAt(state: EditorState, position: number): Span {
  const stops = stopsOf(state, state.doc.lineAt(position).number);
  const cells = readRow(prefixAt(state, position)).cells;
  const column = stops.length > 1 ? cells.findIndex(({ to }) => position <= to) : 0;
  return stops.at(column) ?? { from: position, to: position };
}

function wordAt(state: EditorState, { position, side }: Click): Span {
  const stop = stopAt(state, position);
  const clamped = (other: number) => Math.max(stop.from, Math.min(other, stop.to));
  let step = side;
  let start = clamped(pastMarks(state, position, step));
  if (start === (step > 0 ? stop.to : stop.from)) {
    step = step > 0 ? -1 : 1;
    start = clamped(pastMarks(state, start, step));
  }
  const line = state.doc.lineAt(start);
  const end = clamped(line.from + findClusterBreak(line.text, start - line.from, step > 0));
  const character = { from: Math.min(start, end), to: Math.max(start, end) };
  const word = state.wordAt(start);
  if (!word || character.from < word.from || word.to < character.to) return character;
  // An underscore counts as a letter, even where it is a mark.
  return { from: pastMarks(state, word.from, 1), to: pastMarks(state, word.to, -1) };
}

/** Without the line break after it and the marks before it, so that typing over it leaves it what it is. */
function paragraphAt(state: EditorState, { position }: Click): Span {
  const { block } = prefixAt(state, position);
  return block?.name === "Paragraph" ? block : stopAt(state, position);
}

export const repeatedClicks = EditorView.mouseSelectionStyle.of((view, event) => {
  if (event.button !== 0 || view.state.field(showsSource)) return null;
  if (event.detail < 2) {
    firstClicks.set(view, clickOf(view, event));
    return null;
  }
  let start = clickOf(view, event, firstClicks.get(view));
  const unitAt = event.detail === 2 ? wordAt : paragraphAt;
  return {
    update({ changes }) {
      start = { ...start, position: changes.mapPos(start.position) };
    },
    get(moved, isExtending) {
      const { state } = view;
      const { anchor } = state.selection.main;
      const first = isExtending ? { from: anchor, to: anchor } : unitAt(state, start);
      const last = unitAt(state, clickOf(view, moved, start));
      if (last.from < first.from) return EditorSelection.single(first.to, last.from);
      return EditorSelection.single(first.from, Math.max(first.to, last.to));
    },
  };
});
