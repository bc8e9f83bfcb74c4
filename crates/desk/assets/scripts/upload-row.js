// One file in the upload dialog.

import { element } from "./elements.js";
import { alertOf, OFFLINE } from "./requests.js";
import { draftOfThePage, Refused, sendFile } from "./upload-requests.js";

const PREVIEW_PIXELS = 192;

/** Pictures are decoded one at a time: a hundred photographs at once would fill the memory. */
let previews = Promise.resolve();

export class UploadRow {
  /** @type {import("./upload-requests.js").Uploaded | undefined} */
  uploaded;
  isTooLarge = false;
  /** They stay the same, so that a retry after a lost answer is known for one, and adds no file. */
  marks = { ...draftOfThePage(), once: crypto.getRandomValues(new Uint32Array(4)).join("-") };

  /** @param {File} file */
  constructor(file) {
    this.file = file;
    this.isPicture = file.type.startsWith("image/");
    const placeholder = "What it shows, for someone who cannot see it";
    this.alt = element("input", { maxLength: 1000, dir: "auto", placeholder });
    this.key = element("input", { maxLength: 200, dir: "auto", spellcheck: false });
    this.progress = element("progress", { value: 0, hidden: true, ariaLabel: `Upload of ${file.name}` });
    this.outcome = element("div", {});

    const size = element("span", { className: "quiet" }, ` · ${sizeInWords(file.size)}`);
    const name = element("p", {}, element("bdi", { className: "why" }, file.name), size);
    const inputs = this.isPicture ? [labelled("Alt text", this.alt)] : [];
    inputs.push(labelled("Key", this.key));
    const details = element("div", { className: "stack" }, name, ...inputs, this.progress, this.outcome);
    const preview = element("span", { className: "upload-preview", ariaHidden: "true" }, extensionOf(file.name));
    this.element = element("li", {}, preview, details);
    if (this.isPicture) previews = previews.then(() => drawPreview(file, preview));
  }

  get isWaiting() {
    return !this.uploaded && !this.isTooLarge;
  }

  get lacksAltText() {
    return this.isPicture && this.alt.value.trim() === "";
  }

  focus() {
    (this.isPicture ? this.alt : this.key).focus();
  }

  /**
   * @param {string} freeKey
   * @param {number} megabytes The most that a file may hold.
   */
  prepare(freeKey, megabytes) {
    this.freeKey = freeKey;
    this.key.value ||= freeKey;
    this.isTooLarge = this.file.size > megabytes * 2 ** 20;
    if (this.isTooLarge) {
      this.lock(true);
      this.outcome.replaceChildren(alertOf(`It is too large: a file may hold ${megabytes} MB at most.`));
    }
  }

  /** @param {AbortSignal} signal */
  async send(signal) {
    this.key.value = this.key.value.trim() || (this.freeKey ?? "");
    this.lock(true);
    this.outcome.replaceChildren();
    this.progress.value = 0;
    this.progress.hidden = false;
    const fields = { key: this.key.value, alt: this.alt.value, ...this.marks };
    try {
      this.uploaded = await sendFile(this.file, fields, this.progress, signal);
      this.progress.value = 1;
      this.outcome.replaceChildren(element("span", { className: "badge good" }, "Uploaded"));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.showRefusal(error);
    }
  }

  /** @param {Refused} refusal */
  showRefusal({ message, freeKey }) {
    // It may have arrived, and only the same request is known for a repeat.
    this.lock(message === OFFLINE);
    this.progress.hidden = true;
    if (freeKey) this.key.value = freeKey;
    const offer = freeKey ? ` “${freeKey}” is free, and is filled in for you.` : "";
    this.outcome.replaceChildren(alertOf(message + offer));
  }

  /** @param {boolean} isLocked */
  lock(isLocked) {
    this.alt.readOnly = isLocked;
    this.key.readOnly = isLocked;
  }
}

/**
 * @param {string} label
 * @param {HTMLElement} input
 */
function labelled(label, input) {
  return element("label", { className: "field" }, element("span", {}, label), input);
}

/** @param {string} name */
function extensionOf(name) {
  return name.match(/\.(\w{1,5})$/)?.[1].toUpperCase() ?? "";
}

/** @param {number} bytes */
function sizeInWords(bytes) {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

/**
 * On a canvas, since the content security policy lets no picture come from a `blob:` address.
 * @param {File} file
 * @param {HTMLElement} place
 */
async function drawPreview(file, place) {
  if (!place.isConnected) return;
  const bitmap = await createImageBitmap(file, { resizeWidth: PREVIEW_PIXELS }).catch(() => undefined);
  if (!bitmap) return;
  const canvas = element("canvas", { width: bitmap.width, height: bitmap.height });
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
  place.replaceChildren(canvas);
}
