// The syntax tree: CommonMark with tables and strikethrough, as the desk shows it to a reviewer.

import { commonmarkLanguage } from "@codemirror/lang-markdown";
import { ensureSyntaxTree, Language, syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { type MarkdownParser, Strikethrough, Table } from "@lezer/markdown";

export interface Span {
  from: number;
  to: number;
}

const parser = (commonmarkLanguage.parser as MarkdownParser).configure([Table, Strikethrough]);
export const language = new Language(commonmarkLanguage.data, parser, [], "markdown");

export const CODE_BLOCKS = ["FencedCode", "CodeBlock"];
export const HTML_BLOCKS = ["HTMLBlock", "CommentBlock", "ProcessingInstructionBlock"];

const LONGEST_PARSE_MS = 5000;

/** The same state, with a tree that reaches the end of the text and not only of the screen. */
export function fullyParsed(state: EditorState) {
  ensureSyntaxTree(state, state.doc.length, LONGEST_PARSE_MS);
  return state.update({}).state;
}

/** The innermost node of one of these names. `side` admits one that ends (-1) or starts (1) at the position. */
export function nodeAt(state: EditorState, position: number, names: string[], side: -1 | 0 | 1 = 0) {
  let node: SyntaxNode | null = syntaxTree(state).resolveInner(position, side);
  while (node && !names.includes(node.name)) node = node.parent;
  return node ?? undefined;
}

/** The same, for a node that may start or end at the position. */
export function nodeTouching(state: EditorState, position: number, names: string[]) {
  return nodeAt(state, position, names, -1) ?? nodeAt(state, position, names, 1);
}

/** Whether what is typed here would be code. */
export function isInCode(state: EditorState, position: number) {
  return Boolean(nodeAt(state, position, ["InlineCode"]) ?? nodeAt(state, position, CODE_BLOCKS, -1));
}

export function textOf(state: EditorState, span: Span) {
  return state.sliceDoc(span.from, span.to);
}

/** The least change that makes one text of another, which starts at `offset`. */
export function difference(before: string, after: string, offset = 0) {
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  while (start < shortest && before[start] === after[start]) start++;
  let kept = 0;
  while (kept < shortest - start && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  return { from: offset + start, to: offset + before.length - kept, insert: after.slice(start, after.length - kept) };
}

export function* linesOf(state: EditorState, span: Span) {
  const last = state.doc.lineAt(span.to).number;
  for (let number = state.doc.lineAt(span.from).number; number <= last; number++) yield state.doc.line(number);
}

/** Whether there is no such line, or it has nothing but white space. */
export function isBlank(state: EditorState, lineNumber: number) {
  return lineNumber < 1 || lineNumber > state.doc.lines || !/\S/.test(state.doc.line(lineNumber).text);
}
