// What every form gets: a question where it asks for one, and no second submit while it is on its way.

/** A download loads no page, so the wait must end by itself. */
const WAIT_MS = 5000;

/** @type {WeakSet<EventTarget>} */
let onTheirWay = new WeakSet();

/** @param {SubmitEvent} event */
function askFirst(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (onTheirWay.has(form) || (question && !confirm(question))) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** @param {SubmitEvent} event */
function remember(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  onTheirWay.add(form);
  setTimeout(() => onTheirWay.delete(form), WAIT_MS);
}

addEventListener("submit", askFirst, { capture: true });
addEventListener("submit", remember);
addEventListener("pageshow", () => {
  onTheirWay = new WeakSet();
});
