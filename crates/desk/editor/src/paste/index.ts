// What is pasted or dropped: files are uploaded, HTML becomes Markdown, and plain text is taken as Markdown.

import { isolateHistory } from "@codemirror/commands";
import type { EditorState } from "@codemirror/state";
import { dropCursor, EditorView } from "@codemirror/view";
import { placeBlocks } from "../commands/insert.js";
import { linkTo } from "../commands/references.js";
import { announce } from "../controls/status.js";
import { isIn, prefixAt } from "../markdown/prefix.js";
import { HTML_BLOCKS, isInCode, nodeAt, type Span, textOf } from "../markdown/tree.js";
import { asForeignAddress } from "../markdown/write.js";
import { showsSource } from "../preview/mode.js";
import { uploadAt } from "../uploads.js";
import { FILE_PLACE } from "./clean.js";
import { type Converted, convert } from "./convert.js";

/** Characters of HTML, which may hold whole pictures. */
const LONGEST_HTML = 30_000_000;
const OPENS_BLOCK = /^(#{1,6} |[-*+] |\d+[.)] |> |```|\|.*\|)/;

function paste(view: EditorView, data: DataTransfer, span: Span) {
  const { state } = view;
  const text = data.getData("text/plain");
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
  if (converted) {
    if (converted.lostPictures > 0) announce(view, lostPictures(converted.lostPictures));
    if (converted.markdown) return insertConverted(view, span, converted);
  }
  if (!text || state.field(showsSource) || !isInOneCell(state, span)) return false;
  return insertConverted(view, span, { markdown: text, files: [] });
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

function isInOneCell(state: EditorState, span: Span) {
  const prefix = prefixAt(state, span.from);
  return isIn(prefix, ["Table"]) && span.to <= prefix.line.to && span.from > prefix.end;
}

function place(state: EditorState, { from, to }: Span, markdown: string) {
  const isInCell = isInOneCell(state, { from, to });
  if (!isInCell && (markdown.includes("\n") || OPENS_BLOCK.test(markdown))) {
    return placeBlocks(state, { from, to }, markdown);
  }
  const insert = isInCell ? markdown.replace(/\s*[\r\n]\s*/g, " ").replace(/(?<!\\)\|/g, "\\|") : markdown;
  return { from, to, insert, end: from + insert.length };
}

function insertConverted(view: EditorView, span: Span, { markdown, files }: Pick<Converted, "markdown" | "files">) {
  const { from, to, insert, end } = place(view.state, span, markdown);
  const parts = files.length > 0 ? insert.split(FILE_PLACE) : [insert];
  view.dispatch({
    changes: { from, to, insert: parts.join("") },
    selection: { anchor: end - (parts.length - 1) },
    scrollIntoView: true,
    userEvent: "input.paste",
    annotations: isolateHistory.of("full"),
  });
  let position = from;
  for (const [index, part] of parts.slice(0, -1).entries()) {
    position += part.length;
    uploadAt(view, position, [files[index]]);
  }
  return true;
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
