// A list's selection, and its menus.

/** @param {HTMLFormElement} form */
function improveSelection(form) {
  const boxes = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[data-select]")]);
  const all = form.querySelector("[data-select-all]");
  const count = form.querySelector("[data-selected]");
  if (!(all instanceof HTMLInputElement) || !count) return;
  all.hidden = boxes.length === 0;
  let lastClicked = -1;

  const showCount = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    all.checked = ticked === boxes.length;
    all.indeterminate = ticked > 0 && !all.checked;
    count.textContent = `${ticked} selected`;
  };
  all.addEventListener("click", () => {
    for (const box of boxes) box.checked = all.checked;
    showCount();
  });
  for (const [index, box] of boxes.entries()) {
    box.addEventListener("click", ({ shiftKey }) => {
      const from = shiftKey && lastClicked >= 0 ? lastClicked : index;
      for (const between of boxes.slice(Math.min(from, index), Math.max(from, index) + 1)) {
        between.checked = box.checked;
      }
      lastClicked = index;
      showCount();
    });
  }
  // Enter would press the first action, whichever that is.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  });
  // After Back, the browser ticks the boxes again.
  addEventListener("pageshow", showCount);
  showCount();
}

/** @param {HTMLDetailsElement} menu */
function improveMenu(menu) {
  document.addEventListener("click", (event) => {
    if (!event.composedPath().includes(menu)) menu.open = false;
  });
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary")?.focus();
  });
}

for (const form of document.querySelectorAll("form.selection")) {
  improveSelection(/** @type {HTMLFormElement} */ (form));
}
for (const menu of document.querySelectorAll("details.list-menu")) {
  improveMenu(/** @type {HTMLDetailsElement} */ (menu));
}
