// The search by which an entry, a file or a fact is chosen.

import { openDialog } from "./dialogs.js";
import { createEntry } from "./inline-form.js";
import { fill, withSet } from "./requests.js";
import { chooseFiles, uploadFiles } from "./upload.js";

/**
 * @typedef {{value: string, title: string, card: Node[]}} Choice
 * @typedef {object} Wish
 * @property {"entries" | "facts" | "links" | "pictures"} offers
 * @property {string} [types] For entries: the slugs, with spaces between.
 * @property {boolean} [withType] Whether an entry's value names its type as well as its key.
 * @property {string} [accept] For files: the media types, with commas between.
 */

const TITLES = {
  entries: "Choose",
  facts: "Quote a fact",
  links: "Link to an entry or file",
  pictures: "Choose a picture",
};

/**
 * Gives nothing if the dialog is closed.
 * @param {Wish} wish
 * @returns {Promise<Choice | undefined>}
 */
export function pick(wish) {
  const search = document.createElement("input");
  search.type = "search";
  search.ariaLabel = search.placeholder = "Search";
  search.autofocus = true;
  const results = document.createElement("div");
  results.ariaLive = "polite";
  const dialog = openDialog(TITLES[wish.offers], search, results);
  dialog.classList.add("picker");

  const lookUp = () => fill(results, lookupUrl(wish, { q: search.value }));
  let looking = lookUp();
  search.addEventListener("input", () => {
    looking = lookUp();
  });
  search.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    await looking;
    choicesIn(results)[0]?.click();
  });
  dialog.addEventListener("keydown", (event) => moveFocus(event, [search, ...choicesIn(results)]));

  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(undefined));
    results.addEventListener("click", async (event) => {
      const button = /** @type {Element} */ (event.target).closest("button");
      const choice = button && (await choiceOf(button, wish));
      if (!choice) return;
      // Closed first, so that whoever waits can take the focus.
      dialog.close();
      resolve(choice);
    });
  });
}

/** @param {Element} results */
function choicesIn(results) {
  return /** @type {HTMLElement[]} */ ([...results.querySelectorAll("[data-value]")]);
}

/**
 * @param {HTMLElement} button
 * @param {Wish} wish
 * @returns {Promise<Choice | undefined>}
 */
async function choiceOf(button, wish) {
  const { value, title = "", create, upload } = button.dataset;
  if (value !== undefined) return { value, title, card: [...button.cloneNode(true).childNodes] };
  let key;
  if (create !== undefined) {
    key = await createEntry(create);
  } else if (upload !== undefined) {
    const [file] = await chooseFiles(upload);
    key = file && (await uploadFiles([file]))[0]?.key;
  }
  if (!key) return undefined;
  const found = document.createElement("div");
  await fill(found, lookupUrl({ ...wish, types: create ?? wish.types }, { key }));
  const [made] = choicesIn(found);
  return made && choiceOf(made, wish);
}

/**
 * @param {Wish} wish
 * @param {{q: string} | {key: string}} sought
 */
function lookupUrl({ offers, types = "", withType, accept = "" }, sought) {
  const locale = new URLSearchParams(location.search).get("locale") ?? "";
  return withSet("/lookup", { offers, type: types, with_type: withType ? "1" : "", accept, locale, ...sought });
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement[]} stops
 */
function moveFocus(event, stops) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  stops[stops.indexOf(/** @type {HTMLElement} */ (event.target)) + step]?.focus();
}
