// A form's tabs, and bringing a part of it into view wherever it is folded away.

/** @param {Element | null | undefined} tab */
export function selectTab(tab) {
  if (!tab?.parentElement) return;
  for (const other of tab.parentElement.children) {
    const isChosen = other === tab;
    other.ariaSelected = String(isChosen);
    other.setAttribute("tabindex", isChosen ? "0" : "-1");
    panelOf(other)?.classList.toggle("inactive", !isChosen);
  }
}

/** @param {Element} tab */
function panelOf(tab) {
  return document.getElementById(tab.getAttribute("aria-controls") ?? "");
}

/**
 * Marks the tabs that hold an error or a finding.
 * @param {HTMLFormElement} form
 */
export function markTabs(form) {
  for (const tab of form.querySelectorAll("[role=tab]")) {
    const hasFault = Boolean(panelOf(tab)?.querySelector(".error, .live"));
    tab.classList.toggle("marked", hasFault);
    tab.ariaDescription = hasFault ? "Something here needs a look" : null;
  }
}

/**
 * Opens what holds the element, and gives the focus to its first input.
 * @param {Element} element
 */
export function reveal(element) {
  for (let outer = element.closest("details"); outer; outer = outer.parentElement?.closest("details") ?? null) {
    outer.open = true;
  }
  const panel = element.closest("[role=tabpanel]");
  if (panel) selectTab(document.querySelector(`[aria-controls="${CSS.escape(panel.id)}"]`));
  const inputs = /** @type {HTMLElement[]} */ ([
    ...element.querySelectorAll("markdown-editor, input, textarea, select, .chosen"),
  ]);
  inputs.find((input) => input.checkVisibility())?.focus({ preventScroll: true });
  element.scrollIntoView({ block: element.clientHeight > innerHeight / 2 ? "start" : "center" });
}

document.addEventListener("click", (event) => selectTab(/** @type {Element} */ (event.target).closest("[role=tab]")));

document.addEventListener("keydown", (event) => {
  const tab = /** @type {Element} */ (event.target).closest("[role=tab]");
  const list = tab?.parentElement;
  if (!tab || !list) return;
  const next = {
    ArrowLeft: tab.previousElementSibling ?? list.lastElementChild,
    ArrowRight: tab.nextElementSibling ?? list.firstElementChild,
    Home: list.firstElementChild,
    End: list.lastElementChild,
  }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  selectTab(next);
  next.focus();
});
