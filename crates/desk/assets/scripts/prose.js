// One switch for all of a set's prose: as its source alone, or also as it will read.

const STORAGE_KEY = "rendered prose";

const button = /** @type {HTMLElement | null} */ (document.querySelector("[data-rendered]"));
const renderings = /** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll("details.rendered"));

/** @param {boolean} isRendered */
function show(isRendered) {
  button?.setAttribute("aria-pressed", String(isRendered));
  for (const rendering of renderings) {
    rendering.open = isRendered;
  }
}

if (button && renderings.length > 0) {
  button.hidden = false;
  show(localStorage.getItem(STORAGE_KEY) === "true");
  button.addEventListener("click", () => {
    const isRendered = button.ariaPressed !== "true";
    localStorage.setItem(STORAGE_KEY, String(isRendered));
    show(isRendered);
  });
}
