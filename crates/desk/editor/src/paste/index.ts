// What is pasted or dropped: files are uploaded, HTML becomes Markdown, and plain text is taken as Markdown.

import { isolateHistory } from "@codemirror/commands";
import { ChangeSet, type EditorState } from "@codemirror/state";
import { dropCursor, EditorView } from "@codemirror/view";
import { coversTable } from "../commands/extent.js";
import { placeBlocks } from "../commands/insert.js";
import { pendingStyles } from "../commands/pending.js";
import { linkTo } from "../commands/references.js";
import { replacement } from "../commands/replace.js";
import { announce } from "../controls/status.js";
import { pairsAround } from "../markdown/marks.js";
import { isIn, prefixAt } from "../markdown/prefix.js";
import { HTML_BLOCKS, isInCode, nodeAt, type Span, textOf } from "../markdown/tree.js";
import { asCell, asForeignAddress } from "../markdown/write.js";
import { showsSource } from "../preview/mode.js";
import { uploadAt } from "../uploads.js";
import { cellsInText, fillCells } from "./cells.js";
import { FILE_PLACE } from "./clean.js";
import { type Converted, convert } from "./convert.js";
import { placeItems } from "./items.js";

/** Characters of HTML, which may hold whole pictures. */
const LONGEST_HTML = 30_000_000;
const OPENS_BLOCK = /^(#{1,6} |[-*+] |\d+[.)] |> |```|\|.*\|)/;

function paste(view: EditorView, data: DataTransfer, span: Span) {
  const { state } = view;
  const text = data.getData("text/plain").replace(/\r\n?/g, "\n");
  const files = [...data.files];
  const isVerbatim = isInCode(state, span.from) || isIn(prefixAt(state, span.from), HTML_BLOCKS);
  if (isVerbatim && text) return false;
  if (/^https?:\/\/\S+$/.test(text.trim()) && files.length === 0) return pasteAddress(view, text.trim(), span);
  const converted = convertIfFormatted(view, data.getData("text/html"));
  // Word also offers a picture of the copied text, and a browser the address of a copied picture.
  if (files.length > 0 && !converted?.hasText) {
    uploadAt(view, span.to, files);
    return true;
  }
  if (converted?.lostPictures) announce(view, lostPictures(converted.lostPictures));
  const isResult = !state.field(showsSource);
  if (
    isResult &&
    isInCell(state, span) &&
    fillCells(view, span.from, converted?.markdown ? converted.cells : cellsInText(text))
  )
    return true;
  if (converted?.markdown) return insertConverted(view, span, converted);
  if (!text || !isResult || !needsPlacing(state, span, text)) return false;
  return insertConverted(view, span, { markdown: text, files: [] });
}

/** Plain text goes in as it stands, unless it would then break a table, a list's item, a link or a style. */
function needsPlacing(state: EditorState, span: Span, text: string) {
  if (isInCell(state, span) || placeItems(state, span.from, text)) return true;
  return /\n\s*\n|\n(#{1,6}|[-*+>]|\d+[.)]) /.test(text) && pairsAround(state, span.from).length > 0;
}

function convertIfFormatted(view: EditorView, html: string) {
  if (!html) return undefined;
  try {
    if (html.length <= LONGEST_HTML) return convert(html);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  announce(view, "That was too large to keep its formatting, so it was pasted as plain text.");
  return undefined;
}

function lostPictures(count: number) {
  const what = count === 1 ? "One picture was" : `${count} pictures were`;
  return `${what} not on the clipboard. Copy each picture by itself, or drop its file here.`;
}

function pasteAddress(view: EditorView, address: string, span: Span) {
  const { state } = view;
  const follows = state.sliceDoc(Math.max(0, span.from - 3), span.from);
  const isInLink = nodeAt(state, span.from, ["Link", "Image", "Autolink", "LinkReference", "HTMLTag"]);
  if (state.field(showsSource) || isInLink || /(\]\(|\]: ?|[<"])$/.test(follows)) return false;
  if (span.from < span.to && !/^https?:|\n/.test(textOf(state, span)))
    return linkTo(view, asForeignAddress(address), address);
  return insertConverted(view, span, { markdown: `<${asForeignAddress(address)}>`, files: [] });
}

/** Whether it starts in a table, and does not take the whole of it. */
function isInCell(state: EditorState, span: Span) {
  const prefix = prefixAt(state, span.from);
  return isIn(prefix, ["Table"]) && span.from > prefix.end && !coversTable(state, span);
}

function insertConverted(view: EditorView, span: Span, { markdown, files }: Pick<Converted, "markdown" | "files">) {
  const isCell = isInCell(view.state, span);
  const isBlocks = !isCell && (markdown.includes("\n") || OPENS_BLOCK.test(markdown));
  const inline = isCell ? markdown.replace(/\S.*\S|\S/s, asCell).replaceAll("\n", "") : markdown;
  const first = replacement(view.state, span, isBlocks ? "" : inline, { styles: pendingStyles(view.state) });
  let { changes, anchor } = first;
  if (isBlocks) {
    const { state } = view.state.update({ changes, filter: false });
    const placed = placeItems(state, anchor, markdown) ?? placeBlocks(state, { from: anchor, to: anchor }, markdown);
    changes = changes.compose(state.changes(placed));
    anchor = placed.end;
  }
  const places = files.length > 0 ? filePlaces(changes) : [];
  const removal = ChangeSet.of(places, changes.newLength);
  view.dispatch({
    changes: changes.compose(removal),
    selection: { anchor: removal.mapPos(anchor) },
    scrollIntoView: true,
    userEvent: "input.paste",
    annotations: isolateHistory.of("full"),
    filter: false,
  });
  for (const [index, { from }] of places.slice(0, files.length).entries()) {
    uploadAt(view, removal.mapPos(from), [files[index]]);
  }
  return true;
}

function filePlaces(changes: ChangeSet) {
  const places: Span[] = [];
  changes.iterChanges((_from, _to, start, _end, inserted) => {
    for (const { index } of inserted.toString().matchAll(new RegExp(FILE_PLACE, "g"))) {
      places.push({ from: start + index, to: start + index + 1 });
    }
  });
  return places;
}

const handlers = EditorView.domEventHandlers({
  paste(event, view) {
    return event.clipboardData ? paste(view, event.clipboardData, view.state.selection.main) : false;
  },
  dragstart(_, view) {
    dragged = view;
    window.addEventListener("dragend", forgetDrag, { capture: true, once: true });
  },
  drop(event, view) {
    if (!event.dataTransfer || dragged) return false;
    const position = view.posAtCoords({ x: event.clientX, y: event.clientY }, false);
    const from = Math.max(position, prefixAt(view.state, position).end);
    view.focus();
    view.dispatch({ selection: { anchor: from }, userEvent: "select.pointer" });
    return paste(view, event.dataTransfer, view.state.selection.main);
  },
});

/** Text that is dragged out of an editor is Markdown already. */
let dragged: EditorView | undefined;

function forgetDrag() {
  dragged = undefined;
}

export const pasting = [handlers, dropCursor()];
