// Dialogs that the script opens, one above another if need be.

/**
 * It is taken out of the page when it closes. Close and Escape both send `cancel`, which can keep it open.
 * @param {string} title
 * @param {Node[]} contents
 */
export function openDialog(title, ...contents) {
  const heading = document.createElement("h2");
  heading.textContent = title;
  const close = document.createElement("button");
  close.type = "button";
  close.className = "small";
  close.textContent = "Close";
  const top = document.createElement("div");
  top.className = "row spread";
  top.append(heading, close);

  const dialog = document.createElement("dialog");
  dialog.className = "dialog";
  dialog.ariaLabel = title;
  dialog.append(top, ...contents);
  close.addEventListener("click", () => {
    if (dialog.dispatchEvent(new Event("cancel", { cancelable: true }))) dialog.close();
  });
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
