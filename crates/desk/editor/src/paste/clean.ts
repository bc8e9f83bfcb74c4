// Rebuilds pasted HTML from only the elements that Markdown has.
//
// The browser never parses it: even in an inert document, it would report each `style` to the content security policy.

import { type ChildNode, isTag, isText, type Element as Source } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import { rowsCovered } from "./grid.js";
import { spellRaisedText } from "./raised.js";
import { inheritedStyle, type Style, styleOf } from "./style.js";
import { isWordMarker, isWordReview, markWordItem } from "./word.js";

/** Stands in the Markdown where a picture is to be uploaded. */
export const FILE_PLACE = "\ufffc";

const DROPPED = /^(head|title|style|script|noscript|template|svg|iframe|object|button|select|textarea|xml|[vw]:.*)$/;
const KEPT = /^(p|h[1-6]|ul|ol|li|blockquote|table|tr|td|th|br|hr)$/;
const PARAGRAPHS =
  /^(div|section|article|header|footer|main|aside|nav|figure|figcaption|address|dl|dt|dd|caption|details|summary|center)$/;
const WORD_STYLES: Record<string, string> = { MsoTitle: "h1", MsoQuote: "blockquote", MsoIntenseQuote: "blockquote" };

export class Cleaner {
  /** It has no window, so it loads nothing. */
  private readonly document = document.implementation.createHTMLDocument("");
  readonly root = this.document.body;
  /** One for each `FILE_PLACE`. */
  readonly files: File[] = [];
  /** Those that only the program they were copied from can read. */
  lostPictures = 0;

  constructor(html: string) {
    this.addAll(parseDocument(html).children, this.root, {});
    spellRaisedText(this.root);
    this.root.normalize();
  }

  private addAll(nodes: ChildNode[], parent: HTMLElement, style: Style) {
    for (const node of nodes) {
      if (isText(node)) this.addText(node.data, parent, style);
      else if (isTag(node)) this.addElement(node, parent, style);
    }
  }

  private append(parent: HTMLElement, tag: string) {
    return parent.appendChild(this.document.createElement(tag));
  }

  /** Styles go around the text itself, so that none spans two blocks, and neighbours of one style are joined. */
  private addText(data: string, parent: HTMLElement, style: Style) {
    const text = data.replaceAll(FILE_PLACE, "").replace(/\u00a0(?=[ \u00a0]|$)|(?<=^|[ \u00a0])\u00a0/g, " ");
    const isPlainlyBold = parent.closest("h1, h2, h3, h4, h5, h6, th") !== null;
    const tags = [
      style.isBold && !isPlainlyBold && "strong",
      style.isItalic && "em",
      style.isStruck && "del",
      style.isCode && "code",
      style.shift,
    ];
    let holder = parent;
    for (const tag of tags) {
      if (!tag) continue;
      const last = holder.lastChild;
      holder = last?.nodeName === tag.toUpperCase() ? (last as HTMLElement) : this.append(holder, tag);
    }
    holder.append(text);
  }

  private addElement(source: Source, parent: HTMLElement, outer: Style) {
    const { name, attribs, children } = source;
    const declared = styleOf(source);
    const isHidden = declared.display === "none" || declared["mso-hide"] === "all" || "hidden" in attribs;
    if (DROPPED.test(name) || isHidden || attribs.class === "Apple-interchange-newline") return;
    if (isWordMarker(source) || isWordReview(source)) return;
    if (name === "img") return this.addPicture(source, parent);
    if (name === "pre") return this.addCode(source, parent);
    const style = inheritedStyle(outer, source);
    const tag = this.tagOf(source, parent);
    if (!tag) return this.addAll(children, parent, style);
    // Google Docs puts a nested list beside its item, not in it.
    const isStrayList = /^[uo]l$/.test(tag) && /^[UO]L$/.test(parent.nodeName);
    const made = this.append(isStrayList ? ((parent.lastElementChild as HTMLElement) ?? parent) : parent, tag);
    for (const attribute of ["href", "start", "colspan"]) {
      if (attribute in attribs) made.setAttribute(attribute, attribs[attribute]);
    }
    if ("rowspan" in attribs) made.setAttribute("rowspan", String(rowsCovered(source)));
    if (name === "caption") parent.closest("table")?.before(made);
    if (tag === "p") markWordItem(source, made);
    this.addAll(children, made, style);
  }

  private tagOf({ name, attribs }: Source, parent: HTMLElement) {
    // A relative address would lead elsewhere on this site.
    if (name === "a")
      return /^\s*(https?|mailto|tel):/i.test(attribs.href ?? "") && !parent.closest("a") ? "a" : undefined;
    if (name === "p" && Object.hasOwn(WORD_STYLES, attribs.class ?? "")) return WORD_STYLES[attribs.class];
    // Word for the web.
    if (attribs.role === "heading" && /^[1-6]$/.test(attribs["aria-level"] ?? "")) return `h${attribs["aria-level"]}`;
    if (KEPT.test(name)) return name;
    return PARAGRAPHS.test(name) ? "p" : undefined;
  }

  private addCode(source: Source, parent: HTMLElement) {
    const classes = [source, ...source.children.filter(isTag)].map(({ attribs }) => attribs.class).join(" ");
    const code = this.append(this.append(parent, "pre"), "code");
    code.className = /\blanguage-[\w+#-]+/.exec(classes)?.[0] ?? "";
    code.textContent = DomUtils.getText(source).replaceAll(FILE_PLACE, "").replace(/\r\n?/g, "\n").replace(/^\n/, "");
  }

  private addPicture({ attribs }: Source, parent: HTMLElement) {
    const { src = "", alt = "", width, height } = attribs;
    if (width === "1" && height === "1") return;
    if (/^https?:/i.test(src)) {
      const picture = this.append(parent, "img");
      picture.dataset.address = src;
      picture.dataset.alt = alt;
      return;
    }
    const file = embeddedFile(src, this.files.length + 1);
    if (file) {
      this.files.push(file);
      parent.append(FILE_PLACE);
    } else {
      this.lostPictures++;
    }
  }
}

function embeddedFile(address: string, number: number) {
  const [opening, format] = /^data:image\/(png|jpeg|gif|webp|avif);base64,/.exec(address) ?? [];
  if (!opening) return undefined;
  try {
    const bytes = Uint8Array.from(atob(address.slice(opening.length)), (character) => character.charCodeAt(0));
    return new File([bytes], `pasted-${number}.${format}`, { type: `image/${format}` });
  } catch {
    return undefined;
  }
}
