// Keeps what is typed: on the server, and in the browser for as long as the server lacks it.

import { inputNamed, onFormShown, onTyping, tell, textsOf } from "./editors.js";
import { redraw } from "./redrawing.js";
import { request, requestPage, SIGNED_OUT, Unanswered } from "./requests.js";

const PAUSE_MS = 500;
const RETRY_MS = 5000;
/** A browser finishes no larger request for a page that has closed. */
const PARTING_BYTES = 60_000;

/** @type {Map<HTMLFormElement, Keeper>} */
const keepers = new Map();

class Keeper {
  /** It counts the changes. */
  revision = 0;
  /** The revision that the server has. */
  kept = 0;
  isSending = false;
  isPaused = false;
  timer = 0;

  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.form = form;
  }

  changed() {
    this.revision += 1;
    // Not put off by further typing, or a steady typist's work would never be kept.
    this.timer ||= setTimeout(() => this.keep(), PAUSE_MS);
  }

  /** Says whether the browser had room for it. */
  keepInBrowser() {
    if (this.kept === this.revision) return true;
    try {
      localStorage.setItem(keyOf(this.form), textsOf(this.form).toString());
      return true;
    } catch {
      return false;
    }
  }

  async keep() {
    clearTimeout(this.timer);
    this.timer = 0;
    if (this.kept === this.revision) return;
    const isInBrowser = this.keepInBrowser();
    if (this.isSending || this.isPaused) return;
    this.isSending = true;
    const revision = this.revision;
    const trouble = await this.send();
    this.isSending = false;
    if (keepers.get(this.form) !== this) return;
    if (trouble) {
      tell(
        this.form,
        `${trouble} ${isInBrowser ? "Your work is kept in this browser." : "Keep this page open."}`,
        "bad",
      );
    } else {
      this.kept = revision;
      if (!this.isPaused) tell(this.form, "Not saved yet. Your typing is kept.");
      if (this.kept === this.revision) localStorage.removeItem(keyOf(this.form));
    }
    if (this.kept !== this.revision) this.timer ||= setTimeout(() => this.keep(), trouble ? RETRY_MS : PAUSE_MS);
  }

  /** Gives what went wrong, if anything. */
  async send() {
    try {
      const response = await post(this.form, textsOf(this.form));
      if (response.status !== 410) return response.ok ? "" : "The server could not keep this.";
      if (this.isPaused || keepers.get(this.form) !== this) return "";
      // This page was saved though it never heard so, and goes on under another name.
      const pageId = inputNamed(this.form, "page_id");
      if (pageId) pageId.value = crypto.getRandomValues(new Uint32Array(2)).join("-");
      this.revision += 1;
      return "";
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      return error.message === SIGNED_OUT ? "You are signed out." : "You are offline.";
    }
  }

  /** For a page or a dialog that closes. */
  part() {
    if (this.kept === this.revision || this.isPaused) return;
    this.keepInBrowser();
    const body = textsOf(this.form);
    const keepalive = body.toString().length < PARTING_BYTES;
    fetch(urlOf(this.form), { method: "POST", body, keepalive }).catch(() => undefined);
  }
}

/** @param {HTMLFormElement} form */
function keyOf(form) {
  return `typed ${form.dataset.editor}`;
}

/** @param {HTMLFormElement} form */
function urlOf(form) {
  return `${form.dataset.editor}&${new URLSearchParams({ title: form.dataset.title ?? "" })}`;
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} body
 */
async function post(form, body) {
  const signal = AbortSignal.timeout(30_000);
  return (await request(urlOf(form), { method: "POST", body, signal })).response;
}

/** @param {HTMLFormElement} form */
export function keeperOf(form) {
  const keeper = keepers.get(form) ?? new Keeper(form);
  keepers.set(form, keeper);
  return keeper;
}

/**
 * For a form that is saved, given up or replaced.
 * @param {HTMLFormElement} form
 */
export function stopKeeping(form) {
  clearTimeout(keepers.get(form)?.timer);
  keepers.delete(form);
  localStorage.removeItem(keyOf(form));
}

/**
 * Brings back what an earlier page had typed, and could not send.
 * @param {HTMLFormElement} form
 * @param {string} copy
 */
async function recover(form, copy) {
  const body = new URLSearchParams(copy);
  form.inert = true;
  try {
    const { status, ok } = await post(form, body);
    if (status !== 410) {
      const { page } = await requestPage(form.action, ok ? {} : { method: "POST", body });
      redraw(form, page);
    }
    localStorage.removeItem(keyOf(form));
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    tell(form, "This browser holds work that you did not save. Reload to get it back.", "bad");
  }
  form.inert = false;
}

onFormShown((form, arrival) => {
  const copy = arrival === "opened" && localStorage.getItem(keyOf(form));
  if (copy) {
    recover(form, copy);
  } else if ("changed" in form.dataset) {
    keeperOf(form).changed();
  }
});
onTyping((form) => keeperOf(form).changed());

addEventListener("pagehide", () => {
  for (const keeper of keepers.values()) keeper.part();
});
document.addEventListener("visibilitychange", () => {
  for (const keeper of keepers.values()) {
    // Another tab may have put its own work on this form in the row, or saved and emptied it.
    if (document.hidden) keeper.keep();
    else if (keeper.revision > 0 && keeper.form.isConnected) keeper.changed();
  }
});
addEventListener("online", () => {
  for (const keeper of keepers.values()) keeper.keep();
});
addEventListener("beforeunload", (event) => {
  if (![...keepers.values()].every((keeper) => keeper.keepInBrowser())) event.preventDefault();
});
