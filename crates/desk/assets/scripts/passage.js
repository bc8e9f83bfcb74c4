// Offers "Ask the agent" for text that is selected in an entry's page or its editor.

import { element } from "./elements.js";
import { MarkdownEditor } from "./markdown.js";

/** @typedef {{passage: string, path?: string, input?: string}} Selected */

const LONGEST = 4000;

const offer = element("button", { type: "button", className: "ask-passage", hidden: true });
offer.append("Ask about this passage ", element("kbd", { ariaHidden: "true" }, "Ctrl ."));
offer.setAttribute("aria-keyshortcuts", "Control+.");

/** The link about the whole entry. An editor's page has it only once the entry is saved. */
function wholeEntryLink() {
  return document.querySelector("a[data-ask]")?.getAttribute("href");
}

/** @returns {Selected | undefined} */
function selected() {
  const active = document.activeElement;
  // A form in a dialog is another entry's.
  if (active?.closest("main form[data-editor]") && !active.closest("dialog")) {
    if (active instanceof MarkdownEditor) {
      return { passage: active.selectedText, input: active.querySelector("textarea")?.name };
    }
    if (active instanceof HTMLTextAreaElement || active instanceof HTMLInputElement) {
      const passage = active.value.slice(active.selectionStart ?? 0, active.selectionEnd ?? 0);
      // The Tab key selects all of a line.
      const isWholeLine = active instanceof HTMLInputElement && passage === active.value;
      return isWholeLine ? undefined : { passage, input: active.name };
    }
  }
  const selection = getSelection();
  if (!selection?.rangeCount) return undefined;
  const start = selection.getRangeAt(0).startContainer;
  const field = (start instanceof Element ? start : start.parentElement)?.closest("[data-field]");
  if (!field) return undefined;
  // Only what is in this field, though the selection may run on.
  const range = selection.getRangeAt(0).cloneRange();
  if (!field.contains(range.endContainer)) range.setEnd(field, field.childNodes.length);
  return { passage: range.toString(), path: field.getAttribute("data-field") ?? "" };
}

function ask() {
  const found = selected();
  const link = wholeEntryLink();
  if (!found?.passage.trim() || !link) return;
  const subject = new URL(link, location.href).searchParams;
  subject.set("passage", [...found.passage.trim()].slice(0, LONGEST).join(""));
  subject.set("path", found.path ?? "");
  subject.set("input", found.input ?? "");
  const packed = element("input", { type: "hidden", name: "subject", value: subject.toString() });
  const form = element("form", { method: "post", action: "/ask", hidden: true }, packed);
  document.body.append(form);
  form.submit();
}

function showOffer() {
  const isOffered = Boolean(wholeEntryLink() && selected()?.passage.trim());
  offer.hidden = !isOffered;
  if (isOffered && !offer.isConnected) document.querySelector("main")?.append(offer);
}

// The Markdown editor learns of its selection from the same event.
for (const name of ["selectionchange", "select", "keyup", "focusin"]) {
  document.addEventListener(name, () => setTimeout(showOffer), { capture: true });
}
document.addEventListener("keydown", (event) => {
  if (event.key === "." && (event.ctrlKey || event.metaKey)) ask();
});
// A press would take the focus, and the selection with it.
offer.addEventListener("pointerdown", (event) => event.preventDefault());
offer.addEventListener("mousedown", (event) => event.preventDefault());
offer.addEventListener("click", ask);
