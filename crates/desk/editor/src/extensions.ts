// Everything that an editor's state is made of. None of it knows the page, so a state can outlive its element.

import { history, historyKeymap, insertNewline, standardKeymap } from "@codemirror/commands";
import { closeSearchPanel, findNext, findPrevious, search } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, tooltips } from "@codemirror/view";
import { overtyping } from "./commands/overtype.js";
import { pending } from "./commands/pending.js";
import { replacingMatches } from "./commands/search.js";
import { typedText, typingKeys } from "./commands/typing.js";
import { hints } from "./controls/hints.js";
import { status } from "./controls/status.js";
import { toolbar } from "./controls/toolbar.js";
import { toolKeys } from "./controls/tools.js";
import { followDescriptions } from "./descriptions.js";
import { type Desk, desk } from "./desk.js";
import { findings } from "./findings.js";
import { language } from "./markdown/tree.js";
import { copying } from "./paste/copy.js";
import { pasting } from "./paste/index.js";
import { preview } from "./preview/index.js";
import { uploads } from "./uploads.js";

/** Holds the name and description of the field. */
export const labelling = new Compartment();

const SEARCH_WORDS = {
  next: "Next",
  previous: "Previous",
  replace: "Replace",
  "replace all": "Replace all",
  "match case": "Match case",
  "by word": "Whole words",
  close: "Close",
};

/** The form's buttons are fixed to the bottom of the window, and the toolbar to its top. */
const BAR_HEIGHT = 110;
const TOOLBAR_HEIGHT = 48;

function tooltipSpace() {
  const { clientWidth, clientHeight } = document.documentElement;
  return { left: 4, right: clientWidth - 4, top: TOOLBAR_HEIGHT, bottom: clientHeight - BAR_HEIGHT };
}

const keys = keymap.of([
  ...typingKeys,
  ...toolKeys,
  { key: "Enter", run: insertNewline, shift: insertNewline },
  { key: "Escape", run: closeSearchPanel, scope: "editor search-panel" },
  { key: "Mod-g", run: findNext, shift: findPrevious, scope: "editor search-panel" },
  ...historyKeymap.filter(({ key }) => !key?.endsWith("-u")),
  ...standardKeymap,
]);

export function newState(text: string, site: Desk) {
  const extensions = [
    desk.of(site),
    language,
    history(),
    toolbar,
    status,
    search({ top: true, literal: true }),
    EditorState.phrases.of(SEARCH_WORDS),
    preview,
    findings,
    uploads,
    followDescriptions,
    hints,
    tooltips({ position: "absolute", tooltipSpace }),
    pasting,
    copying,
    keys,
    typedText,
    pending,
    overtyping,
    replacingMatches,
    labelling.of([]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ spellcheck: "true", autocorrect: "on", autocapitalize: "sentences" }),
    EditorView.cursorScrollMargin.of({ x: 5, y: BAR_HEIGHT + 30 }),
  ];
  return EditorState.create({ doc: text, extensions });
}
