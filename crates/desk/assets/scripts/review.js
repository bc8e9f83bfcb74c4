// Reviewing by keyboard: moving between items, marking them as viewed, and the keys that press
// buttons.

const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-stop]")]);
const bar = /** @type {HTMLElement | null} */ (document.querySelector("[data-review]"));
const progress = document.querySelector("progress");

// Kept for the tab, across a set's pages. What was viewed is forgotten when the diff changes;
// comments are not.
const viewedKey = `viewed ${bar?.dataset.review}`;
const commentsKey = `comments ${location.pathname}`;
/** @type {Record<string, number>} */
const viewed = JSON.parse(sessionStorage.getItem(viewedKey) ?? "{}");
/** @type {Record<string, string>} */
const comments = JSON.parse(sessionStorage.getItem(commentsKey) ?? "{}");

/** @param {HTMLElement} item */
function viewedBox(item) {
  return /** @type {HTMLInputElement | null} */ (item.querySelector("[data-viewed]"));
}

/**
 * A table's rows differ with its order, so each row is remembered. So is what is folded into a card.
 * @param {HTMLElement} item
 */
function addressesIn(item) {
  const parts = /** @type {HTMLElement[]} */ ([item, ...item.querySelectorAll("[data-item]")]);
  return parts.flatMap((part) => part.dataset.item ?? []);
}

/** @param {HTMLElement} item */
function rememberViewed(item) {
  const box = viewedBox(item);
  if (!box) return;
  box.checked = addressesIn(item).every((address) => viewed[address]);
  box.addEventListener("change", () => {
    for (const address of addressesIn(item)) {
      if (box.checked) {
        viewed[address] = 1;
      } else {
        delete viewed[address];
      }
    }
    sessionStorage.setItem(viewedKey, JSON.stringify(viewed));
    showProgress();
  });
}

function showProgress() {
  const label = document.getElementById("viewed");
  if (!progress || !label) return;
  progress.value = Object.keys(viewed).length;
  const count = progress.value.toLocaleString();
  label.textContent = `${count} of ${progress.max.toLocaleString()} viewed`;
}

/** @param {HTMLTextAreaElement} box */
function rememberComment(box) {
  box.value ||= comments[box.name] ?? "";
  box.closest("details")?.toggleAttribute("open", box.value !== "");
  box.addEventListener("input", () => {
    comments[box.name] = box.value;
    sessionStorage.setItem(commentsKey, JSON.stringify(comments));
  });
}

/**
 * Adds the comments from every page of the set to a request for changes.
 * @param {Event} event
 */
function sendComments(event) {
  const { formData } = /** @type {FormDataEvent} */ (event);
  for (const [name, text] of Object.entries(comments)) {
    formData.set(name, text);
  }
  sessionStorage.removeItem(commentsKey);
}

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
  const box = item && viewedBox(item);
  if (box && !box.checked) box.click();
}

/** @param {HTMLElement | undefined} item */
function openComment(item) {
  const details = item?.querySelector(":scope > .comment");
  if (!(details instanceof HTMLDetailsElement)) return;
  details.open = true;
  details.querySelector("textarea")?.focus();
}

/**
 * Says whether there was such a button.
 * @param {ParentNode | undefined} within
 * @param {string} selector
 */
function press(within, selector) {
  const button = within?.querySelector(selector);
  if (!(button instanceof HTMLElement)) return false;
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
    return press(item, `[data-item-key="${name}"]`) || press(document, `[data-key="${name}"]`);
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
    if (hasControl && event.key === "Enter") press(dialog, "button.primary");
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
document.getElementById("request-changes-form")?.addEventListener("formdata", sendComments);
for (const item of stops) {
  rememberViewed(item);
}
showProgress();
for (const box of document.querySelectorAll(".comment textarea")) {
  rememberComment(/** @type {HTMLTextAreaElement} */ (box));
}
if (document.querySelector("[data-reload]")) {
  setTimeout(() => location.replace(location.pathname), 1000);
}
