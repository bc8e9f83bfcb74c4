// Facts, links and pictures, read as crates/core/src/links reads them.

import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode, Tree } from "@lezer/common";
import { decodeHTMLStrict } from "entities/decode";
import { CODE_BLOCKS, nodeAt, type Span, textOf } from "./tree.js";

export interface Fact extends Span {
  /** `fact:type/key#field` */
  name: string;
}

export interface Link extends Span {
  isPicture: boolean;
  /** Its text, or a picture's alt text. */
  label: Span;
  address: string;
  /** Where the address is written, unless that is in a definition. */
  written?: Span;
  /** `entry:type/key` or `media:key`, if it leads into the site. */
  name?: string;
}

const TOKEN = /\{\{ *([a-z][a-z0-9-]*\/[^{}#\n]+#[A-Za-z][A-Za-z0-9_.]*) *\}\}/g;
/** How far around a position a token is looked for. */
const TOKEN_REACH = 1000;

/** The live tokens within a span: not those that are escaped, or in code. */
export function factsIn(state: EditorState, span: Span): Fact[] {
  const facts = [];
  for (const match of textOf(state, span).matchAll(TOKEN)) {
    const from = span.from + match.index;
    if (from > 0 && state.sliceDoc(from - 1, from) === "\\") continue;
    if (nodeAt(state, from, ["InlineCode", ...CODE_BLOCKS], 1)) continue;
    facts.push({ from, to: from + match[0].length, name: `fact:${match[1]}` });
  }
  return facts;
}

export function factAround(state: EditorState, { from, to }: Span) {
  const near = { from: Math.max(0, from - TOKEN_REACH), to: from + TOKEN_REACH };
  return factsIn(state, near).find((fact) => fact.from <= from && to <= fact.to);
}

/** Whether a span has only a part of an address or a token, which a replacement would then break. */
export function isPartOfName(state: EditorState, { from, to }: Span) {
  const names = [from, to - 1].flatMap((start) => [
    nodeAt(state, start, ["URL"], 1),
    factAround(state, { from: start, to: start + 1 }),
  ]);
  return names.some((name) => name && (name.from < from || to < name.to));
}

/** Nothing for brackets that lead nowhere, such as `[sic]`. */
export function readLink(state: EditorState, node: SyntaxNode): Link | undefined {
  const [opening, closing, parenthesis] = node.getChildren("LinkMark");
  if (!closing) return undefined;
  const label = { from: opening.to, to: closing.from };
  const link = { from: node.from, to: node.to, isPicture: node.name === "Image", label };
  if (node.name === "Autolink") {
    const address = textOf(state, label);
    return { ...link, address, written: label, name: nameOf(address) };
  }
  if (parenthesis) {
    const written = node.getChild("URL") ?? { from: parenthesis.to, to: parenthesis.to };
    const address = readAddress(textOf(state, written));
    return { ...link, address, written, name: nameOf(address) };
  }
  const reference = node.getChild("LinkLabel");
  const id = (reference && textOf(state, reference).slice(1, -1)) || textOf(state, label);
  const address = definitions(state).get(foldLabel(id));
  return address === undefined ? undefined : { ...link, address, name: nameOf(address) };
}

/** The link that holds a span. A cursor at its edge is outside it. */
export function linkAround(state: EditorState, span: Span) {
  const node = nodeAt(state, span.from, ["Link", "Autolink"], span.from === span.to ? 0 : 1);
  return node && span.to <= node.to ? readLink(state, node) : undefined;
}

export function selectedPicture(state: EditorState) {
  const { from, to } = state.selection.main;
  const node = nodeAt(state, from, ["Image"], 1);
  return node?.from === from && node.to === to ? readLink(state, node) : undefined;
}

/** Without its backslashes and entities. */
export function unescaped(markdown: string) {
  return markdown.replace(/\\([!-/:-@[-`{-~])|&#?\w+;/g, (whole, escaped) => escaped ?? decodeHTMLStrict(whole));
}

function readAddress(written: string) {
  return unescaped(written.replace(/^<(.*)>$/, "$1"));
}

/** The key stays percent-encoded, for the server to read. */
function nameOf(address: string) {
  const [path] = address.split(/[?#]/);
  if (address.includes("{{")) return undefined;
  if (/^(entry|media):/.test(path)) return path;
  const [, origin, key] = /^(.*?)\/media\/(.+)$/.exec(path) ?? [];
  const hasVersion = /^\?v=[0-9a-f]{16}(?![0-9a-f])/i.test(address.slice(path.length));
  return key && (origin === "" || origin === location.origin || hasVersion) ? `served:${key}` : undefined;
}

function foldLabel(label: string) {
  return label.trim().replace(/\s+/g, " ").toLowerCase().toUpperCase();
}

const definitionsByTree = new WeakMap<Tree, Map<string, string>>();
const HOLDERS = ["Document", "Blockquote", "BulletList", "OrderedList", "ListItem"];

function definitions(state: EditorState) {
  const tree = syntaxTree(state);
  const known = definitionsByTree.get(tree);
  if (known) return known;
  const found = new Map<string, string>();
  tree.iterate({
    enter(reference) {
      if (reference.name !== "LinkReference") return HOLDERS.includes(reference.name);
      const label = reference.node.getChild("LinkLabel");
      const address = reference.node.getChild("URL");
      const id = label ? foldLabel(textOf(state, label).slice(1, -1)) : "";
      // `[^1]: Text` is a footnote.
      if (address && !id.startsWith("^") && !found.has(id)) found.set(id, readAddress(textOf(state, address)));
      return false;
    },
  });
  definitionsByTree.set(tree, found);
  return found;
}
