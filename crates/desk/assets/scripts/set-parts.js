// Ticking a set's items: a table's rows all at once, and how many are ticked.

const label = document.querySelector("[data-taken]");
const storageKey = `selection ${location.pathname}`;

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

/**
 * Writing to a thread loads the page again, and should not cost the selection.
 * @param {SubmitEvent} event
 */
function onSubmit({ submitter }) {
  if (!submitter?.matches(".comment-form button, [name=resolve], [name=unresolve]")) return;
  const ticked = boxesIn(document).filter((box) => box.checked);
  sessionStorage.setItem(storageKey, JSON.stringify(ticked.map((box) => box.name)));
}

function restoreSelection() {
  const names = new Set(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]"));
  sessionStorage.removeItem(storageKey);
  for (const box of boxesIn(document)) {
    if (names.has(box.name)) box.checked = true;
  }
}

if (label) {
  document.addEventListener("change", onChange);
  document.addEventListener("submit", onSubmit);
  restoreSelection();
  showSelection();
}
