// Puts a form that the server has drawn anew in the place of the old, with the same parts open.

import { announceForm } from "./editors.js";
import { selectTab } from "./tabs.js";
import { showLocalTimes } from "./times.js";

/** @typedef {HTMLElement & {place?: unknown}} MarkdownEditor */

/**
 * Gives the new form, or nothing if the page has none.
 * @param {HTMLFormElement} form
 * @param {Document} page
 */
export function redraw(form, page) {
  const holder = form.closest("[data-holder], main");
  const fresh = page.querySelector("form[data-editor]");
  if (!holder || !(fresh instanceof HTMLFormElement)) return undefined;
  const restore = rememberView(form);
  const file = form.querySelector("input[type=file]");
  if (file) fresh.querySelector("input[type=file]")?.replaceWith(file);
  if (holder.matches("main")) {
    document.title = page.title;
    holder.replaceChildren(...(page.querySelector("main")?.childNodes ?? []));
  } else {
    holder.replaceChildren(...page.querySelectorAll("main > [role=alert]"), fresh);
  }
  showLocalTimes(holder);
  announceForm(holder, "redrawn");
  restore(fresh);
  return fresh;
}

/**
 * An element's id, with its rows' places for their ids, which a save changes.
 * @param {Element} element
 */
function placeOf(element) {
  let place = element.id;
  for (let row = element.closest("[data-row]"); row; row = row.parentElement?.closest("[data-row]") ?? null) {
    const path = row.getAttribute("data-path") ?? "";
    const index = [...(row.parentElement?.children ?? [])].indexOf(row);
    place = place.replace(path, path.replace(/\d+$/, String(index)));
  }
  return place;
}

/** @param {HTMLFormElement} form */
function markdownEditors(form) {
  const areas = [...form.querySelectorAll("markdown-editor textarea")];
  return new Map(areas.map((area) => [placeOf(area), /** @type {MarkdownEditor} */ (area.closest("markdown-editor"))]));
}

/**
 * Gives the function that makes another form look the same.
 * @param {HTMLFormElement} form
 */
function rememberView(form) {
  const open = new Set([...form.querySelectorAll("details[id][open]")].map(placeOf));
  const tab = form.querySelector("[role=tab][aria-selected=true]")?.textContent;
  const places = [...markdownEditors(form)].map(([where, editor]) => ({ where, place: editor.place }));
  const focused = form.contains(document.activeElement) ? document.activeElement : null;
  const focusPlace = focused && placeOf(focused);
  const button = focused?.closest(".bar button")?.getAttribute("value");
  const { selectionStart, selectionEnd } = /** @type {Partial<HTMLInputElement>} */ (focused ?? {});
  const topOf = (/** @type {Element} */ one) =>
    one.querySelector(":scope > .card.padded:not(.clashes)")?.getBoundingClientRect().top ?? 0;
  const top = topOf(form);
  const scrolled = scrollY;

  return (/** @type {HTMLFormElement} */ fresh) => {
    for (const details of fresh.querySelectorAll("details[id]")) {
      if (open.has(placeOf(details))) details.toggleAttribute("open", true);
    }
    selectTab([...fresh.querySelectorAll("[role=tab]")].find((other) => other.textContent === tab));
    const editors = markdownEditors(fresh);
    for (const { where, place } of places) {
      const editor = editors.get(where);
      if (editor && place) editor.place = place;
    }
    let target = button ? fresh.querySelector(`.bar [value="${CSS.escape(button)}"]`) : undefined;
    if (focusPlace) target = [...fresh.querySelectorAll("[id]")].find((other) => placeOf(other) === focusPlace);
    if (target instanceof HTMLElement) target.focus({ preventScroll: true });
    if (typeof selectionStart === "number" && typeof selectionEnd === "number") {
      /** @type {Partial<HTMLInputElement> | undefined} */ (target)?.setSelectionRange?.(selectionStart, selectionEnd);
    }
    // A notice above the form must not push it down.
    if (scrolled > 0) scrollBy(0, topOf(fresh) - top);
  };
}
