// The marks that open a line: those of its quotations, its list item and its heading.

import { syntaxTree } from "@codemirror/language";
import type { EditorState, Line } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { CODE_BLOCKS, HTML_BLOCKS, type Span } from "./tree.js";

export interface Prefix {
  line: Line;
  /** Where the line's own text starts. */
  end: number;
  /** The quotations and list items that hold the line, outermost first. */
  holders: SyntaxNode[];
  /** Each `>`, with its space. */
  quoteMarks: Span[];
  /** The list item that starts on this line, with its marker and the space after it. */
  item?: Span & { node: SyntaxNode; isNumbered: boolean };
  headingMark?: Span;
  /** 0 outside a heading. */
  headingLevel: number;
  /** The paragraph, heading, table or the like. */
  block?: SyntaxNode;
}

const BLOCKS = ["Paragraph", "Table", "HorizontalRule", "LinkReference", ...CODE_BLOCKS, ...HTML_BLOCKS];

export function prefixOf(state: EditorState, line: Line): Prefix {
  const prefix: Prefix = { line, end: line.from, holders: [], quoteMarks: [], headingLevel: 0 };
  const reach = /^[\s>\d.)*+#-]*/.exec(line.text)?.[0].length ?? 0;
  syntaxTree(state).iterate({
    from: line.from,
    to: line.from + reach,
    enter: ({ node }) => read(prefix, node),
  });
  const item = prefix.holders.at(-1);
  if (item?.name === "ListItem" && item.from < line.from && !prefix.headingMark) {
    prefix.end = afterSpaces(line, prefix.end, textColumn(state, item) - (prefix.end - line.from));
  }
  return prefix;
}

function read(prefix: Prefix, node: SyntaxNode) {
  const { line } = prefix;
  const level = /Heading(\d)$/.exec(node.name)?.[1];
  if (level || BLOCKS.includes(node.name)) {
    prefix.block = node;
    prefix.headingLevel = Number(level ?? 0);
  } else if (node.name === "Blockquote" || node.name === "ListItem") {
    prefix.holders.push(node);
  }
  if (node.from < line.from) return;
  const mark = { from: node.from, to: afterSpaces(line, node.to, 1) };
  // Until a space follows, `*` or `#` may be the start of a word.
  const isFinished = mark.to > node.to;
  if (node.name === "QuoteMark") {
    prefix.quoteMarks.push(mark);
  } else if (node.name === "ListMark" && isFinished && node.parent) {
    prefix.item = { ...mark, node: node.parent, isNumbered: node.parent.parent?.name === "OrderedList" };
  } else if (node.name === "HeaderMark" && isFinished && node.from === prefix.block?.from) {
    prefix.headingMark = mark;
  } else {
    return;
  }
  prefix.end = Math.max(prefix.end, mark.to);
}

function afterSpaces(line: Line, start: number, most: number) {
  let end = start;
  while (end - start < most && /[ \t]/.test(line.text.charAt(end - line.from))) end++;
  return end;
}

export function markerColumn(state: EditorState, item: SyntaxNode) {
  const start = item.firstChild?.from ?? item.from;
  return start - state.doc.lineAt(start).from;
}

/** How far a list item's further lines are indented. */
export function textColumn(state: EditorState, item: SyntaxNode) {
  const markerEnd = item.firstChild?.to ?? item.from;
  const line = state.doc.lineAt(markerEnd);
  const spaces = afterSpaces(line, markerEnd, 5) - markerEnd;
  return markerEnd - line.from + (spaces === 0 || spaces === 5 ? 1 : spaces);
}

export function prefixAt(state: EditorState, position: number) {
  return prefixOf(state, state.doc.lineAt(position));
}

/** What must open another line for it to stay in the same quotation and list item. */
export function continuation({ line, end, headingMark }: Prefix) {
  return line.text.slice(0, (headingMark?.from ?? end) - line.from).replace(/[^>\t]/g, " ");
}

export function hasText({ line, end }: Prefix) {
  return /\S/.test(line.text.slice(end - line.from));
}

export function isIn({ block }: Prefix, names: string[]) {
  return names.includes(block?.name ?? "");
}
