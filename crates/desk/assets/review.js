// Reviewing by keyboard: moving between items, marking them as viewed, and the keys that press buttons.

const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-stop]")]);
const bar = /** @type {HTMLElement | null} */ (document.querySelector("[data-review]"));
const progress = document.querySelector("progress");

// Kept for the tab, across a set's pages. What was viewed is forgotten when the diff changes; comments are not.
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

/** A table's rows differ with its order, so each row is remembered. @param {HTMLElement} item */
function addressesIn(item) {
  const rows = /** @type {HTMLElement[]} */ ([...item.querySelectorAll("tr[data-item]")]);
  return (rows.length > 0 ? rows : [item]).map((each) => each.dataset.item ?? "");
}

function showProgress() {
  const label = document.getElementById("viewed");
  if (!progress || !label) return;
  progress.value = Object.keys(viewed).length;
  label.textContent = `${progress.value.toLocaleString()} of ${progress.max.toLocaleString()} viewed`;
}

function current() {
  return stops.findIndex((stop) => stop.contains(document.activeElement));
}

/** @param {number} index */
function moveTo(index) {
  const stop = stops[Math.max(0, Math.min(index, stops.length - 1))];
  stop?.focus({ preventScroll: true });
  stop?.scrollIntoView({ block: stop instanceof HTMLAnchorElement ? "nearest" : "start" });
}

/** @param {ParentNode | undefined} within @param {string} selector */
function press(within, selector) {
  const button = /** @type {HTMLElement | null | undefined} */ (within?.querySelector(selector));
  button?.click();
  return Boolean(button);
}

/** Says whether the key meant anything. @param {string} key */
function onKey(key) {
  const index = current();
  const item = stops[index];
  if (key === "j" || key === "k") {
    moveTo(index + (key === "j" ? 1 : -1));
  } else if (key === "v") {
    const box = item && viewedBox(item);
    if (box && !box.checked) box.click();
    moveTo(index + 1);
  } else if (key === "m") {
    const details = /** @type {HTMLDetailsElement | null | undefined} */ (item?.querySelector(".comment"));
    if (details) details.open = true;
    details?.querySelector("textarea")?.focus();
  } else {
    const name = CSS.escape(key);
    return press(item, `[data-item-key="${name}"]`) || press(document, `[data-key="${name}"]`);
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const dialog = target.closest("[popover]");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && dialog) {
    press(dialog, "button.primary");
  } else if (target.matches("textarea, select, input:not([type=checkbox])")) {
    if (event.key === "Escape" && !dialog && current() >= 0) moveTo(current());
  } else if (!event.ctrlKey && !event.metaKey && !event.altKey && !dialog && onKey(event.key)) {
    event.preventDefault();
  }
});

for (const item of stops) {
  const box = viewedBox(item);
  if (!box) continue;
  box.checked = addressesIn(item).every((address) => viewed[address]);
  box.addEventListener("change", () => {
    for (const address of addressesIn(item)) {
      if (box.checked) viewed[address] = 1;
      else delete viewed[address];
    }
    sessionStorage.setItem(viewedKey, JSON.stringify(viewed));
    showProgress();
  });
}
showProgress();

for (const box of /** @type {NodeListOf<HTMLTextAreaElement>} */ (document.querySelectorAll(".comment textarea"))) {
  box.value ||= comments[box.name] ?? "";
  box.closest("details")?.toggleAttribute("open", box.value !== "");
  box.addEventListener("input", () => {
    comments[box.name] = box.value;
    sessionStorage.setItem(commentsKey, JSON.stringify(comments));
  });
}

document.getElementById("request-changes-form")?.addEventListener("formdata", (event) => {
  for (const [name, text] of Object.entries(comments)) /** @type {FormDataEvent} */ (event).formData.set(name, text);
  sessionStorage.removeItem(commentsKey);
});

if (document.querySelector("[data-reload]")) setTimeout(() => location.replace(location.pathname), 1000);
