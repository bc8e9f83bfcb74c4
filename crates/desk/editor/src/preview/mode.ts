// Whether the text is shown as its result, or as its source.

import { StateEffect, StateField } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

export const showSource = StateEffect.define<boolean>();

export const showsSource = StateField.define<boolean>({
  create: () => false,
  update: (value, transaction) => transaction.effects.find((effect) => effect.is(showSource))?.value ?? value,
  provide: (field) => EditorView.editorAttributes.from(field, (isOn) => ({ class: isOn ? "source" : "result" })),
});
