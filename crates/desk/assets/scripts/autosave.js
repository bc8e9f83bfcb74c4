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
  /**
   * Set while a save is unanswered, for the case that it has arrived.
   * @type {(() => Promise<void>) | undefined}
   */
  whenFoundSaved;
  /**
   * That, while it runs. A save waits for it too, or it would make a new entry twice.
   * @type {Promise<void> | undefined}
   */
  catchingUp;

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
      localStorage.setItem(
        keyOf(this.form),
        JSON.stringify({ url: urlOf(this.form), at: Date.now(), texts: String(textsOf(this.form)) }),
      );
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
      this.catchingUp ??= this.whenFoundSaved?.().finally(() => {
        this.whenFoundSaved = undefined;
        this.catchingUp = undefined;
      });
      await this.catchingUp;
      if (this.isPaused || keepers.get(this.form) !== this) return "";
      // This page has been ended without hearing so, and goes on under another name.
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
  // New entries all have one title, and are told apart by their first words.
  const first = form.action.includes("new=") ? form.querySelector("[data-gist]") : null;
  const words = /** @type {HTMLInputElement | null} */ (first)?.value.slice(0, 80);
  const title = [form.dataset.title, words].filter(Boolean).join(" · ");
  return `${form.dataset.editor}&${new URLSearchParams({ title })}`;
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} body
 * @param {number} [typedAt] For a copy that was held back.
 */
async function post(form, body, typedAt) {
  const url = typedAt ? `${urlOf(form)}&age=${Date.now() - typedAt}` : urlOf(form);
  const signal = AbortSignal.timeout(30_000);
  return (await request(url, { method: "POST", body, signal })).response;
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
  const { at, texts } = JSON.parse(copy);
  const body = new URLSearchParams(texts);
  form.inert = true;
  try {
    // With 410, the server has something newer.
    const { status, ok } = await post(form, body, at);
    const { page } = await requestPage(form.action, ok || status === 410 ? {} : { method: "POST", body });
    redraw(form, page);
    localStorage.removeItem(keyOf(form));
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    tell(form, "This browser holds work that you did not save. Reload to get it back.", "bad");
  }
  form.inert = false;
}

/** Hands in the copies of other forms, which may never be opened again. Another person's are refused. */
async function sendLeftovers() {
  const own = document.querySelector("form[data-editor]");
  for (const [key, copy] of Object.entries(localStorage)) {
    if (!key.startsWith("typed ") || (own instanceof HTMLFormElement && key === keyOf(own))) continue;
    const { url, at, texts } = JSON.parse(copy);
    const options = { method: "POST", body: new URLSearchParams(texts) };
    const answer = await request(`${url}&age=${Date.now() - at}`, options).catch(() => undefined);
    const isSettled = answer?.response.ok || answer?.response.status === 410;
    if (isSettled && localStorage.getItem(key) === copy) localStorage.removeItem(key);
  }
}

onFormShown((form, arrival) => {
  const copy = arrival === "opened" && localStorage.getItem(keyOf(form));
  if (copy) {
    recover(form, copy);
  } else if (arrival === "redrawn" && "changed" in form.dataset) {
    keeperOf(form).changed();
  }
});
onTyping((form) => {
  // A new entry's form has an address of its own, to which a reload or Back must lead.
  if (!form.closest("dialog") && form.action.includes("new=") && location.href !== form.action) {
    history.replaceState(null, "", form.action);
  }
  keeperOf(form).changed();
});
sendLeftovers();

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
