// Keeps a request's or a run's page current while its work goes on.

import { requestPage } from "./requests.js";
import { showLocalTimes } from "./times.js";

const EVERY_MS = 1500;

const steps = document.querySelector("[data-steps]");

/** @param {Document} page */
function take(page) {
  showLocalTimes(page);
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh) continue;
    // A part that has not changed keeps its focus and what is unfolded in it.
    if (fresh.dataset.live !== part.getAttribute("data-live")) part.replaceWith(fresh);
    else part.toggleAttribute("data-moving", fresh.hasAttribute("data-moving"));
  }
  steps?.append(...page.querySelectorAll("[data-steps] > li"));
}

async function refresh() {
  // An answer counts as read once its page has been loaded.
  if (!document.hidden) {
    const address = new URL(location.href);
    const last = steps?.lastElementChild?.getAttribute("data-step");
    if (last) address.searchParams.set("after", last);
    const answer = await requestPage(address.href).catch(() => null);
    if (answer?.response.ok) take(answer.page);
  }
  refreshSoon();
}

function refreshSoon() {
  if (document.querySelector("[data-moving]")) setTimeout(refresh, EVERY_MS);
}

refreshSoon();
