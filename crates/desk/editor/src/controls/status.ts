// A line under the toolbar that says what went wrong, until it is dismissed.

import { StateEffect, StateField } from "@codemirror/state";
import { EditorView, showPanel } from "@codemirror/view";
import { element, quietButton } from "../dom.js";

const say = StateEffect.define<string>();

export const status = StateField.define<string>({
  create: () => "",
  update: (message, { effects }) => effects.find((effect) => effect.is(say))?.value ?? message,
  provide: (field) => showPanel.from(field, (message) => (message ? (view) => panel(view, message) : null)),
});

function panel(view: EditorView, message: string) {
  const dismiss = quietButton("Dismiss", () => {
    view.dispatch({ effects: say.of("") });
    view.focus();
  });
  return { top: true, dom: element("div", { class: "status" }, element("span", {}, message), dismiss) };
}

export function announcement(message: string) {
  return [say.of(message), EditorView.announce.of(message)];
}

export function announce(view: EditorView, message: string) {
  view.dispatch({ effects: announcement(message) });
}

export function explain(error: unknown) {
  // What `fetch` and `import` throw says nothing to a person.
  return error instanceof Error && !(error instanceof TypeError)
    ? error.message
    : "Check the connection, and try again.";
}
