// Brings the person to the field that they clicked in a preview, be that beside the form or in a tab of its own.

import { tell } from "./editors.js";
import { request, Unanswered, withSet } from "./requests.js";
import { reveal } from "./tabs.js";

/** @typedef {{type: string, key: string, path: string, locale: string}} Field */

const FRAGMENT = "#field=";
const NOT_FOUND = "What you clicked in the preview is not an entry that the desk knows.";
const FAILED = "The desk could not open what you clicked in the preview. Try again.";

/** The page's own form, and not one in a dialog. */
function pageForm() {
  return /** @type {HTMLFormElement | null} */ (document.querySelector("main form[data-editor]"));
}

/**
 * If the input's row has been removed since the last save, the nearest that held it stands in.
 * @param {string} fragment
 */
function focusField(fragment) {
  if (!fragment.startsWith(FRAGMENT)) return;
  for (const steps = fragment.slice(FRAGMENT.length).split("."); steps.length > 0; steps.pop()) {
    const field = pageForm()?.querySelector(`[data-notes="${CSS.escape(steps.join("."))}"]`)?.parentElement;
    if (!field) continue;
    // The fields of a list lie in its rows, which start closed.
    field.querySelector(":scope > ol > li > details")?.setAttribute("open", "");
    reveal(field);
    // An empty list has no input.
    if (!field.contains(document.activeElement)) field.querySelector("button")?.focus({ preventScroll: true });
    return;
  }
}

/**
 * Any window can send a message. A frame that is sandboxed without its origin sends the origin "null".
 * @param {MessageEvent} event
 */
function isFromPreview({ source, origin }) {
  const frame = document.querySelector(".preview iframe[src]");
  if (!(frame instanceof HTMLIFrameElement) || source !== frame.contentWindow) return false;
  return origin === (frame.sandbox.contains("allow-same-origin") ? new URL(frame.src).origin : "null");
}

/**
 * @param {HTMLFormElement} form
 * @param {URL} address
 */
function isAt(form, address) {
  const own = new URL(form.action);
  const agree = (/** @type {string} */ name) => own.searchParams.get(name) === address.searchParams.get(name);
  return own.pathname === address.pathname && agree("key") && agree("locale");
}

let clicks = 0;

/**
 * @param {HTMLFormElement} form
 * @param {Field} field
 */
async function goTo(form, field) {
  const click = ++clicks;
  const { response, text } = await request(withSet("/field", { ...field, ask: "on" }));
  if (click !== clicks) return;
  if (!response.ok) return tell(form, response.status === 404 ? NOT_FOUND : FAILED, "bad");
  const address = new URL(text, location.href);
  if (isAt(form, address)) focusField(address.hash);
  else location.assign(address);
}

addEventListener("message", async (event) => {
  const form = pageForm();
  if (!form || !isFromPreview(event) || event.data?.fluentcms !== "edit") return;
  const text = (/** @type {string} */ name) => (typeof event.data[name] === "string" ? event.data[name] : "");
  try {
    await goTo(form, { type: text("type"), key: text("key"), path: text("path"), locale: text("locale") });
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    tell(form, error.message, "bad");
  }
});

// By then every module has improved the form.
addEventListener("DOMContentLoaded", () => focusField(location.hash));
