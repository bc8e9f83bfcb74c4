// What the toolbar offers, and the shortcuts for it.

import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import { openSearchPanel } from "@codemirror/search";
import type { EditorState } from "@codemirror/state";
import { EditorView, type KeyBinding } from "@codemirror/view";
import * as blocks from "../commands/blocks.js";
import { hasStyle, toggleStyle } from "../commands/inline.js";
import { insertBlock } from "../commands/insert.js";
import { editWebLink, pickEntry, pickFact, pickPicture } from "../commands/references.js";
import { insertTable } from "../commands/table.js";
import type { Style } from "../markdown/marks.js";
import { isInCode } from "../markdown/tree.js";
import { showSource, showsSource } from "../preview/mode.js";
import { chooseFiles } from "../uploads.js";
import type { Icon } from "./icons.js";

export interface Tool {
  label: string;
  icon: Icon;
  key?: string;
  /** The toolbar shows it when it is this wide, and otherwise under "More tools". */
  from: "narrow" | "medium" | "wide" | "widest";
  run(view: EditorView): unknown;
  isOn?(state: EditorState): boolean;
  isPossible?(state: EditorState): boolean;
}

function style(name: Style) {
  return { run: (view: EditorView) => toggleStyle(view, name), isOn: (state: EditorState) => hasStyle(state, name) };
}

function list(isNumbered: boolean) {
  return {
    run: (view: EditorView) => blocks.toggleList(view, isNumbered),
    isOn: (state: EditorState) => blocks.isList(state, isNumbered),
  };
}

/** Links and facts are not live in code. */
function inProse(run: Tool["run"]) {
  return { run, isPossible: (state: EditorState) => !isInCode(state, state.selection.main.from) };
}

function toggleSource(view: EditorView) {
  const { selection } = view.state;
  view.dispatch({
    effects: [showSource.of(!view.state.field(showsSource)), EditorView.scrollIntoView(selection.main.head)],
  });
  // The cursor may now be in hidden markup.
  view.dispatch({ selection, userEvent: "select.pointer" });
}

export const TOOL_GROUPS: Tool[][] = [
  [
    { label: "Bold", icon: "bold", key: "Mod-b", from: "narrow", ...style("StrongEmphasis") },
    { label: "Italic", icon: "italic", key: "Mod-i", from: "narrow", ...style("Emphasis") },
    { label: "Strikethrough", icon: "strike", key: "Mod-Shift-x", from: "widest", ...style("Strikethrough") },
    { label: "Code", icon: "code", key: "Mod-e", from: "wide", ...style("InlineCode") },
  ],
  [
    { label: "Bulleted list", icon: "bullets", key: "Mod-Shift-8", from: "narrow", ...list(false) },
    { label: "Numbered list", icon: "numbers", key: "Mod-Shift-7", from: "medium", ...list(true) },
    {
      label: "Indent less",
      icon: "unnest",
      key: "Mod-[",
      from: "widest",
      run: blocks.unnest,
      isPossible: blocks.canUnnest,
    },
    { label: "Indent more", icon: "nest", key: "Mod-]", from: "widest", run: blocks.nest, isPossible: blocks.canNest },
    {
      label: "Quotation",
      icon: "quote",
      key: "Mod-Shift-9",
      from: "medium",
      run: blocks.toggleQuote,
      isOn: blocks.isQuote,
    },
  ],
  [
    { label: "Link to the web", icon: "link", key: "Mod-k", from: "narrow", ...inProse(editWebLink) },
    { label: "Link to an entry or file", icon: "entry", key: "Mod-Shift-l", from: "medium", ...inProse(pickEntry) },
    { label: "Picture from the library", icon: "picture", from: "narrow", ...inProse(pickPicture) },
    { label: "Upload a picture or file", icon: "upload", from: "wide", ...inProse(chooseFiles) },
    { label: "Fact", icon: "fact", key: "Mod-Shift-f", from: "medium", ...inProse(pickFact) },
    { label: "Table", icon: "table", from: "wide", run: insertTable },
    {
      label: "Block of code",
      icon: "codeBlock",
      from: "widest",
      run: blocks.toggleCodeBlock,
      isOn: blocks.isCodeBlock,
    },
    { label: "Dividing line", icon: "rule", from: "widest", run: (view) => insertBlock(view, "---") },
  ],
  [
    {
      label: "Undo",
      icon: "undo",
      key: "Mod-z",
      from: "medium",
      run: undo,
      isPossible: (state) => undoDepth(state) > 0,
    },
    {
      label: "Redo",
      icon: "redo",
      key: "Mod-Shift-z",
      from: "wide",
      run: redo,
      isPossible: (state) => redoDepth(state) > 0,
    },
    { label: "Find and replace", icon: "find", key: "Mod-f", from: "widest", run: openSearchPanel },
    {
      label: "Markdown source",
      icon: "source",
      key: "Mod-/",
      from: "wide",
      run: toggleSource,
      isOn: (state) => state.field(showsSource),
    },
  ],
];

export const HEADING_LEVELS = [0, 1, 2, 3, 4, 5, 6];

export function use(tool: Tool, view: EditorView) {
  if (tool.isPossible?.(view.state) !== false) tool.run(view);
  return true;
}

export const toolKeys: KeyBinding[] = [
  ...TOOL_GROUPS.flat().flatMap((tool) =>
    tool.key ? { key: tool.key, run: (view: EditorView) => use(tool, view) } : [],
  ),
  ...HEADING_LEVELS.map((level) => ({
    key: `Mod-Alt-${level}`,
    run: (view: EditorView) => blocks.setHeading(view, level),
  })),
];
