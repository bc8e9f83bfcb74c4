// The frame's draft: its dialog, and keeping it in step with what the script writes.

import { openDialog } from "./dialogs.js";
import { requestPage } from "./requests.js";
import { showLocalTimes } from "./times.js";

/** @param {HTMLAnchorElement} link */
async function openDrafts(link) {
  const loaded = await requestPage(link.href).catch(() => undefined);
  const panel = loaded?.page.querySelector("[data-panel]");
  if (!panel) return location.assign(link.href);
  if (!document.querySelector("dialog [data-panel]")) showLocalTimes(openDialog("Your drafts", panel));
}

/** @param {Document} page Any page of the desk that is newer than this one. */
export function showDraftOf(page) {
  const button = page.querySelector("[data-drafts]");
  const ours = document.querySelector("[data-drafts]");
  if (button && ours) {
    ours.className = button.className;
    ours.replaceChildren(...button.childNodes);
  }
  const outlook = page.querySelector("[data-outlook]");
  if (outlook) document.querySelector("main [data-outlook]")?.replaceWith(outlook);
}

document.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[data-drafts]");
  const wantsAnotherTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!(link instanceof HTMLAnchorElement) || wantsAnotherTab || location.pathname === "/draft") return;
  event.preventDefault();
  openDrafts(link);
});

document.addEventListener("draft-changed", async () => {
  const loaded = await requestPage("/draft").catch(() => undefined);
  if (loaded) showDraftOf(loaded.page);
});
