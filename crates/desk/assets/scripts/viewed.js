// The marks on the items that a reviewer has read. The server keeps them.

import { request } from "./requests.js";

const bar = /** @type {HTMLElement | null} */ (document.querySelector("[data-review]"));
const progress = bar?.querySelector("progress");
const label = document.getElementById("viewed");

/** The most that a browser goes on sending once its page is left. */
const KEEPALIVE_BYTES = 60_000;

/**
 * Counts all that the box stands for as viewed or not.
 * @param {HTMLInputElement} box
 */
function count(box) {
  const viewed = box.checked ? new URLSearchParams(box.dataset.viewed).size : 0;
  if (progress) progress.value += viewed - Number(box.dataset.count);
  box.dataset.count = String(viewed);
  showProgress();
}

function showProgress() {
  if (!progress || !label) return;
  label.textContent = `${progress.value.toLocaleString()} of ${progress.max.toLocaleString()} viewed`;
}

/**
 * If the box is pressed again meanwhile, that is sent afterwards, so that the last press stands.
 * @param {HTMLInputElement} box
 */
async function send(box) {
  if (box.ariaBusy === "true") return;
  box.ariaBusy = "true";
  const wasChecked = box.checked;
  const body = new URLSearchParams();
  for (const [item, fingerprint] of new URLSearchParams(box.dataset.viewed)) {
    body.set(item, box.checked ? fingerprint : "");
  }
  const options = { method: "POST", body, keepalive: String(body).length < KEEPALIVE_BYTES };
  const answer = await request(`${bar?.dataset.review}/viewed`, options).catch(() => null);
  box.ariaBusy = "false";
  if (box.checked !== wasChecked) send(box);
  if (!answer?.response.ok && label) label.textContent = "That mark could not be saved.";
}

for (const box of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-viewed]"))) {
  box.addEventListener("change", () => {
    count(box);
    send(box);
  });
}
showProgress();
