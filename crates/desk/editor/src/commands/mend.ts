// Moves or drops the marks that an edit has left where Markdown would not read them as marks.

import { joined, type Piece } from "./pieces.js";

/** Each looks at the mark at an index, and says whether it has changed the row. */
type Rule = (pieces: Piece[], index: number) => boolean;

function isEmphasis({ name }: Piece) {
  return name !== undefined && name !== "Link" && name !== "InlineCode";
}

/** The index of the nearest piece on one side that is not to be skipped. It may lie outside the row. */
function nearest(pieces: Piece[], index: number, step: number, skips: (piece: Piece) => boolean) {
  let found = index + step;
  while (pieces[found] && skips(pieces[found])) found += step;
  return found;
}

const isSpace = ({ kind }: Piece) => kind === "space";
const isEmpty = ({ text }: Piece) => text === "";
const inwards = ({ kind }: Piece) => (kind === "opening" ? 1 : -1);

function drop(pieces: Piece[], first: number, second: number) {
  pieces.splice(second, 1);
  pieces.splice(first, 1);
  return true;
}

function move(pieces: Piece[], from: number, to: number) {
  pieces.splice(to, 0, ...pieces.splice(from, 1));
  return true;
}

/** `****` */
const dropEmptyPair: Rule = (pieces, index) => {
  const next = nearest(pieces, index, 1, isSpace);
  return pieces[index].kind === "opening" && pieces[next]?.kind === "closing" && drop(pieces, index, next);
};

/** `**a****b**`, and a style that goes on after a space. */
const joinNeighbours: Rule = (pieces, index) => {
  const next = nearest(pieces, index, 1, isSpace);
  const [closing, opening] = [pieces[index], pieces[next]];
  if (closing.kind !== "closing" || opening?.kind !== "opening" || closing.text !== opening.text) return false;
  const between = joined(pieces.slice(index + 1, next));
  const goesOn = isEmphasis(closing) && (closing.isNew || opening.isNew) && !between.includes("\n");
  return Boolean(between === "" || goesOn) && drop(pieces, index, next);
};

/** `**a **` */
const leaveSpacesOutside: Rule = (pieces, index) => {
  const step = inwards(pieces[index]);
  const last = nearest(pieces, index, step, isSpace) - step;
  const hasSpace = joined(step > 0 ? pieces.slice(index + 1, last + 1) : pieces.slice(last, index)) !== "";
  return isEmphasis(pieces[index]) && hasSpace && move(pieces, index, last);
};

/** `**a:**b` */
const leavePunctuationOutside: Rule = (pieces, index) => {
  const mark = pieces[index];
  const inside = nearest(pieces, index, inwards(mark), isEmpty);
  if (!isEmphasis(mark) || pieces[inside]?.kind !== "punctuation") return false;
  const isInRun = (piece: Piece) => isEmpty(piece) || (isEmphasis(piece) && piece.text[0] === mark.text[0]);
  const outside = pieces[nearest(pieces, index, -inwards(mark), isInRun)];
  return /^[\p{L}\p{N}\p{M}]+$/u.test(outside?.text ?? "") && move(pieces, index, inside);
};

/** `![a](b)` is a picture. */
const escapeExclamation: Rule = (pieces, index) => {
  const { kind, name } = pieces[index];
  const before = nearest(pieces, index, -1, isEmpty);
  if (kind !== "opening" || name !== "Link" || pieces[before]?.kind !== "punctuation") return false;
  if (pieces[before].text !== "!") return false;
  pieces[before] = { kind: "text", text: "\\!" };
  return true;
};

const RULES = [dropEmptyPair, joinNeighbours, leaveSpacesOutside, leavePunctuationOutside, escapeExclamation];

/** Changes the row in place. An empty space, which stands for the cursor, goes where the spaces beside it go. */
export function mend(pieces: Piece[]) {
  const applies = (rule: Rule) => pieces.some(({ name }, index) => name && rule(pieces, index));
  while (RULES.some(applies));
  return pieces;
}
