// Runs in a preview's page. A click on a marked element opens its field in the desk.

const FIELD = "[data-cms-path]";
const { cmsDesk = "", cmsSet = "" } = document.querySelector<HTMLElement>("[data-cms-desk]")?.dataset ?? {};

function edit(event: Event): void {
  const element = event.target instanceof Element ? event.target.closest<HTMLElement>(FIELD) : null;
  if (!element) return;
  event.preventDefault();
  const { cmsType: type = "", cmsKey: key = "", cmsPath: path = "" } = element.dataset;
  const field = { type, key, path, locale: document.documentElement.lang };
  if (window.parent === window) location.assign(`${cmsDesk}/field?${new URLSearchParams({ ...field, set: cmsSet })}`);
  else window.parent.postMessage({ fluentcms: "edit", ...field }, cmsDesk);
}

document.addEventListener("click", (event) => {
  // Selecting words ends in a click too, and with these keys a link opens in a new tab.
  if (getSelection()?.type !== "Range" && !event.ctrlKey && !event.metaKey) edit(event);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter") edit(event);
});

for (const element of document.querySelectorAll<HTMLElement>(FIELD)) element.tabIndex = 0;
