// Text as a row of marks, spaces, punctuation and words, which `mend` can put in another order.

import { syntaxTree } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { type Pair, pairsIn } from "../markdown/marks.js";
import { fullyParsed, language, type Span, textOf } from "../markdown/tree.js";

export interface Piece {
  kind: "opening" | "closing" | "space" | "punctuation" | "text";
  text: string;
  /** What a mark is for. */
  name?: Pair["name"];
  /** A mark that is written for a pending style. */
  isNew?: boolean;
}

/** Their punctuation is markup, and must stay with them. */
const WHOLES = ["Escape", "Entity", "Image", "Autolink", "HTMLTag"];
/** A line break takes the next line's quotation marks with it. */
const PLAIN = /(\n[\s>]*|[^\S\n]+)|((?![*_~`[\]{}<>\\|])[\p{P}\p{S}])|[\p{L}\p{N}\p{M}]+|./gsu;
/** Characters of pasted Markdown. More are not searched for marks. */
const LONGEST_PARSED = 10_000;

export function plainPieces(text: string): Piece[] {
  return Array.from(text.matchAll(PLAIN), ([found, space, punctuation]) => {
    if (space) return { kind: "space", text: found };
    return { kind: punctuation ? "punctuation" : "text", text: found };
  });
}

export function markPieces(state: EditorState, { name, opening, closing }: Pair): (Piece & Span)[] {
  return [
    { ...opening, kind: "opening", name, text: textOf(state, opening) },
    { ...closing, kind: "closing", name, text: textOf(state, closing) },
  ];
}

export function piecesIn(state: EditorState, span: Span) {
  const solids = pairsIn(state, span).flatMap((pair) => markPieces(state, pair));
  syntaxTree(state).iterate({
    from: span.from,
    to: span.to,
    enter({ name, from, to }) {
      if (WHOLES.includes(name)) solids.push({ from, to, kind: "text", text: "" });
    },
  });
  const pieces: Piece[][] = [];
  let position = span.from;
  for (const solid of solids.sort((one, other) => one.from - other.from)) {
    const from = Math.max(solid.from, position);
    const to = Math.min(solid.to, span.to);
    if (from >= to) continue;
    pieces.push(plainPieces(state.sliceDoc(position, from)), [{ ...solid, text: state.sliceDoc(from, to) }]);
    position = to;
  }
  return [...pieces.flat(), ...plainPieces(state.sliceDoc(position, span.to))];
}

export function markdownPieces(markdown: string): Piece[] {
  if (markdown.length > LONGEST_PARSED) return [{ kind: "text", text: markdown }];
  if (!/[*_~`[<&\\]/.test(markdown)) return plainPieces(markdown);
  const state = fullyParsed(EditorState.create({ doc: markdown, extensions: language }));
  return piecesIn(state, { from: 0, to: state.doc.length });
}

export function joined(pieces: Piece[]) {
  return pieces.map(({ text }) => text).join("");
}
