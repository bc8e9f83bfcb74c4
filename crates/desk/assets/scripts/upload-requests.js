// What the upload dialog asks of the server.

import { OFFLINE, request, SIGNED_OUT, Unanswered, withSet } from "./requests.js";

/** @typedef {{key: string, alt: string, isImage: boolean}} Uploaded */

export class Refused extends Error {
  /**
   * @param {string} message For a person.
   * @param {string} [freeKey] Offered in place of one that is taken.
   */
  constructor(message, freeKey) {
    super(message);
    this.freeKey = freeKey;
  }
}

/**
 * @param {string[]} names
 * @returns {Promise<{keys: string[], megabytes: number}>}
 */
export async function offerKeys(names) {
  const body = new URLSearchParams({ ...draftOfThePage(), count: String(names.length) });
  for (const [index, name] of names.entries()) body.set(`name.${index}`, name);
  try {
    const { response, text } = await request(withSet("/upload-keys"), { method: "POST", body });
    return read(response.ok, text);
  } catch (error) {
    throw error instanceof Unanswered ? new Refused(error.message) : error;
  }
}

/**
 * Not by `fetch`, which tells no progress.
 * @param {File} file
 * @param {Record<string, string>} fields
 * @param {HTMLProgressElement} progress
 * @param {AbortSignal} signal
 * @returns {Promise<Uploaded>}
 */
export async function sendFile(file, fields, progress, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  body.set("file", file, file.name || "file");
  const sending = new XMLHttpRequest();
  sending.upload.addEventListener("progress", ({ loaded, total }) => {
    progress.value = total > 0 ? loaded / total : 0;
  });
  signal.addEventListener("abort", () => {
    // Once it is sent whole, it will arrive, and the caller should hear of it.
    if (progress.value < 1) sending.abort();
  });
  await new Promise((resolve) => {
    sending.addEventListener("loadend", resolve);
    sending.open("POST", withSet("/upload"));
    sending.send(body);
  });
  if (sending.status === 0) throw new Refused(OFFLINE);
  if (new URL(sending.responseURL).pathname === "/sign-in") throw new Refused(SIGNED_OUT);
  return read(sending.status === 200, sending.responseText);
}

/**
 * A file goes to the draft of the form that will use it, though another tab may have switched.
 * @returns {Record<string, string>}
 */
export function draftOfThePage() {
  const input = document.querySelector("[data-outlook] [name=draft]");
  if (!(input instanceof HTMLInputElement)) return {};
  // A draft that the file starts is named for what is being written.
  return { draft: input.value, rationale: document.querySelector("h1")?.textContent ?? "" };
}

/**
 * @param {boolean} isOk
 * @param {string} text JSON, or a page that says what went wrong.
 */
function read(isOk, text) {
  if (!text.startsWith("{")) {
    const page = new DOMParser().parseFromString(text, "text/html");
    throw new Refused(page.querySelector("[role=alert]")?.textContent ?? OFFLINE);
  }
  const answer = JSON.parse(text);
  if (isOk) return answer;
  throw new Refused(answer.message ?? answer.errors?.[0]?.message ?? OFFLINE, answer.freeKey);
}
