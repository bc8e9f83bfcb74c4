// What the modules that improve an editor's form share.

import { requestPage } from "./requests.js";

/** @typedef {"opened" | "redrawn"} Arrival */

/**
 * The editor's form that holds this node, if any.
 * @param {EventTarget | null} target
 */
export function editorAround(target) {
  const form = target instanceof Element ? target.closest("form[data-editor]") : null;
  return form instanceof HTMLFormElement ? form : undefined;
}

/**
 * Tells the other modules of the editor's form in `holder`.
 * @param {ParentNode} holder
 * @param {Arrival} arrival
 */
export function announceForm(holder, arrival) {
  const event = new CustomEvent("form-shown", { bubbles: true, detail: arrival });
  holder.querySelector("form[data-editor]")?.dispatchEvent(event);
}

/** @param {(form: HTMLFormElement, arrival: Arrival) => void} listener */
export function onFormShown(listener) {
  document.addEventListener("form-shown", (event) => {
    listener(/** @type {HTMLFormElement} */ (event.target), /** @type {CustomEvent<Arrival>} */ (event).detail);
  });
}

/** @param {(form: HTMLFormElement, input: HTMLElement) => void} listener */
export function onTyping(listener) {
  document.addEventListener("input", (event) => {
    const form = editorAround(event.target);
    if (form) listener(form, /** @type {HTMLElement} */ (event.target));
  });
}

/**
 * For a change that the script has made.
 * @param {Element} input
 */
export function announceChange(input) {
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * The form's texts, without the mark that would make a request act once.
 * @param {HTMLFormElement} form
 */
export function textsOf(form) {
  const texts = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (typeof value === "string" && name !== "once") texts.append(name, value);
  }
  return texts;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function inputNamed(form, name) {
  return /** @type {HTMLInputElement | null} */ (form.querySelector(`[name="${CSS.escape(name)}"]`));
}

/**
 * Has the server draw the form after an edit that stores nothing.
 * @param {HTMLFormElement} form
 * @param {string} edit
 */
export async function drawnAfter(form, edit) {
  const body = textsOf(form);
  body.set("edit", edit);
  return (await requestPage(form.action, { method: "POST", body })).page;
}

/**
 * Says how things stand, in the form's bar.
 * @param {HTMLFormElement} form
 * @param {string} message
 * @param {"good" | "bad" | ""} [tone]
 */
export function tell(form, message, tone = "") {
  const status = form.querySelector(".kept");
  if (!(status instanceof HTMLElement)) return;
  // Setting the same words again would have them read out again.
  if (status.textContent !== message) status.textContent = message;
  status.dataset.tone = tone;
}
