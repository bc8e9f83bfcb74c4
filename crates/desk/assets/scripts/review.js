// Reviewing by keyboard: moving between items, and the keys that press buttons.

const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-stop]")]);

/** The stop that has the focus, or -1. */
function currentIndex() {
  return stops.findIndex((stop) => stop.contains(document.activeElement));
}

/** @param {number} index */
function moveTo(index) {
  const stop = stops[Math.max(0, Math.min(index, stops.length - 1))];
  stop?.focus({ preventScroll: true });
  stop?.scrollIntoView({ block: stop instanceof HTMLAnchorElement ? "nearest" : "start" });
}

/** @param {HTMLElement | undefined} item */
function markViewed(item) {
  press(item, "[data-viewed]:not(:checked)");
}

/**
 * In a table it takes the row that has the focus. With none, it goes to the first, to be tabbed on from.
 * @param {HTMLElement | undefined} item
 */
function openComment(item) {
  const row = document.activeElement?.closest("tr[data-item]");
  if (press(row ?? undefined, "[data-comment]") || press(item, ":scope > header [data-comment]")) return;
  /** @type {HTMLElement | null | undefined} */ (item?.querySelector("[data-comment]"))?.focus();
}

/**
 * Says whether there was such a button.
 * @param {ParentNode | undefined} within
 * @param {string} selector
 */
function press(within, selector) {
  const button = within?.querySelector(selector);
  if (!(button instanceof HTMLElement) || !button.checkVisibility()) return false;
  button.click();
  return true;
}

/**
 * Says whether the key meant anything.
 * @param {string} key
 */
function runShortcut(key) {
  const index = currentIndex();
  const item = stops[index];
  if (key === "j") {
    moveTo(index + 1);
  } else if (key === "k") {
    moveTo(index - 1);
  } else if (key === "v") {
    markViewed(item);
    moveTo(index + 1);
  } else if (key === "m") {
    openComment(item);
  } else {
    const name = CSS.escape(key);
    const row = document.activeElement?.closest("tr[data-item]");
    // A table's keys are its rows', but for those in its header.
    const within = row ?? (item?.querySelector(".changes") ? item.querySelector("header") : item);
    return press(within ?? undefined, `[data-item-key="${name}"]`) || press(document, `[data-key="${name}"]`);
  }
  return true;
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  // The Markdown editor lies in a shadow root, which hides it from `event.target`.
  const [target] = event.composedPath();
  if (!(target instanceof HTMLElement) || target.closest("dialog")) return;
  const hasControl = event.ctrlKey || event.metaKey;
  const dialog = target.closest("[popover]");
  if (dialog) {
    // In a time, the button that stands out may be the one that publishes now.
    const button = target instanceof HTMLInputElement ? "form button" : "button.primary";
    if (hasControl && event.key === "Enter") {
      event.preventDefault();
      if (target.matches("button, summary")) target.click();
      else press(dialog, button);
    }
    return;
  }
  const isTyping =
    target.isContentEditable || target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (isTyping) {
    if (event.key === "Escape" && currentIndex() >= 0) moveTo(currentIndex());
    return;
  }
  if (hasControl || event.altKey || event.defaultPrevented) return;
  if (runShortcut(event.key)) event.preventDefault();
}

document.addEventListener("keydown", onKeyDown);
// The keys go on from the item that the address leads to.
const wanted = document.getElementById(location.hash.slice(1));
stops.find((stop) => stop.contains(wanted))?.focus({ preventScroll: true });
if (document.querySelector("[data-reload]")) {
  setTimeout(() => location.replace(location.pathname + location.search), 1000);
} else if (document.querySelector("[data-review]")) {
  // What the page says of the last form may no longer be true after a reload.
  const address = new URL(location.href);
  address.searchParams.delete("done");
  history.replaceState(history.state, "", address);
}
