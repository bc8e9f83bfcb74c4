// The front end's page beside the form. It is loaded only while it is shown.

import { onFormShown } from "./editors.js";

const KEY = "preview";
const hasRoom = matchMedia("(width >= 75rem)");

/** @param {boolean} isShown */
function showPreview(isShown) {
  const button = document.querySelector("[data-preview-switch]");
  if (!button) return;
  button.ariaPressed = String(isShown);
  document.querySelector(".beside")?.classList.toggle("previewing", isShown);
  const frame = document.querySelector(".preview iframe:not([src])");
  if (isShown) frame?.setAttribute("src", frame.getAttribute("data-src") ?? "");
}

onFormShown((form) => {
  if (form.closest(".beside")) showPreview(hasRoom.matches && localStorage.getItem(KEY) !== "off");
});

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("[data-preview-switch]");
  if (!button) return;
  const isShown = button.ariaPressed !== "true";
  if (hasRoom.matches) localStorage.setItem(KEY, isShown ? "on" : "off");
  showPreview(isShown);
});
