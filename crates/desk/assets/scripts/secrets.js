// The button that copies a key or a link.

/** @param {Element} button */
async function copySecret(button) {
  const secret = button.closest(".secret")?.querySelector("pre");
  if (!secret) return;
  getSelection()?.selectAllChildren(secret);
  // Over plain HTTP there is no clipboard, and the selection has to do.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(secret.textContent ?? "");
  button.replaceChildren("Copied");
}

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("[data-copy]");
  if (button) copySecret(button);
});
