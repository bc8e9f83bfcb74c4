// The buttons that fill an input from the picker, and empty it again.

import { announceChange } from "./editors.js";
import { pick } from "./picker.js";

/** @param {string | undefined} id */
function inputWith(id) {
  return /** @type {HTMLInputElement | HTMLTextAreaElement} */ (document.getElementById(id ?? ""));
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {string} value
 * @param {Node[]} card
 */
function hold(input, value, card) {
  input.value = value;
  input.parentElement?.querySelector(".card-of")?.replaceChildren(...card);
  announceChange(input);
}

/** @param {HTMLElement} button */
async function choose(button) {
  const { pick: types, withType, accept, into } = button.dataset;
  const choice = await pick({ offers: types ? "entries" : "facts", types, withType: withType !== undefined, accept });
  const input = inputWith(into);
  if (!choice || !input) return;
  if (types) return hold(input, choice.value, choice.card);
  input.setRangeText(choice.value, input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
  input.focus();
  announceChange(input);
}

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  if (button?.dataset.pick !== undefined) {
    choose(button);
  } else if (button?.dataset.clear !== undefined) {
    hold(inputWith(button.dataset.clear), "", []);
    button.parentElement?.querySelector("button")?.focus();
  }
});
