// Sends an editor's form without leaving it, so that a refusal or a dropped network loses nothing.

import { keeperOf, stopKeeping } from "./autosave.js";
import { showDraftOf } from "./drafts.js";
import { editorAround, inputNamed, tell, textsOf } from "./editors.js";
import { redraw } from "./redrawing.js";
import { requestPage, SIGNED_OUT, Unanswered } from "./requests.js";
import { reveal } from "./tabs.js";

const ANSWER_MS = 120_000;

let isLeaving = false;

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement} button
 */
async function save(form, button) {
  const bar = form.querySelector(".bar");
  if (bar?.ariaBusy) return;
  bar?.setAttribute("aria-busy", "true");
  try {
    // Or a new entry whose first save went unanswered would be made twice.
    if (keeperOf(form).whenFoundSaved) await keeperOf(form).send();
    if (!isLeaving && form.checkVisibility()) await attempt(form, button);
  } finally {
    if (!isLeaving) release(form);
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement} button
 */
async function attempt(form, button) {
  const keeper = keeperOf(form);
  const sent = textsOf(form);
  const revision = keeper.revision;
  const send = requestFor(form, button);
  keeper.keepInBrowser();
  keeper.isPaused = true;
  keeper.whenFoundSaved = undefined;
  tell(form, "Working…");
  // What is sent on leaves the page, so nothing more may be typed into it.
  form.inert = button.value === "submit" || button.value === "publish" || !("stays" in form.dataset);
  try {
    const { response, page } = await send();
    const typedSince = keeper.revision !== revision && button.value !== "discard";
    if (response.redirected) showSaved(form, page, new URL(response.url), typedSince ? sent : undefined);
    else showRefusal(form, page, typedSince);
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    showUnanswered(form, error.message);
    // A form acts once, so sending it again only fetches the answer.
    keeper.whenFoundSaved = async () => {
      const { response, page } = await send();
      if (response.redirected) showSaved(form, page, new URL(response.url), sent);
    };
  } finally {
    keeper.isPaused = false;
  }
}

/** @param {HTMLFormElement} form */
function release(form) {
  form.inert = false;
  form.querySelector(".bar")?.removeAttribute("aria-busy");
}

/**
 * The form stays shut until the next page is there, and Back shows it as it is by then.
 * @param {HTMLFormElement} form
 * @param {URL} url
 */
function leave(form, url) {
  isLeaving = true;
  addEventListener("pageshow", () => location.reload(), { once: true });
  form.inert = true;
  location.assign(url);
}

/**
 * Gives the function that sends the form as it is now.
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement} button
 */
function requestFor(form, button) {
  const url = button.getAttribute("formaction") ?? form.action;
  if (form.enctype === "multipart/form-data" && button.value !== "discard") {
    const body = new FormData(form, button);
    return () => requestPage(url, { method: "POST", body });
  }
  const body = textsOf(form);
  body.set("once", inputNamed(form, "once")?.value ?? "");
  body.set(button.name, button.value);
  return () => requestPage(url, { method: "POST", body, signal: AbortSignal.timeout(ANSWER_MS) });
}

/**
 * @param {HTMLFormElement} form
 * @param {Document} page
 * @param {URL} url
 * @param {URLSearchParams} [sent] What was saved, if more has been typed since.
 */
function showSaved(form, page, url, sent) {
  stopKeeping(form);
  const isInDialog = form.closest("dialog") !== null;
  if (isInDialog && !url.searchParams.has("inline")) {
    form.dispatchEvent(new CustomEvent("entry-created", { bubbles: true, detail: url.searchParams.get("key") }));
    return;
  }
  const fresh = page.querySelector("form[data-editor]");
  if (!(fresh instanceof HTMLFormElement)) return leave(form, url);
  // The bar says it instead, where it gives way to what is typed next.
  const status = page.querySelector("main > .good[role=status]");
  status?.classList.add("offscreen");
  const notice = status?.textContent ?? "";
  if (!isInDialog) {
    url.searchParams.delete("done");
    history.replaceState(null, "", url);
  }
  if (sent) {
    carryOn(form, fresh, sent);
    showDraftOf(page);
  }
  tell(sent ? form : (redraw(form, page) ?? form), notice, "good");
}

/**
 * Makes a form that is still being typed into a form on what has just been saved.
 * @param {HTMLFormElement} form
 * @param {HTMLFormElement} fresh
 * @param {URLSearchParams} sent
 */
function carryOn(form, fresh, sent) {
  form.action = fresh.getAttribute("action") ?? "";
  Object.assign(form.dataset, fresh.dataset);
  for (const name of ["once", "page_id"]) {
    inputNamed(form, name)?.setAttribute("value", inputNamed(fresh, name)?.value ?? "");
  }
  const values = [...sent].filter(([name]) => name.startsWith("values."));
  inputNamed(form, "shown")?.setAttribute("value", JSON.stringify(Object.fromEntries(values)));
  for (const stale of form.querySelectorAll(".restored, .clashes")) stale.remove();
  keeperOf(form).changed();
}

/**
 * @param {HTMLFormElement} form
 * @param {Document} page
 * @param {boolean} typedSince
 */
function showRefusal(form, page, typedSince) {
  const alert = page.querySelector("[role=alert]");
  const fresh = typedSince ? undefined : redraw(form, page);
  if (!fresh) {
    tell(form, `Not saved. ${alert?.textContent ?? "Try again."}`, "bad");
    keeperOf(form).changed();
    return;
  }
  stopKeeping(form);
  keeperOf(fresh).changed();
  if (alert) tell(fresh, "Not saved. See what is marked.", "bad");
  const error = fresh.querySelector(".error")?.parentElement?.parentElement;
  const wanted = fresh.querySelector(".clashes:has(:not(:checked)), .report") ?? error ?? alert;
  if (wanted) reveal(wanted);
}

/**
 * @param {HTMLFormElement} form
 * @param {string} message
 */
function showUnanswered(form, message) {
  tell(form, `Not saved. ${message}`, "bad");
  if (message !== SIGNED_OUT) return;
  const link = document.createElement("a");
  link.href = "/sign-in";
  link.target = "_blank";
  link.textContent = "Sign in";
  form.querySelector(".kept")?.append(" ", link);
}

document.addEventListener("submit", (event) => {
  const form = editorAround(event.target);
  const button = event.submitter;
  if (!form) return;
  event.preventDefault();
  if (button instanceof HTMLButtonElement && (button.name === "then" || button.value === "discard")) save(form, button);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  const top = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const button = top.querySelector("form[data-editor] [name=then][value=keep]");
  if (!(button instanceof HTMLButtonElement)) return;
  event.preventDefault();
  button.form?.requestSubmit(button);
});

// A browser cannot point at a half-typed date that is folded away.
document.addEventListener(
  "invalid",
  ({ target }) => editorAround(target) && reveal(/** @type {Element} */ (target)),
  true,
);
