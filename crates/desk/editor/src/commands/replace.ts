// Replaces text as it is seen: what is left of a link or a style keeps both its marks, or loses both if nothing is.

import type { ChangeSet, EditorState } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { isInAddress, MARKS, type Pair, pairsAround, pairsIn, type Style } from "../markdown/marks.js";
import { CODE_BLOCKS, difference, nodeAt, type Span, textOf } from "../markdown/tree.js";
import { showsSource } from "../preview/mode.js";
import { change } from "./change.js";
import { extentOf } from "./extent.js";
import { mend } from "./mend.js";
import { pendingStyles, stylesAt } from "./pending.js";
import { joined, markdownPieces, markPieces, type Piece, piecesIn, plainPieces } from "./pieces.js";

export interface Edit extends Span {
  insert: string;
}

interface Options {
  /** Marks that are typed one by one are not yet Markdown. */
  isTyped?: boolean;
  /** The span is not a selection, so its lines and cells are not to be spared. */
  isExact?: boolean;
  /** For the new text, if not those around it. */
  styles?: Style[];
}

export interface Replacement {
  changes: ChangeSet;
  /** Where the new text ends. */
  anchor: number;
  /** For what is typed there next, if the marks around it may no longer say. */
  styles?: Style[];
}

/** How many characters on either side of an edit can be affected by it. */
const REACH = 40;

export function editsOf(changes: ChangeSet) {
  const edits: Edit[] = [];
  changes.iterChanges((from, to, _start, _end, inserted) => edits.push({ from, to, insert: inserted.toString() }));
  return edits;
}

/** As one step of the undo history. */
export function replace(view: EditorView, span: Span, markdown: string) {
  const { changes, anchor } = replacement(view.state, span, markdown, { styles: pendingStyles(view.state) });
  return change(view, changes, { anchor });
}

export function replacement(state: EditorState, span: Span, insert: string, options: Options = {}): Replacement {
  if (state.field(showsSource)) return asWritten(state, span, insert);
  const [first, ...others] = options.isExact ? [span] : extentOf(state, span, insert !== "");
  const replaced = replaceText(state, first, insert, options);
  if (others.length === 0) return replaced;
  const cleared = others.flatMap((other) => editsOf(replaceText(state, other, "", {}).changes));
  return { ...replaced, changes: state.changes([editsOf(replaced.changes), cleared]) };
}

function asWritten(state: EditorState, { from, to }: Span, insert: string): Replacement {
  return { changes: state.changes({ from, to, insert }), anchor: from + insert.length };
}

function replaceText(state: EditorState, given: Span, insert: string, options: Options): Replacement {
  const isCode = nodeAt(state, given.from, CODE_BLOCKS) && nodeAt(state, given.to, CODE_BLOCKS, -1);
  if (isCode || pairsAtEnds(state, given).some((pair) => isInAddress(pair, given))) {
    return asWritten(state, given, insert);
  }
  const span = withWholeMarks(state, given);
  const near = { from: Math.max(0, span.from - REACH), to: Math.min(state.doc.length, span.to + REACH) };
  const before = piecesIn(state, { from: near.from, to: span.from });
  const after = [...unpairedMarks(state, span), ...piecesIn(state, { from: span.to, to: near.to })];
  const around = pairsAround(state, span.from);
  // A style cannot reach from one block into the next.
  const wanted = insert.trim().includes("\n") ? undefined : options.styles;
  const styles = wanted ?? stylesAt(state, span.from);
  // A style or a link within another of its kind would end the outer one.
  const taken = [...styles, ...around.flatMap(({ name }) => (name === "Link" ? name : []))];
  const inserted = options.isTyped ? plainPieces(insert) : markdownPieces(insert);
  const cursor: Piece = { kind: "space", text: "" };
  const middle = [...inserted.filter(({ name }) => !name || !taken.includes(name)), cursor];
  const [entering, leaving] = restyling(state, around, styles, before);
  const unmended = [...before, ...entering, ...middle, ...leaving, ...after];
  const pieces = mend([...unmended]);
  const text = joined(pieces);
  const anchor = near.from + joined(pieces.slice(0, pieces.indexOf(cursor))).length;
  const kept = wanted ?? (text === joined(unmended) ? undefined : styles);
  const isAsWritten = text === joined(before) + insert + state.sliceDoc(span.to, near.to);
  const edit = isAsWritten ? { ...span, insert } : difference(textOf(state, near), text, near.from);
  return { changes: state.changes(edit), anchor, styles: kept };
}

/** Only these can have one mark inside the span and the other outside it. */
function pairsAtEnds(state: EditorState, { from, to }: Span) {
  const first = pairsIn(state, { from, to: from });
  const isNew = (pair: Pair) => !first.some(({ opening }) => opening.from === pair.opening.from);
  return from === to ? first : [...first, ...pairsIn(state, { from: to, to }).filter(isNew)];
}

/** Widens a span that ends within a mark, takes half of an escape, or takes one of an address's angle brackets. */
export function withWholeMarks(state: EditorState, span: Span): Span {
  const wholes = pairsAtEnds(state, span).flatMap(({ opening, closing }) => [opening, closing]);
  for (const end of span.from < span.to ? [span.from, span.to] : []) {
    const node = nodeAt(state, end, ["Escape", "Autolink"]);
    if (node && (span.from <= node.from || node.to <= span.to)) wholes.push(node);
  }
  const cutAt = (position: number) => wholes.find(({ from, to }) => from < position && position < to);
  return { from: cutAt(span.from)?.from ?? span.from, to: cutAt(span.to)?.to ?? span.to };
}

/** The marks in a span whose partners are outside it, in order. */
function unpairedMarks(state: EditorState, span: Span) {
  return pairsAtEnds(state, span)
    .map((pair) => markPieces(state, pair).filter(({ from, to }) => span.from <= from && to <= span.to))
    .flatMap((inside) => (inside.length === 1 ? inside : []))
    .sort((one, other) => one.from - other.from);
}

/** The marks before and after new text that give it these styles. A link is not cut in two for that. */
function restyling(state: EditorState, around: Pair[], styles: Style[], before: Piece[]): [Piece[], Piece[]] {
  const inLink = around.findLastIndex(({ name }) => name === "Link") + 1;
  const unwanted = around.findIndex(({ name }, index) => index >= inLink && !styles.some((style) => style === name));
  const staying = unwanted < 0 ? around : around.slice(0, unwanted);
  const closed = around.slice(staying.length).map(({ name, opening }) => ({ name, text: textOf(state, opening) }));
  const opened = styles
    .filter((style) => !staying.some(({ name }) => name === style))
    // Marks within code are text.
    .sort((one, other) => Number(one === "InlineCode") - Number(other === "InlineCode"))
    .map((name) => ({ name, text: spelling(name, before) }));
  const as = (kind: Piece["kind"]) => (mark: Omit<Piece, "kind">) => ({ ...mark, kind, isNew: true });
  return [
    [...closed.map(as("closing")).reverse(), ...opened.map(as("opening"))],
    [...opened.map(as("closing")).reverse(), ...closed.map(as("opening"))],
  ];
}

/** Underscores, if the text that the style goes on from has them. */
function spelling(style: Style, before: Piece[]) {
  const lastWord = before.findLastIndex(({ kind }) => kind === "text" || kind === "punctuation");
  return before.slice(lastWord + 1).find(({ name }) => name === style)?.text ?? MARKS[style];
}
