// A list's rows, changed in place. The server draws each new one.

import { announceChange, drawnAfter, editorAround, onTyping, tell } from "./editors.js";
import { Unanswered } from "./requests.js";
import { reveal } from "./tabs.js";

/** One at a time, since each new row's id follows from the rows that are there. */
let drawing = Promise.resolve();

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} work
 */
function draw(form, work) {
  drawing = drawing.then(work).catch((error) => {
    if (error instanceof Unanswered) tell(form, error.message, "bad");
    else reportError(error);
  });
}

/**
 * Brings the list's order and its rows' numbers in step with the page.
 * @param {Element} list
 */
export function renumber(list) {
  const rows = /** @type {HTMLElement[]} */ ([...list.querySelectorAll(":scope > ol > li")]);
  for (const [index, row] of rows.entries()) {
    const name = `${row.dataset.kind} ${index + 1}`;
    for (const button of row.querySelectorAll(":scope > .handle, :scope > .member-tools > button")) {
      button.ariaLabel = `${button.getAttribute("data-verb")} ${name}`;
    }
    row.querySelector(":scope > .field > .label")?.replaceChildren(name);
  }
  const order = /** @type {HTMLInputElement} */ (list.querySelector(":scope > input"));
  order.value = rows.map((row) => row.dataset.row).join(" ");
  announceChange(order);
}

/**
 * The neighbour moves in its stead, so that the row keeps the focus.
 * @param {Element} row
 * @param {number} step
 */
export function move(row, step) {
  const neighbour = step < 0 ? row.previousElementSibling : row.nextElementSibling;
  if (!neighbour) return;
  if (step < 0) row.after(neighbour);
  else row.before(neighbour);
}

/**
 * @param {Element} row
 * @param {Element} list
 */
export function announceMove(row, list) {
  const siblings = [...(row.parentElement?.children ?? [])];
  renumber(list);
  report(list, `Moved to place ${siblings.indexOf(row) + 1} of ${siblings.length}.`).classList.add("offscreen");
}

/**
 * Replaces what the list last said.
 * @param {Element} list
 * @param {(string | Node)[]} words
 */
function report(list, ...words) {
  const line = list.querySelector(":scope > .last-change") ?? list.appendChild(document.createElement("p"));
  line.className = "last-change quiet";
  line.ariaLive = "polite";
  line.replaceChildren(...words);
  return line;
}

/**
 * @param {HTMLElement} row
 * @param {Element} list
 */
function remove(row, list) {
  const rows = /** @type {Element} */ (row.parentElement);
  const index = [...rows.children].indexOf(row);
  const undo = document.createElement("button");
  undo.type = "button";
  undo.className = "link";
  undo.textContent = "Undo";
  undo.addEventListener("click", () => {
    rows.insertBefore(row, rows.children[index] ?? null);
    report(list);
    renumber(list);
    row.querySelector("button")?.focus();
  });
  row.remove();
  renumber(list);
  report(list, `Removed ${row.dataset.kind} ${index + 1}. `, undo);
  undo.focus({ preventScroll: true });
}

/**
 * @param {HTMLFormElement} form
 * @param {Element} list
 * @param {string} edit
 * @param {Element | null} original The row that is duplicated.
 */
async function add(form, list, edit, original) {
  // The new row may get the id of one that was removed.
  report(list);
  const page = await drawnAfter(form, edit);
  const row = page.querySelector("[data-added]");
  if (!row) return tell(form, page.querySelector("[role=alert]")?.textContent ?? "Nothing could be added.", "bad");
  row.removeAttribute("data-added");
  if (original?.isConnected) original.after(row);
  else list.querySelector(":scope > ol")?.append(row);
  list.querySelector(":scope > .menu")?.removeAttribute("open");
  renumber(list);
  reveal(row);
  if (!original) /** @type {HTMLElement | null} */ (row.querySelector(":scope > .field .chosen"))?.click();
}

/**
 * Shows the inputs that go with a new choice, such as a field's type.
 * @param {HTMLFormElement} form
 * @param {HTMLSelectElement} choice
 */
async function followChoice(form, choice) {
  const old = choice.closest("[data-variant]");
  const page = await drawnAfter(form, "refresh");
  const fresh = page.querySelector(`[data-variant="${CSS.escape(old?.getAttribute("data-variant") ?? "")}"]`);
  if (!old || !fresh) return;
  const focusedId = old.contains(document.activeElement) ? document.activeElement?.id : undefined;
  // What was typed while the server drew it stays.
  for (const input of old.querySelectorAll("input[type=text], textarea, select")) {
    const same = fresh.querySelector(`${input.localName}#${CSS.escape(input.id)}`);
    if (same && "value" in same && "value" in input) same.value = input.value;
  }
  old.replaceWith(fresh);
  const summary = fresh.parentElement?.querySelector(":scope > summary > .kind");
  summary?.replaceChildren(choice.value && (choice.selectedOptions[0]?.text ?? ""));
  if (focusedId) document.getElementById(focusedId)?.focus();
  announceChange(fresh);
}

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("[data-list] button[name=edit]");
  const form = editorAround(button);
  const list = button?.closest("[data-list]");
  if (!form || !list || !(button instanceof HTMLButtonElement)) return;
  event.preventDefault();
  const [action] = button.value.split(" ");
  const row = /** @type {HTMLElement} */ (button.closest("[data-row]"));
  if (action === "add" || action === "duplicate") {
    draw(form, () => add(form, list, button.value, action === "add" ? null : row));
  } else if (action === "remove") {
    remove(row, list);
  } else {
    move(row, action === "raise" ? -1 : 1);
    announceMove(row, list);
  }
});

document.addEventListener("change", ({ target }) => {
  const form = editorAround(target);
  if (form && target instanceof HTMLSelectElement && "refresh" in target.dataset) {
    draw(form, () => followChoice(form, target));
  }
});

onTyping((_, input) => {
  const details = input.closest("[data-row] > details");
  if (!details) return;
  const own = [...details.querySelectorAll("[data-gist]")].filter(
    (other) => other.closest("[data-row] > details") === details,
  );
  const first = /** @type {HTMLInputElement[]} */ (own).find((other) => other.value);
  if (first) details.querySelector(":scope > summary > .gist")?.replaceChildren(gistOf(first));
});

/**
 * Near enough to what the server draws at the next save.
 * @param {HTMLInputElement} input
 */
function gistOf(input) {
  const start = input.value.slice(0, 400);
  return input.closest("markdown-editor") ? start.replace(/\]\([^)]*\)|!?\[|[*_#>`~]/g, "") : start;
}
