// The search for anything, in a dialog that `/` or Ctrl+K opens.

import { openDialog } from "./dialogs.js";
import { element } from "./elements.js";
import { fill, withSet } from "./requests.js";

const PAUSE_MS = 100;

function openSearch() {
  if (document.querySelector("dialog.finder")) return;
  const input = element("input", { type: "search", ariaLabel: "Search", maxLength: 200, dir: "auto" });
  input.placeholder = "A title, a key, an address or any words";
  const results = element("div", { className: "search-results", ariaLive: "polite" });
  const dialog = openDialog("Search", input, results);
  dialog.classList.add("finder");
  input.focus();

  /** @type {string | undefined} */
  let asked;
  let looking = Promise.resolve();
  let timer = 0;
  const lookUp = () => {
    clearTimeout(timer);
    if (asked !== input.value) looking = fill(results, withSet("/search", { dialog: "1", q: input.value }));
    asked = input.value;
    return looking;
  };
  lookUp();
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(lookUp, PAUSE_MS);
  });

  dialog.addEventListener("keydown", async (event) => {
    // The page's own keys, such as those that approve a set, must not act behind the dialog.
    event.stopPropagation();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) {
      event.preventDefault();
      await lookUp();
      const stops = [input, ...results.querySelectorAll("a")];
      stops[stops.indexOf(/** @type {HTMLInputElement} */ (document.activeElement)) + step]?.focus();
    } else if (event.key === "Enter" && event.target === input) {
      await lookUp();
      if (asked === input.value) results.querySelector("a")?.click();
    } else if (event.key === "Escape") {
      event.preventDefault();
      dialog.close();
    } else if (event.target instanceof HTMLAnchorElement && (event.key.length === 1 || event.key === "Backspace")) {
      input.focus();
    }
  });
}

/**
 * The path reaches into a shadow root, where an editor may be.
 * @param {KeyboardEvent} event
 */
function isTyping(event) {
  const [target] = event.composedPath();
  if (!(target instanceof HTMLElement)) return false;
  return target.isContentEditable || target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (event.defaultPrevented || event.isComposing || event.altKey) return;
  const hasControl = event.ctrlKey || event.metaKey;
  if (hasControl ? event.key === "k" : event.key === "/" && !isTyping(event)) {
    event.preventDefault();
    openSearch();
  }
}

/** @param {MouseEvent} event */
function onClick(event) {
  const isOnLink = event.target instanceof Element && event.target.closest("a[data-search]");
  if (!isOnLink || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openSearch();
}

if (document.querySelector("a[data-search]")) {
  // On the window, so that every other listener has had its turn.
  addEventListener("keydown", onKeyDown);
  document.addEventListener("click", onClick);
}
