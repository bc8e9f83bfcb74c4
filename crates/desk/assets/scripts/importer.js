// The import page. A page that is loaded anew has lost its file, so the form stays, and only its
// outcome is replaced.

import { checkFileSize } from "./file-size.js";
import { alertOf, requestPage, Unanswered } from "./requests.js";

const TYPING_PAUSE_MS = 500;
/** With another of these, the columns or the fields are others. */
const DECIDE_THE_COLUMNS = ["file", "type", "sheet", "encoding", "group"];

class Importer {
  /** @type {AbortController | undefined} */
  #request;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pause;
  #isSaving = false;

  /**
   * @param {HTMLFormElement} form
   * @param {HTMLElement} outcome
   */
  constructor(form, outcome) {
    this.form = form;
    this.outcome = outcome;
    // Not `change`, which a text input has when a click on Submit takes the focus from it.
    form.addEventListener("input", (event) => this.#onInput(event));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send(event.submitter);
    });
  }

  /** @param {Event} event */
  #onInput(event) {
    const input = /** @type {HTMLInputElement} */ (event.target);
    if (this.#isSaving || input.closest(".note")) return;
    this.#giveUpPreview();
    if (DECIDE_THE_COLUMNS.includes(input.name)) this.outcome.replaceChildren();
    const delay = input.type === "text" ? TYPING_PAUSE_MS : 0;
    this.#pause = setTimeout(() => {
      if (this.form.checkValidity()) this.#send(null);
    }, delay);
  }

  #giveUpPreview() {
    clearTimeout(this.#pause);
    this.#request?.abort();
    this.outcome.ariaBusy = "false";
  }

  /** @param {HTMLElement | null} submitter With none, or with Preview, nothing is written. */
  async #send(submitter) {
    if (this.#isSaving || !checkFileSize(this.form)) return;
    this.#giveUpPreview();
    this.#request = new AbortController();
    const { signal } = this.#request;
    const body = new FormData(this.form, submitter);
    this.#setSaving(Boolean(body.get("then")));
    this.outcome.ariaBusy = "true";
    /** @type {Element[]} */
    let parts;
    try {
      const { response, page } = await requestPage(location.href, { method: "POST", body, signal });
      if (response.redirected) return location.assign(response.url);
      parts = [...page.querySelectorAll("[role=alert], #outcome > *")];
    } catch (error) {
      if (!(error instanceof Unanswered)) return;
      parts = [alertOf(error.message), ...this.outcome.querySelectorAll(":scope > [role=region]")];
    }
    await this.#endOfClick();
    if (signal.aborted) return;
    this.#setSaving(false);
    this.#show(parts);
    if (submitter) this.outcome.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
  }

  /** A button must not move away between being pressed and being let go. */
  async #endOfClick() {
    while (this.form.querySelector(".bar button:active")) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }

  /** @param {Element[]} parts */
  #show(parts) {
    const { outcome } = this;
    const focused = outcome.querySelector("select:focus")?.getAttribute("name");
    outcome.replaceChildren(...parts);
    outcome.ariaBusy = "false";
    for (const select of outcome.querySelectorAll("select")) {
      if (select.name === focused) select.focus();
    }
    // A message may name one of the folded inputs.
    const message = outcome.querySelector("[role=alert]")?.textContent ?? "";
    for (const label of this.form.querySelectorAll("#options label > span")) {
      if (message.includes(`“${label.textContent}”`)) label.closest("details")?.setAttribute("open", "");
    }
  }

  /** @param {boolean} isSaving */
  #setSaving(isSaving) {
    this.#isSaving = isSaving;
    for (const button of this.form.querySelectorAll(".bar button")) {
      button.toggleAttribute("disabled", isSaving);
    }
  }
}

const form = document.querySelector("form[data-importer]");
const outcome = document.getElementById("outcome");
if (form instanceof HTMLFormElement && outcome) new Importer(form, outcome);
