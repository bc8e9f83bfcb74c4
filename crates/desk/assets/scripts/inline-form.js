// Creates an entry in a dialog, for the form beneath to refer to.

import { openDialog } from "./dialogs.js";
import { announceForm } from "./editors.js";
import { alertOf, announceDraftChange, requestPage, Unanswered, withSet } from "./requests.js";
import { showLocalTimes } from "./times.js";

/**
 * Gives its key, or nothing if the dialog is closed.
 * @param {string} slug
 * @returns {Promise<string | undefined>}
 */
export async function createEntry(slug) {
  // The depth keeps apart what is typed into two such dialogs for one type.
  const inline = String(document.querySelectorAll("[data-holder]").length + 1);
  const holder = document.createElement("div");
  holder.className = "stack";
  holder.toggleAttribute("data-holder");
  let title = "New entry";
  try {
    const { page } = await requestPage(withSet(`/edit/${slug}`, { inline }));
    title = page.querySelector("h1")?.textContent ?? title;
    holder.append(...page.querySelectorAll("main [role=alert], form[data-editor]"));
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    holder.append(alertOf(error.message));
  }
  /** @type {HTMLElement | null} */ (holder.querySelector(".card :is(textarea, input[type=text])"))?.setAttribute(
    "autofocus",
    "",
  );
  const dialog = openDialog(title, holder);
  dialog.classList.add("roomy");
  showLocalTimes(holder);
  announceForm(holder, "opened");
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(undefined));
    dialog.addEventListener("entry-created", (event) => {
      announceDraftChange();
      resolve(/** @type {CustomEvent<string>} */ (event).detail);
      dialog.close();
    });
  });
}
