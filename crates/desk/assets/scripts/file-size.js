// Warns of a file that is too large, before it is sent.

import { alertOf } from "./requests.js";

/**
 * Says whether the form's file is small enough to send, and warns if it is not.
 * @param {HTMLFormElement} form
 */
export function checkFileSize(form) {
  const input = form.querySelector("[data-megabytes]");
  if (!(input instanceof HTMLInputElement)) return true;
  form.querySelector("[data-too-large]")?.remove();
  const limit = Number(input.dataset.megabytes);
  const megabytes = Math.ceil((input.files?.[0]?.size ?? 0) / 2 ** 20);
  if (megabytes <= limit) {
    input.setCustomValidity("");
    return true;
  }
  const message = `This file holds ${megabytes} MB. Choose one of up to ${limit} MB.`;
  const warning = alertOf(message);
  warning.classList.add("wide");
  warning.toggleAttribute("data-too-large");
  input.setCustomValidity(message);
  (input.closest(".field") ?? input).after(warning);
  return false;
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.dataset.megabytes && target.form) checkFileSize(target.form);
});
