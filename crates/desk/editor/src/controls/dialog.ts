// Asks for a line or two of text.

import type { EditorView } from "@codemirror/view";
import { element } from "../dom.js";

export interface Question {
  label: string;
  value: string;
  hint?: string;
  inputMode?: string;
  /** What is wrong with an answer, or else nothing. */
  check?: (answer: string) => string;
}

/** Gives the answers in order, or nothing if the person cancels. */
export function ask(view: EditorView, title: string, questions: Question[]): Promise<string[] | undefined> {
  const inputs = questions.map(inputFor);
  const fields = questions.map(({ label, hint }, index) =>
    element(
      "div",
      {},
      element("label", { for: inputs[index].id }, label),
      inputs[index],
      hint ? element("small", { id: `hint-${index}` }, hint) : "",
    ),
  );
  const cancel = element("button", { type: "button" }, "Cancel");
  const buttons = element("div", { class: "buttons" }, cancel, element("button", { class: "primary" }, "Apply"));
  const form = element("form", {}, element("h2", { id: "question" }, title), ...fields, buttons);
  const dialog = element("dialog", { "aria-labelledby": "question" }, form);
  view.dom.after(dialog);
  dialog.showModal();
  inputs[0].select();
  return new Promise((resolve) => {
    // At once, and not on `close`, which comes later: what is typed next belongs in the text.
    const finish = (event: Event, answers?: string[]) => {
      event.preventDefault();
      dialog.close();
      dialog.remove();
      view.focus();
      resolve(answers);
    };
    cancel.addEventListener("click", finish);
    dialog.addEventListener("cancel", finish);
    // The page is about to save, and to draw its form anew: the answers must be in the text by then.
    dialog.addEventListener("keydown", (event) => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
      if (form.reportValidity()) return form.requestSubmit();
      event.preventDefault();
      event.stopPropagation();
    });
    form.addEventListener("submit", (event) => {
      const answers = inputs.map((input) => input.value);
      finish(event, answers);
    });
  });
}

function inputFor({ value, hint, inputMode, check }: Question, index: number) {
  const input = element("input", {
    id: `answer-${index}`,
    value,
    dir: "auto",
    inputmode: inputMode,
    autocapitalize: inputMode && "off",
    autocomplete: "off",
    "aria-describedby": hint && `hint-${index}`,
  });
  const validate = () => input.setCustomValidity(check?.(input.value) ?? "");
  input.addEventListener("input", validate);
  validate();
  return input;
}
