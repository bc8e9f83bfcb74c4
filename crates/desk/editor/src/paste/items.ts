// A list that is pasted into a list's item joins that list.

import type { EditorState } from "@codemirror/state";
import { hasText, prefixAt } from "../markdown/prefix.js";
import { textOf } from "../markdown/tree.js";

const MARKER = /^([-*+]|\d{1,9}[.)]) +/;

/** Nothing unless the Markdown opens with an item, and the position is at the start or the end of an item's line. */
export function placeItems(state: EditorState, position: number, markdown: string) {
  const prefix = prefixAt(state, position);
  const { item, line } = prefix;
  const isAtStart = position === prefix.end;
  if (!item || !MARKER.test(markdown) || !(isAtStart || position === line.to)) return undefined;
  const own = textOf(state, item);
  const newLine = `\n${state.sliceDoc(line.from, item.from).replace(/[^>\t]/g, " ")}`;
  let count = isAtStart ? 0 : 1;
  const nextMarker = () => own.replace(/\d+/, (number) => String(Number(number) + count++));
  // What is nested in an item must stay under its text, when the marker's width changes.
  let widths = { before: 0, after: 0 };
  const lines = markdown
    .trimEnd()
    .split("\n")
    .map((text) => {
      const pasted = MARKER.exec(text)?.[0];
      if (!pasted) return text.replace(new RegExp(`^ {${widths.before}}`), " ".repeat(widths.after));
      const marker = nextMarker();
      widths = { before: pasted.length, after: marker.length };
      return marker + text.slice(pasted.length);
    });
  const body = lines.reduce((all, text) => all + (text ? newLine : newLine.replace(/ +$/, "")) + text);
  if (!isAtStart) return { from: position, insert: newLine + body, end: position + newLine.length + body.length };
  const rest = hasText(prefix) ? newLine + nextMarker() : "";
  return { from: item.from, to: item.to, insert: body + rest, end: item.from + body.length };
}
