// The bundle's entry: an editor that keeps a text box in step.

import { isolateHistory } from "@codemirror/commands";
import { Annotation, type EditorState, Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { write } from "./box.js";
import { doubtDescriptions } from "./descriptions.js";
import type { Desk, Finding } from "./desk.js";
import { labelling, newState } from "./extensions.js";
import { setFindings } from "./findings.js";
import { difference } from "./markdown/tree.js";
import { PLACED } from "./preview/cursor.js";
import cards from "./styles/cards.css";
import frame from "./styles/frame.css";
import textStyles from "./styles/text.css";
import toolbar from "./styles/toolbar.css";
import { uploads } from "./uploads.js";

export type { Description, Desk, Finding } from "./desk.js";

const sheet = new CSSStyleSheet();
sheet.replaceSync(frame + toolbar + textStyles + cards);

/** Marks a change that came from the text box, and so is not written back. */
const fromBox = Annotation.define<boolean>();

export class Editor {
  private view?: EditorView;
  /** What is kept while there is no view. */
  private state: EditorState;
  /** The text box's value when the two last agreed. */
  private text: string;

  constructor(
    private box: HTMLTextAreaElement,
    desk: Desk,
  ) {
    this.text = box.value;
    this.state = newState(this.text, desk);
  }

  /** Shows it in this root, for this text box. It may have been shown elsewhere before. */
  show(root: ShadowRoot, box: HTMLTextAreaElement) {
    const isNewBox = box !== this.box;
    this.box = box;
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    if (this.view) {
      if (this.view.dom.parentNode !== root) root.replaceChildren(this.view.dom);
      this.view.setRoot(root);
    } else {
      root.replaceChildren();
      const dispatchTransactions = (transactions: readonly Transaction[], view: EditorView) =>
        this.apply(transactions, view);
      this.view = new EditorView({ state: this.state, root, parent: root, dispatchTransactions });
      // Out of a heading's or a list's hidden marks.
      this.view.dispatch({ selection: this.state.selection, userEvent: PLACED });
    }
    // A save may have started a draft, in which names mean something else.
    if (isNewBox) doubtDescriptions();
    this.readBox();
  }

  /** Frees the view of an element that has left the page, unless files are still on their way into it. */
  rest() {
    if (!this.view || this.view.dom.isConnected || this.state.field(uploads).length > 0) return;
    this.view.destroy();
    this.view = undefined;
  }

  holds(text: string) {
    return this.text === text;
  }

  focus() {
    this.view?.focus();
  }

  showCursor() {
    this.view?.dispatch({ scrollIntoView: true });
  }

  select(anchor: number, head: number) {
    this.view?.dispatch({ selection: { anchor, head }, userEvent: PLACED });
  }

  /** As it is stored, with its marks and tokens. */
  selectedText() {
    const state = this.view?.state ?? this.state;
    return state.sliceDoc(state.selection.main.from, state.selection.main.to);
  }

  label(attributes: Record<string, string>) {
    const isSet = ([name, value]: string[]) => this.view?.contentDOM.getAttribute(name) === value;
    if (Object.entries(attributes).every(isSet)) return;
    this.view?.dispatch({ effects: labelling.reconfigure(EditorView.contentAttributes.of(attributes)) });
  }

  underline(findings: Finding[]) {
    this.view?.dispatch({ effects: setFindings.of(findings) });
  }

  /** Takes over what a script or the browser has put into the text box. */
  readBox() {
    const before = this.text;
    const after = this.box.value;
    if (!this.view || before === after) return;
    this.text = after;
    const annotations = [fromBox.of(true), Transaction.userEvent.of("set"), isolateHistory.of("full")];
    this.view.dispatch({ changes: difference(before, after), annotations });
  }

  private apply(transactions: readonly Transaction[], view: EditorView) {
    view.update(transactions);
    this.state = view.state;
    if (!transactions.some((transaction) => transaction.docChanged && !transaction.annotation(fromBox))) return;
    this.text = view.state.doc.toString();
    write(this.box, this.text);
  }
}
