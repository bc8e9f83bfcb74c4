// The marks that come in pairs: those of bold, italic, strikethrough, code and links.

import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { readLink } from "./references.js";
import type { Span } from "./tree.js";

export const MARKS = { StrongEmphasis: "**", Emphasis: "*", Strikethrough: "~~", InlineCode: "`" };
export type Style = keyof typeof MARKS;

export interface Pair {
  name: Style | "Link";
  opening: Span;
  /** A link's holds its address. */
  closing: Span;
}

export function marksOf({ firstChild, lastChild, from, to }: SyntaxNode): [Span, Span] {
  return [
    { from, to: firstChild?.to ?? from },
    { from: lastChild?.from ?? to, to },
  ];
}

function pairOf(state: EditorState, node: SyntaxNode): Pair | undefined {
  if (node.name in MARKS) {
    const [opening, closing] = marksOf(node);
    return { name: node.name as Style, opening, closing };
  }
  const label = node.name === "Link" ? readLink(state, node)?.label : undefined;
  if (!label) return undefined;
  return { name: "Link", opening: { from: node.from, to: label.from }, closing: { from: label.to, to: node.to } };
}

/** Those that touch a span, outermost first. One that holds nothing is edited as it is written. */
export function pairsIn(state: EditorState, { from, to }: Span) {
  const pairs: Pair[] = [];
  syntaxTree(state).iterate({
    from,
    to,
    enter({ node }) {
      const pair = pairOf(state, node);
      if (pair && /\S/.test(state.sliceDoc(pair.opening.to, pair.closing.from))) pairs.push(pair);
    },
  });
  return pairs;
}

/** Those whose text a position is in, outermost first. */
export function pairsAround(state: EditorState, position: number) {
  const pairs = pairsIn(state, { from: position, to: position });
  return pairs.filter(({ opening, closing }) => opening.to <= position && position <= closing.from);
}

/** A position at the start (-1) or end (1) of a link's text is taken past its marks, so typing does not join the link. */
export function outsideLink(state: EditorState, position: number, step: 1 | -1) {
  const past = pastMarks(state, position, step);
  const link = pairsAround(state, position).find(({ name }) => name === "Link");
  return link && (past <= link.opening.from || past >= link.closing.to) ? past : position;
}

/** Whether a span is in the address of a link, which is text to those who have moved into it. */
export function isInAddress({ name, closing }: Pair, { from, to }: Span) {
  return name === "Link" && from >= closing.from + "](".length && to < closing.to;
}

/** Where the marks end that lie directly before (-1) or after (1) a position. */
export function pastMarks(state: EditorState, position: number, step: 1 | -1): number {
  const next = { from: Math.min(position, position + step), to: Math.max(position, position + step) };
  const mark = pairsIn(state, { from: position, to: position })
    .filter((pair) => !isInAddress(pair, next))
    .flatMap(({ opening, closing }) => [opening, closing])
    .find(({ from, to }) => from <= next.from && next.to <= to);
  return mark ? pastMarks(state, step > 0 ? mark.to : mark.from, step) : position;
}
