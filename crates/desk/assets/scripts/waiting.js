// Keeps the count of what waits for this person current, in the navigation and in the tab's title.

import { request } from "./requests.js";

const EVERY_MS = 60_000;

const count = document.querySelector("[data-waiting]");
/** Only a count that the server put there is taken off: a page's own title may start like one. */
const title = count?.textContent === "0" ? document.title : document.title.replace(/^\(\d+\) /, "");

async function refresh() {
  const answer = await request("/waiting").catch(() => null);
  if (!answer?.response.ok || !count?.parentElement) return;
  const isNone = answer.text === "0";
  count.textContent = answer.text;
  count.parentElement.hidden = isNone;
  document.title = isNone ? title : `(${answer.text}) ${title}`;
  showAnswers(answer.response.headers.get("unread-answers") ?? "0");
}

/** @param {string} number */
function showAnswers(number) {
  const answers = document.querySelector("[data-answers]");
  if (!answers?.parentElement) return;
  answers.textContent = number;
  answers.parentElement.hidden = number === "0";
}

if (count) {
  setInterval(refresh, EVERY_MS);
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) refresh();
  });
}
