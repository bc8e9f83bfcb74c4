// Puts new Markdown into the text, on lines of its own where it needs them.

import type { EditorState } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { pairsAround, pastMarks } from "../markdown/marks.js";
import { continuation, isIn, prefixAt } from "../markdown/prefix.js";
import { CODE_BLOCKS, type Span } from "../markdown/tree.js";
import { change } from "./change.js";
import { balanced } from "./inline.js";
import { replace } from "./replace.js";

export function insertInline(view: EditorView, markdown: string, { from, to }: Span = view.state.selection.main) {
  // A backslash before it would escape it, and `!` would make a link a picture.
  const before = view.state.sliceDoc(Math.max(0, from - 1), from);
  const isJoined =
    (before === "\\" && /^[[{<!]/.test(markdown)) || (before === "!" && from === to && markdown.startsWith("["));
  return replace(view, { from, to }, isJoined ? ` ${markdown}` : markdown);
}

export interface Placed extends Span {
  insert: string;
  /** Where the Markdown then starts. */
  start: number;
  end: number;
  /** Where to go on writing. */
  next: number;
}

/** Blocks go before or after a link or a style, which they would cut in two. */
function outsideMarks(state: EditorState, position: number) {
  const [outer] = pairsAround(state, position);
  if (!outer) return balanced(state, { from: position, to: position }).to;
  return pastMarks(state, position, -1) <= outer.opening.from ? outer.opening.from : outer.closing.to;
}

/** The change that puts blocks in place of a span, with an empty line on either side. */
export function placeBlocks(state: EditorState, span: Span, markdown: string): Placed {
  let { from, to } = span;
  const prefix = prefixAt(state, from);
  if (prefix.block && isIn(prefix, ["Table", ...CODE_BLOCKS]) && to <= prefix.block.to && from > prefix.block.from) {
    from = prefix.block.to;
    to = from;
  } else if (from === to) {
    from = outsideMarks(state, from);
    to = from;
  }
  const first = state.doc.lineAt(from);
  const last = state.doc.lineAt(to);
  const opening = continuation(prefix);
  const gap = `\n${opening.trimEnd()}\n${opening}`;
  const hasWords = (number: number) =>
    number >= 1 && number <= state.doc.lines && /[^\s>]/.test(state.doc.line(number).text);
  const isAtStart = from <= prefix.end;
  const rest = state.sliceDoc(to, last.to);
  const endsLine = !/\S/.test(rest);
  // A heading's mark stays with its text.
  const heading = isAtStart && prefix.headingMark ? state.sliceDoc(prefix.headingMark.from, prefix.end) : "";
  if (isAtStart) from = prefix.end - heading.length;
  to = Math.max(from + heading.length, to + rest.length - rest.trimStart().length);
  let before = isAtStart ? "" : gap;
  if (isAtStart && !prefix.item && hasWords(first.number - 1)) before = `\n${opening}`;
  let after = endsLine ? "" : gap + heading;
  if (endsLine && opening === "" && hasWords(last.number + 1)) after = "\n";
  const body = markdown.replace(/\n(?=(.?))/g, (_, next) => `\n${next ? opening : opening.trimEnd()}`);
  const start = from + before.length;
  const end = start + body.length;
  return { from, to, insert: before + body + after, start, end, next: endsLine ? end : end + after.length };
}

/** The same, with a new paragraph after them to write in. */
export function placeBlocksAndParagraph(state: EditorState, span: Span, markdown: string): Placed {
  const placed = placeBlocks(state, span, markdown);
  if (placed.next > placed.end || prefixAt(state, placed.from).holders.length > 0) return placed;
  const length = placed.end - placed.from;
  return {
    ...placed,
    insert: `${placed.insert.slice(0, length)}\n\n${placed.insert.slice(length)}`,
    next: placed.end + 2,
  };
}

/**
 * `select` counts from the block's start, and is in its first line or an empty second one.
 * Without it, the cursor goes into a paragraph after the block.
 */
export function insertBlock(view: EditorView, markdown: string, select?: Span) {
  const { state } = view;
  const { to } = state.selection.main;
  const place = select ? placeBlocks : placeBlocksAndParagraph;
  const placed = place(state, { from: to, to }, markdown);
  if (!select) return change(view, placed, { anchor: placed.next });
  // A quotation or a list has added to the start of each later line.
  const firstLine = markdown.indexOf("\n");
  const added = select.from > firstLine ? continuation(prefixAt(state, to)).trimEnd().length : 0;
  return change(view, placed, { anchor: placed.start + added + select.from, head: placed.start + added + select.to });
}
