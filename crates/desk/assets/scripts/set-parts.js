// Ticking a set's items: a table's rows all at once, and how many are ticked.

const label = document.querySelector("[data-taken]");

/** @param {ParentNode} within */
function boxesIn(within) {
  return [.../** @type {NodeListOf<HTMLInputElement>} */ (within.querySelectorAll("[data-take]"))];
}

function showSelection() {
  if (!label) return;
  label.textContent = `${boxesIn(document).filter((box) => box.checked).length} selected`;
  for (const all of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-take-all]"))) {
    const boxes = boxesIn(all.closest("article") ?? all);
    all.checked = boxes.every((box) => box.checked);
    all.indeterminate = !all.checked && boxes.some((box) => box.checked);
  }
}

/** @param {Event} event */
function onChange({ target }) {
  if (!(target instanceof HTMLInputElement)) return;
  if (target.matches("[data-take-all]")) {
    for (const box of boxesIn(target.closest("article") ?? target)) {
      box.checked = target.checked;
    }
  }
  showSelection();
}

if (label) {
  document.addEventListener("change", onChange);
  showSelection();
}
