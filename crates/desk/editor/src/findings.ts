// The rules' findings, underlined wherever their text stands.

import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { replace } from "./commands/replace.js";
import type { Finding } from "./desk.js";
import { isPartOfName } from "./markdown/references.js";
import { isInCode, type Span } from "./markdown/tree.js";

export interface PlacedFinding extends Span {
  finding: Finding;
}

/** These keep a long text with many findings quick. The page lists every finding under the field. */
const MOST_FINDINGS = 200;
const MOST_PLACES = 200;
/** A letter or digit of a script that parts its words with spaces. */
const WORD =
  /^(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{N}\p{M}]/u;

export const setFindings = StateEffect.define<Finding[]>();

export const findings = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, transaction) {
    const given = transaction.effects.find((effect) => effect.is(setFindings));
    if (given) return underline(transaction.state, given.value);
    if (!transaction.docChanged || marks.size === 0) return marks;
    const isIntact = (from: number, to: number, mark: Decoration) =>
      transaction.newDoc.sliceString(from, to) === mark.spec.finding.text;
    return marks.map(transaction.changes).update({ filter: isIntact });
  },
  provide: (field) => EditorView.decorations.from(field),
});

function underline(state: EditorState, all: Finding[]) {
  const placeable = all.filter((finding) => finding.text).slice(0, MOST_FINDINGS);
  const source = placeable.length > 0 ? state.doc.toString() : "";
  const ranges = [];
  for (const finding of placeable) {
    const mark = Decoration.mark({ class: finding.blocks ? "finding blocks" : "finding", finding });
    for (const { from, to } of placesOf(state, source, finding.text ?? "")) {
      // A token would not be live in code.
      if (finding.replacement?.includes("{{") && isInCode(state, to)) continue;
      ranges.push(mark.range(from, to));
    }
  }
  return Decoration.set(ranges, true);
}

/** As whole words, or else wherever it is, since a pattern may match part of a word. */
function placesOf(state: EditorState, source: string, text: string) {
  const words: Span[] = [];
  const parts: Span[] = [];
  for (let from = source.indexOf(text); from >= 0; from = source.indexOf(text, from + text.length)) {
    const span = { from, to: from + text.length };
    const isWhole = !isWithinWord(source, span.from) && !isWithinWord(source, span.to);
    if (!isWhole && parts.length >= MOST_PLACES) continue;
    if (!isPartOfName(state, span)) (isWhole ? words : parts).push(span);
    if (words.length >= MOST_PLACES) break;
  }
  return words.length > 0 ? words : parts;
}

function isWithinWord(source: string, position: number) {
  const isInNumber = /\d[.,]\d/.test(source.slice(Math.max(0, position - 2), position + 2));
  return isInNumber || (WORD.test(source.charAt(position - 1)) && WORD.test(source.charAt(position)));
}

export function findingsAt(state: EditorState, position: number) {
  const placed: PlacedFinding[] = [];
  state.field(findings).between(position, position, (from, to, mark) => {
    placed.push({ from, to, finding: mark.spec.finding });
  });
  return placed;
}

/** With a capital, if it takes the place of a sentence's first word. */
export function replacementOf(state: EditorState, { from, finding }: PlacedFinding) {
  const { text, replacement } = finding;
  if (typeof replacement !== "string" || !text) return undefined;
  const opensSentence = /(^|[.!?]\s|\n)[^\p{L}\p{N}]*$/u.test(state.sliceDoc(Math.max(0, from - 20), from));
  const isOtherWord = replacement === replacement.toLowerCase() && replacement !== text.toLowerCase();
  if (!opensSentence || !isOtherWord || !/^\p{Lu}/u.test(text)) return replacement;
  return replacement.charAt(0).toUpperCase() + replacement.slice(1);
}

export function takeReplacement(view: EditorView, { from, to }: Span, insert: string) {
  const leavesTwoSpaces = insert === "" && /^\s?$/.test(view.state.sliceDoc(Math.max(0, from - 1), from));
  const end = leavesTwoSpaces && view.state.sliceDoc(to, to + 1) === " " ? to + 1 : to;
  replace(view, { from, to: end }, insert);
}
