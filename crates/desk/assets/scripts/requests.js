// Asking the server for a page or a part of one.

/** The server could not be reached, or the person is no longer signed in. */
export class Unanswered extends Error {}

export const OFFLINE = "The server did not answer. Check your connection, and try again.";
export const SIGNED_OUT = "You are signed out. Sign in again in another tab, and try again.";

/**
 * Adds the set under review, if the page is in one. The server knows the person's own draft.
 * @param {string} path
 * @param {Record<string, string>} [parameters]
 */
export function withSet(path, parameters = {}) {
  const query = new URLSearchParams(parameters);
  const set = new URLSearchParams(location.search).get("set");
  if (set) query.set("set", set);
  return query.size > 0 ? `${path}?${query}` : path;
}

/**
 * Throws `Unanswered`, with words for a person.
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function request(url, options) {
  let response;
  let text;
  try {
    response = await fetch(url, options);
    text = await response.text();
  } catch (error) {
    const isGivenUp = error instanceof DOMException && error.name === "AbortError";
    throw isGivenUp ? error : new Unanswered(OFFLINE);
  }
  if (new URL(response.url).pathname === "/sign-in") throw new Unanswered(SIGNED_OUT);
  return { response, text };
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function requestPage(url, options) {
  const { response, text } = await request(url, options);
  return { response, page: new DOMParser().parseFromString(text, "text/html") };
}

/** @param {string} message */
export function alertOf(message) {
  const alert = document.createElement("p");
  alert.className = "notice bad";
  alert.role = "alert";
  alert.textContent = message;
  return alert;
}

/** @type {WeakMap<Element, AbortController>} */
const filling = new WeakMap();

/**
 * Puts a fragment into `place`, or says there why it cannot. An earlier request for it is given up.
 * @param {Element} place
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function fill(place, url, options) {
  filling.get(place)?.abort();
  const controller = new AbortController();
  filling.set(place, controller);
  place.ariaBusy = "true";
  try {
    const { response, page } = await requestPage(url, { ...options, signal: controller.signal });
    place.replaceChildren(...(response.ok ? page.body.childNodes : page.querySelectorAll("[role=alert]")));
  } catch (error) {
    if (!(error instanceof Unanswered)) return;
    place.replaceChildren(alertOf(error.message));
  }
  place.ariaBusy = "false";
}

/** Has the frame and the form's bar show the draft as it is now. */
export function announceDraftChange() {
  document.dispatchEvent(new Event("draft-changed"));
}
