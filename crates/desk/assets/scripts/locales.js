// Names each locale in words, and copies a source into its translation without leaving the form.

import { announceChange, drawnAfter, editorAround, onFormShown, tell } from "./editors.js";
import { Unanswered } from "./requests.js";
import { reveal } from "./tabs.js";

const languages = new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard", fallback: "none" });

/** @param {ParentNode} holder */
function nameLocales(holder) {
  for (const element of holder.querySelectorAll("[data-locale]")) {
    const code = element.getAttribute("data-locale") ?? "";
    const name = languageOf(code);
    if (name) element.textContent = `${name} · ${code}`;
  }
}

/** @param {string} code */
function languageOf(code) {
  try {
    return languages.of(code);
  } catch {
    // The server knows tags that a browser may not.
    return undefined;
  }
}

/**
 * The source comes along, since the copy is of the source as it is now.
 * @param {HTMLFormElement} form
 * @param {Element} pair
 * @param {string} edit
 */
async function copySource(form, pair, edit) {
  const page = await drawnAfter(form, edit);
  const fresh = page.getElementById(pair.id);
  if (!fresh) return tell(form, page.querySelector("[role=alert]")?.textContent ?? "Nothing could be copied.", "bad");
  nameLocales(fresh);
  pair.replaceWith(fresh);
  const translation = fresh.querySelector(".translation") ?? fresh;
  reveal(translation);
  announceChange(translation);
}

/** @param {Element} pair */
function hasWords(pair) {
  const inputs = /** @type {NodeListOf<HTMLInputElement>} */ (
    pair.querySelectorAll("textarea, input[type=text], [data-list] > input")
  );
  return [...inputs].some((input) => input.value !== "");
}

document.addEventListener("click", async (event) => {
  const button = /** @type {Element} */ (event.target).closest("[data-copy-source]");
  const form = editorAround(button);
  const pair = button?.closest("[data-pair]");
  if (!form || !(pair instanceof HTMLElement) || !(button instanceof HTMLButtonElement)) return;
  event.preventDefault();
  if (hasWords(pair) && !confirm("Replace this translation with a copy of its source?")) return;
  // What was typed meanwhile would be lost, and a second click would copy twice.
  pair.inert = true;
  try {
    await copySource(form, pair, button.value);
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    tell(form, error.message, "bad");
  } finally {
    pair.inert = false;
  }
});

nameLocales(document);
onFormShown((_, arrival) => arrival === "redrawn" && nameLocales(document));
