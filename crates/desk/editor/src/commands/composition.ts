// An input method loses its place if marks are written around the text that it is composing. So the marks are seen to
// when it has finished, as if the whole of its text had been typed at once.

import type { ChangeSet, EditorState } from "@codemirror/state";
import { type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

export const COMPOSING = "input.type.compose";

class Composition {
  private composed?: { start: EditorState; changes: ChangeSet };

  constructor(private readonly view: EditorView) {}

  update({ transactions }: ViewUpdate) {
    for (const transaction of transactions.filter(({ docChanged }) => docChanged)) {
      const { startState, changes } = transaction;
      if (!transaction.isUserEvent(COMPOSING)) this.composed = undefined;
      else if (this.composed) this.composed.changes = this.composed.changes.compose(changes);
      else this.begin(startState, changes);
    }
  }

  private begin(start: EditorState, changes: ChangeSet) {
    this.composed = { start, changes };
    // On Android, CodeMirror has the events sent to an `EditContext`.
    const content: HTMLElement & { editContext?: EventTarget } = this.view.contentDOM;
    (content.editContext ?? content).addEventListener("compositionend", () => this.finish(), { once: true });
  }

  private finish() {
    if (!this.composed) return;
    const { start, changes } = this.composed;
    const { doc, selection } = this.view.state;
    this.composed = undefined;
    const typed = start.update({ changes, selection, userEvent: "input.type" });
    if (typed.newDoc.eq(doc)) return;
    this.view.dispatch({
      changes: changes.invert(start.doc).compose(typed.changes),
      selection: typed.selection,
      effects: typed.effects,
      userEvent: "input.type",
      filter: false,
    });
  }
}

export const composition = ViewPlugin.fromClass(Composition);
