// What the site knows of the facts, entries and files that are on the screen. Every editor of a page shares it.

import { type EditorState, StateEffect } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import { type Description, type Desk, desk } from "./desk.js";

/** The limits of POST /describe. */
const NAMES_AT_ONCE = 200;
const LONGEST_NAME = 3000;
const RETRY_MS = 5000;
/** Less than the hour for which a picture's address is signed. */
const FRESH_MS = 5 * 60_000;

const known = new Map<string, Description>();
const askedAt = new Map<string, number>();
const waiting = new Set<string>();
const listeners = new Set<() => void>();

/** Marks a transaction after which `described` may answer differently. */
export const learned = StateEffect.define();

/** Nothing until the site has answered. */
export function described(state: EditorState, name: string): Description | undefined {
  if (name.length > LONGEST_NAME) return { title: `${name.slice(0, 40)}…`, problem: "No key is this long." };
  if (Date.now() - (askedAt.get(name) ?? 0) > FRESH_MS) {
    askedAt.set(name, Date.now());
    if (waiting.size === 0) setTimeout(() => askAboutWaiting(state.facet(desk)), 20);
    waiting.add(name);
  }
  return known.get(name);
}

/** Asks again about whatever is shown. The old answers stay until then, so nothing flickers. */
export function doubtDescriptions() {
  askedAt.clear();
  for (const listener of listeners) listener();
}

async function askAboutWaiting(site: Desk) {
  const names = [...waiting];
  waiting.clear();
  try {
    while (names.length > 0) {
      const batch = names.splice(0, NAMES_AT_ONCE);
      const answers = await site.describe(batch);
      for (const [index, name] of batch.entries()) known.set(name, answers[index]);
    }
  } catch {
    doubtLater();
  }
  for (const listener of listeners) listener();
}

let retry: number | undefined;

function doubtLater() {
  clearTimeout(retry);
  retry = setTimeout(doubtDescriptions, RETRY_MS);
}

// A fact may have been changed, or a page written, in another tab.
window.addEventListener("focus", doubtDescriptions);

export const followDescriptions = ViewPlugin.define((view) => {
  const listener = () => view.dispatch({ effects: learned.of(null) });
  listeners.add(listener);
  return { destroy: () => listeners.delete(listener) };
});
