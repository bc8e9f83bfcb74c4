// Lets a key in a filter, or that of a replacement, be chosen in the picker.

import { pick } from "./picker.js";

/** @param {HTMLElement} chooser */
function improve(chooser) {
  const input = chooser.querySelector("input");
  const button = chooser.querySelector("button");
  if (!input || !button) return;
  button.hidden = false;
  // Where the button names the choice, the key need not show.
  const chosen = button.querySelector("[data-chosen]");
  if (chosen) input.type = "hidden";
  if (chosen && input.autofocus) button.focus();

  button.addEventListener("click", async () => {
    const withType = "withType" in chooser.dataset;
    const choice = await pick({ offers: "entries", types: chooser.dataset.choose, withType });
    if (!choice) return;
    input.value = choice.value;
    chosen?.replaceChildren(choice.title || choice.value);
  });
}

for (const chooser of document.querySelectorAll("[data-choose]")) {
  improve(/** @type {HTMLElement} */ (chooser));
}
