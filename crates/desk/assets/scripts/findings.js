// Shows what the checks would find, beside each input, while the person types.

import { announceChange, inputNamed, onFormShown, onTyping, textsOf } from "./editors.js";
import { request } from "./requests.js";
import { markTabs } from "./tabs.js";

/**
 * @typedef {{input: string, message: string, text: string | null, replacement: string | null, blocks: boolean}} Finding
 * @typedef {HTMLElement & {findings?: Finding[]}} MarkdownEditor
 */

const PAUSE_MS = 700;
const SHOWN_BY_INPUT = 5;

/** @type {WeakMap<HTMLFormElement, AbortController>} */
const checking = new WeakMap();

/**
 * @param {HTMLFormElement} form
 * @param {number} delay
 */
function checkSoon(form, delay) {
  if (!("checked" in form.dataset)) return;
  checking.get(form)?.abort();
  const controller = new AbortController();
  checking.set(form, controller);
  setTimeout(() => controller.signal.aborted || check(form, controller.signal), delay);
}

/**
 * A save checks again, and says so if the server cannot be reached.
 * @param {HTMLFormElement} form
 * @param {AbortSignal} signal
 */
async function check(form, signal) {
  const body = textsOf(form);
  body.set("edit", "check");
  body.set("shown", "{}");
  const answer = await request(form.action, { method: "POST", body, signal }).catch(() => undefined);
  if (answer?.response.ok) show(form, JSON.parse(answer.text));
}

/**
 * @param {HTMLFormElement} form
 * @param {Finding[]} findings
 */
function show(form, findings) {
  for (const old of form.querySelectorAll(".live")) old.remove();
  /** @type {Map<string, Finding[]>} */
  const byInput = new Map();
  for (const finding of findings) {
    const found = byInput.get(finding.input) ?? [];
    found.push(finding);
    byInput.set(finding.input, found);
  }
  for (const [name, found] of byInput) {
    const notes = form.querySelector(`[data-notes="${CSS.escape(name)}"]`);
    const input = inputNamed(form, name);
    // Nobody needs telling that what they have not reached yet is empty.
    if (!notes || !input?.value || notes.querySelector(".error")) continue;
    notes.prepend(...found.slice(0, SHOWN_BY_INPUT).map((finding) => lineFor(finding, input)));
  }
  for (const area of form.querySelectorAll("markdown-editor textarea")) {
    const editor = /** @type {MarkdownEditor} */ (area.closest("markdown-editor"));
    editor.findings = byInput.get(area.getAttribute("name") ?? "") ?? [];
  }
  markTabs(form);
}

/**
 * @param {Finding} finding
 * @param {HTMLInputElement} input
 */
function lineFor({ message, text, replacement, blocks }, input) {
  const line = document.createElement("p");
  line.className = `finding live ${blocks ? "bad" : "warn"}`;
  line.textContent = message;
  // The Markdown editor offers this itself, at the place.
  if (text && replacement && input.value.includes(text) && !input.closest("markdown-editor")) {
    const button = document.createElement("button");
    button.type = "button";
    button.className = "small";
    button.textContent = `Use “${replacement}”`;
    button.addEventListener("click", () => {
      input.value = input.value.replace(text, () => replacement);
      input.focus();
      announceChange(input);
    });
    line.append(" ", button);
  }
  return line;
}

/** @param {HTMLElement} input */
function showLength(input) {
  const field = input.closest(".field");
  const { longest } = input.dataset;
  if (!longest || !field || !(input instanceof HTMLTextAreaElement)) return;
  const counter = field.querySelector(":scope > .length") ?? field.appendChild(document.createElement("span"));
  const length = [...input.value].length;
  counter.className = `length ${length > Number(longest) ? "over" : "quiet"}`;
  counter.textContent = `${length} of ${longest} characters`;
}

/**
 * An error is about what the input held when it was sent.
 * @param {HTMLElement} input
 */
function forgetError(input) {
  input.removeAttribute("aria-invalid");
  const field = input.closest(".field");
  field?.querySelector(".invalid")?.classList.remove("invalid");
  for (const error of field?.querySelectorAll(".error") ?? []) error.remove();
}

onFormShown((form) => {
  markTabs(form);
  checkSoon(form, 0);
});
onTyping((form, input) => {
  forgetError(input);
  showLength(input);
  checkSoon(form, PAUSE_MS);
});
