// Makes the text look like its result. Decorations change no byte, and are made only for what is on the screen.

import { syntaxTree } from "@codemirror/language";
import { Decoration, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { linesOf } from "../markdown/tree.js";
import { repeatedClicks } from "./clicks.js";
import { keepCursorInText } from "./cursor.js";
import { decorateInline } from "./inline.js";
import { revealInvisible } from "./invisible.js";
import { decorateLines } from "./lines.js";
import { showsSource } from "./mode.js";
import { Sheet } from "./sheet.js";

const OWN_DIRECTION = Decoration.line({ attributes: { dir: "auto" } });

class Preview {
  marks = Decoration.none;
  cells = Decoration.none;
  wholes = Decoration.none;
  /** Markup that appeared under a pressed button would move the text that is being selected. */
  private isPressed = false;

  constructor(private readonly view: EditorView) {
    this.decorate();
  }

  update(update: ViewUpdate) {
    const isNewText = update.docChanged || syntaxTree(update.state) !== syntaxTree(update.startState);
    const isNewPlace = update.transactions.length > 0 || update.focusChanged;
    if (isNewText || update.viewportChanged || (isNewPlace && !this.isPressed)) this.decorate();
  }

  press() {
    this.isPressed = true;
    const released = new AbortController();
    const release = () => {
      released.abort();
      this.isPressed = false;
      this.view.dispatch({});
    };
    for (const name of ["mouseup", "dragend", "keydown", "contextmenu"]) {
      window.addEventListener(name, release, { capture: true, signal: released.signal });
    }
  }

  private decorate() {
    const { state, viewport, visibleRanges, hasFocus } = this.view;
    const sheet = new Sheet(state, hasFocus);
    if (state.field(showsSource)) {
      for (const line of linesOf(state, viewport)) sheet.marks.push(OWN_DIRECTION.range(line.from));
    } else {
      decorateLines(sheet, linesOf(state, viewport));
      for (const visible of visibleRanges) decorateInline(sheet, visible);
    }
    this.marks = Decoration.set(sheet.marks, true);
    this.cells = Decoration.set(sheet.cells, true);
    this.wholes = Decoration.set(sheet.wholes, true);
  }
}

const plugin = ViewPlugin.fromClass(Preview, {
  decorations: ({ marks }) => marks,
  eventObservers: {
    // After a tap the browser places the cursor, and an update before it reports that would put the cursor back.
    pointerdown({ button, pointerType }) {
      if (button === 0 && pointerType === "mouse") this.press();
    },
  },
  provide: (self) => [
    EditorView.outerDecorations.of((view) => view.plugin(self)?.cells ?? Decoration.none),
    EditorView.atomicRanges.of((view) => view.plugin(self)?.wholes ?? Decoration.none),
  ],
});

export const preview = [
  showsSource,
  plugin,
  keepCursorInText,
  repeatedClicks,
  revealInvisible,
  EditorView.perLineTextDirection.of(true),
];
