// The styles that the next letter is to have. Markdown cannot write a style that is empty or ends in a space, so until
// that letter comes they are kept here, and the text is at all times fit to be saved.

import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { pairsAround, type Style } from "../markdown/marks.js";

export const setPendingStyles = StateEffect.define<Style[]>();

export const pending = StateField.define<Style[] | undefined>({
  create: () => undefined,
  update(styles, { effects, docChanged, startState, newSelection }) {
    const given = effects.find((effect) => effect.is(setPendingStyles));
    if (given) return given.value;
    return docChanged || !newSelection.eq(startState.selection) ? undefined : styles;
  },
});

/** Outermost first. */
export function stylesAt(state: EditorState, position: number) {
  return pairsAround(state, position).flatMap(({ name }) => (name === "Link" ? [] : name));
}

/** Nothing if the text at the cursor has them already. */
export function pendingStyles(state: EditorState) {
  const wanted = state.field(pending);
  if (!wanted) return undefined;
  const present = stylesAt(state, state.selection.main.head);
  return wanted.length === present.length && wanted.every((style) => present.includes(style)) ? undefined : wanted;
}
