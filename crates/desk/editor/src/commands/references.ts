// Inserts and changes links, pictures and facts.

import type { EditorState } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { ask } from "../controls/dialog.js";
import { announce, explain } from "../controls/status.js";
import { doubtDescriptions } from "../descriptions.js";
import { desk } from "../desk.js";
import { factAround, type Link, linkAround, selectedPicture, unescaped } from "../markdown/references.js";
import { currentCell } from "../markdown/table.js";
import { type Span, textOf } from "../markdown/tree.js";
import { asAddress, asLabel, fileMarkdown, siteAddress } from "../markdown/write.js";
import { stopsOf } from "../preview/cursor.js";
import { change } from "./change.js";
import { balanced, trimmed } from "./inline.js";
import { insertBlock, insertInline } from "./insert.js";

async function pick(view: EditorView, offers: "facts" | "links" | "pictures") {
  try {
    const picked = await view.state.facet(desk).pick(offers);
    // It may have been created in the picker.
    if (picked) doubtDescriptions();
    return picked;
  } catch (error) {
    announce(view, `The search could not be opened. ${explain(error)}`);
    return undefined;
  } finally {
    view.focus();
  }
}

export async function pickFact(view: EditorView) {
  const picked = await pick(view, "facts");
  if (!picked) return;
  const { main } = view.state.selection;
  const selected = main.empty ? undefined : factAround(view.state, main);
  insertInline(view, picked.value, selected ?? trimmed(view.state, main));
}

export async function pickPicture(view: EditorView) {
  const picked = await pick(view, "pictures");
  if (!picked) return;
  const markdown = fileMarkdown(picked.value, picked.title, true);
  if (selectedPicture(view.state) || currentCell(view.state)) insertInline(view, markdown);
  else insertBlock(view, markdown);
}

export async function editAltText(view: EditorView) {
  const shown = selectedPicture(view.state);
  if (!shown) return;
  const hint = "Say what the picture shows, for those who cannot see it.";
  const value = unescaped(textOf(view.state, shown.label));
  const answers = await ask(view, "Alt text", [{ label: "Alt text", value, hint }]);
  const picture = selectedPicture(view.state);
  if (!answers || !picture || answers[0] === value) return;
  change(view, { ...picture.label, insert: asLabel(answers[0]) });
}

/** What a new link would hold: the selection, as far as its first line or cell goes. */
function linkedText(state: EditorState): Span {
  const { from, to } = state.selection.main;
  const stop = stopsOf(state, state.doc.lineAt(from).number).find((span) => from <= span.to);
  if (!stop || from === to) return { from, to: from };
  return balanced(state, trimmed(state, { from: Math.max(from, stop.from), to: Math.min(to, stop.to) }));
}

/** Points the current link elsewhere, or links the selection, or else inserts `label` as a link. */
export function linkTo(view: EditorView, address: string, label: string) {
  const { state } = view;
  const link = linkAround(state, state.selection.main);
  if (link?.written && link.written.from > link.label.to) {
    const changes = state.changes({ from: link.written.from, to: link.written.to, insert: address });
    return change(view, changes, { anchor: changes.mapPos(link.to) });
  }
  const span = link ?? linkedText(state);
  const text = textOf(state, link?.label ?? span);
  // Links cannot be nested, and a bracket without its partner would end the text early.
  const unlinked = text.replace(/(?<![!\\])\[([^[\]]*)\]\([^()]*\)/g, "$1");
  const isPaired = unlinked.split("[").length === unlinked.split("]").length;
  const kept = isPaired ? unlinked : unlinked.replace(/(?<!\\)[[\]]/g, "\\$&");
  return insertInline(view, `[${kept || asLabel(label)}](${address})`, span);
}

export async function pickEntry(view: EditorView) {
  const picked = await pick(view, "links");
  if (!picked) return;
  const fileKey = /^_media\/(.*)/s.exec(picked.value)?.[1];
  if (fileKey) linkTo(view, siteAddress("media", fileKey), picked.title || fileKey);
  else linkTo(view, siteAddress("entry", picked.value), picked.title || picked.value);
}

/** People leave out `https://` and `mailto:`. */
function completed(address: string) {
  if (/^[^\s@/:]+@[^\s@/]+\.\w+$/.test(address)) return `mailto:${address}`;
  return /^[\p{L}\p{N}-]+(\.[\p{L}\p{N}-]+)+(:\d+)?([/?#]|$)/u.test(address) ? `https://${address}` : address;
}

function addressProblem(address: string) {
  if (address.trim() === "") return "Give an address, such as example.com/page.";
  return /^\s*(javascript|data|vbscript):/i.test(address) ? "Give the address of a page, a file or a mailbox." : "";
}

export async function editWebLink(view: EditorView) {
  const { state } = view;
  const link = linkAround(state, state.selection.main);
  const span = linkedText(state);
  const fields = [{ label: "Address", value: link?.address ?? "", inputMode: "url", check: addressProblem }];
  const needsText = !link && span.from === span.to;
  const text = { label: "Text", value: "", hint: "What the reader sees. Leave it empty to show the address." };
  const answers = await ask(view, link ? "Edit the link" : "Link to the web", needsText ? [...fields, text] : fields);
  if (!answers || answers[0] === link?.address) return;
  const address = answers[0].trim();
  linkTo(view, asAddress(completed(address)), answers[1]?.trim() || address);
}

export function removeLink(view: EditorView, { from, to, label }: Link) {
  return change(view, [
    { from, to: label.from },
    { from: label.to, to },
  ]);
}
