// The dialog that uploads files into the draft, one by one.

import { openDialog } from "./dialogs.js";
import { element } from "./elements.js";
import { alertOf, announceDraftChange } from "./requests.js";
import { offerKeys, Refused } from "./upload-requests.js";
import { UploadRow } from "./upload-row.js";

/** @typedef {import("./upload-requests.js").Uploaded} Uploaded */

/**
 * Opens the browser's own chooser. Gives none if that is closed.
 * @param {string} accept Media types, with commas between; empty for any.
 * @returns {Promise<File[]>}
 */
export async function chooseFiles(accept) {
  const input = element("input", { type: "file", multiple: true, accept });
  return new Promise((resolve) => {
    input.addEventListener("change", () => resolve([...(input.files ?? [])]));
    input.addEventListener("cancel", () => resolve([]));
    input.click();
  });
}

/**
 * Gives those that arrived, in the order of `files`, once the dialog has closed.
 * @param {File[]} files
 * @returns {Promise<Uploaded[]>}
 */
export async function uploadFiles(files) {
  if (files.length === 0) return [];
  const batch = new Batch(files);
  await new Promise((resolve) => batch.dialog.addEventListener("close", resolve));
  await batch.stop();
  return batch.rows.flatMap((row) => row.uploaded ?? []);
}

class Batch {
  /** @param {File[]} files */
  constructor(files) {
    this.rows = files.map((file) => new UploadRow(file));
    this.stopping = new AbortController();
    this.trouble = element("div", {});
    this.summary = element("span", { className: "quiet", role: "status" });
    this.button = element("button", { className: "primary" }, "Upload");
    const list = element("ul", {}, ...this.rows.map((row) => row.element));
    const foot = element("div", { className: "row spread" }, this.summary, this.button);
    const form = element("form", { className: "stack" }, this.trouble, list, foot);
    this.dialog = openDialog(files.length === 1 ? "Upload a file" : `Upload ${files.length} files`, form);
    this.dialog.classList.add("uploads");
    this.rows[0].focus();
    this.summarise();

    this.dialog.addEventListener("cancel", (event) => {
      const hasTyped = this.rows.some((row) => row.isWaiting && row.alt.value.trim() !== "");
      if (hasTyped && !confirm("Close without uploading? The alt text that you typed is lost.")) event.preventDefault();
    });
    form.addEventListener("input", () => this.summarise());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      event.stopPropagation();
      this.sending ??= this.sendAll();
    });
    /** @type {Promise<void> | undefined} */
    this.sending = undefined;
    this.naming = this.nameRows();
  }

  /** Says whether the server has answered. */
  async nameRows() {
    try {
      const { keys, megabytes } = await offerKeys(this.rows.map((row) => row.file.name));
      for (const [index, row] of this.rows.entries()) row.prepare(keys[index], megabytes);
      this.trouble.replaceChildren();
      this.summarise();
      return true;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.trouble.replaceChildren(alertOf(error.message));
      return false;
    }
  }

  async sendAll() {
    this.button.ariaDisabled = "true";
    if (!(await this.naming)) this.naming = this.nameRows();
    if (await this.naming) {
      for (const row of this.rows) {
        if (this.dialog.open && row.isWaiting) await row.send(this.stopping.signal);
        this.summarise();
      }
      announceDraftChange();
    }
    this.sending = undefined;
    this.button.ariaDisabled = null;
    if (this.rows.every((row) => row.uploaded)) {
      this.dialog.close();
    } else if (this.rows.some((row) => row.isWaiting)) {
      this.button.textContent = "Try again";
      this.rows.find((row) => row.isWaiting)?.element.scrollIntoView({ block: "nearest" });
    } else {
      const done = element("button", { type: "button", className: "primary" }, "Done");
      done.addEventListener("click", () => this.dialog.close());
      this.button.replaceWith(done);
      done.focus();
    }
  }

  async stop() {
    this.stopping.abort();
    await this.sending;
  }

  summarise() {
    const arrived = this.rows.filter((row) => row.uploaded).length;
    const mute = this.rows.filter((row) => row.isWaiting && row.lacksAltText).length;
    if (arrived > 0) {
      this.summary.textContent = `${arrived} of ${this.rows.length} uploaded.`;
    } else if (mute > 0) {
      const pictures = mute === 1 ? "1 picture has" : `${mute} pictures have`;
      this.summary.textContent = `${pictures} no alt text. Leave it so only for decoration.`;
    } else {
      this.summary.textContent = "";
    }
  }
}
