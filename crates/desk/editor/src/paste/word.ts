// What is peculiar to Word. It writes a list as paragraphs, each with its level in its `style` and its marker as text.

import type { Element as Source } from "domhandler";
import { DomUtils } from "htmlparser2";
import { styleOf } from "./style.js";

export function isWordMarker(source: Source) {
  return styleOf(source)["mso-list"] === "ignore";
}

const REVIEW_CLASSES = /\b(msoDel|msocomanchor|msocomoff|msocomtxt|MsoCommentText|TrackChangeTextDeletionMarker)\b/i;

/** A comment or a tracked deletion. A web page's `<del>` names no author, and is struck text. */
export function isWordReview(source: Source) {
  const { name, attribs } = source;
  const declared = styleOf(source);
  return (
    REVIEW_CLASSES.test(attribs.class ?? "") ||
    /^comment/.test(declared["mso-element"] ?? declared["mso-special-character"] ?? "") ||
    (name === "del" && /^mailto:/.test(attribs.cite ?? ""))
  );
}

/** Notes on the clean paragraph what `gatherWordLists` needs. */
export function markWordItem(source: Source, paragraph: HTMLElement) {
  const [, list, level] = /(l\d+) level(\d)/.exec(styleOf(source)["mso-list"] ?? "") ?? [];
  if (!level) return;
  const marker = DomUtils.findOne(isWordMarker, source.children);
  Object.assign(paragraph.dataset, { list, level, marker: marker ? DomUtils.textContent(marker).trim() : "" });
}

interface OpenList {
  list: HTMLElement;
  level: number;
  id?: string;
}

export function gatherWordLists(root: HTMLElement) {
  let open: OpenList[] = [];
  for (const paragraph of root.querySelectorAll<HTMLElement>("p[data-level]")) {
    const { list: id, marker = "" } = paragraph.dataset;
    const level = Number(paragraph.dataset.level);
    const tag = /^\(?[\p{L}\p{N}.]+[.)]$|^[\d.]+$/u.test(marker) ? "ol" : "ul";
    if (paragraph.previousElementSibling !== open[0]?.list) open = [];
    open = open.filter((other) => other.level < level || (other.level === level && other.id === id));
    let current = open.at(-1);
    if (current?.level !== level) {
      const list = root.ownerDocument.createElement(tag);
      if (/^\d+[.)]$/.test(marker)) list.setAttribute("start", marker.slice(0, -1));
      if (current) current.list.lastElementChild?.append(list);
      else paragraph.before(list);
      current = { list, level, id };
      open.push(current);
    }
    const item = current.list.appendChild(root.ownerDocument.createElement("li"));
    item.append(...paragraph.childNodes);
    paragraph.remove();
  }
}
