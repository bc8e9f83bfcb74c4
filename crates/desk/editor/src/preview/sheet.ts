// Collects the decorations of what is on the screen.

import type { EditorState, Range } from "@codemirror/state";
import { Decoration, WidgetType } from "@codemirror/view";
import { element } from "../dom.js";
import { linesOf, type Span } from "../markdown/tree.js";

class Ellipsis extends WidgetType {
  toDOM() {
    return element("span", {}, "…");
  }
}

const HIDDEN = Decoration.replace({});
const FOLDED = Decoration.replace({ widget: new Ellipsis() });

export class Sheet {
  readonly marks: Range<Decoration>[] = [];
  /** They hold other decorations, and must not be split by them. */
  readonly cells: Range<Decoration>[] = [];
  /** The cursor steps over each, and one key press deletes it. */
  readonly wholes: Range<Decoration>[] = [];

  constructor(
    readonly state: EditorState,
    private readonly hasFocus: boolean,
  ) {}

  /** Whether an end of the selection is in the span, or at its edge. */
  isTouched({ from, to }: Span) {
    const { anchor, head } = this.state.selection.main;
    return this.hasFocus && [anchor, head].some((end) => from <= end && end <= to);
  }

  isEntered({ from, to }: Span) {
    return this.isTouched({ from: from + 1, to: to - 1 });
  }

  mark({ from, to }: Span, className: string, attributes?: Record<string, string>) {
    if (from < to) this.marks.push(Decoration.mark({ class: className, attributes }).range(from, to));
  }

  /** Line by line, since a plugin may not hide a line break. */
  hide(span: Span) {
    for (const line of linesOf(this.state, span)) {
      const from = Math.max(span.from, line.from);
      const to = Math.min(span.to, line.to);
      if (from < to) this.marks.push(HIDDEN.range(from, to));
    }
  }

  /** Markup is faint while it is worked on, and otherwise hidden. */
  markup(span: Span, isShown: boolean) {
    if (isShown) this.mark(span, "markup");
    else this.hide(span);
  }

  fold({ from, to }: Span) {
    if (this.state.doc.lineAt(from).to >= to) this.marks.push(FOLDED.range(from, to));
  }

  replace({ from, to }: Span, widget: WidgetType) {
    const range = Decoration.replace({ widget }).range(from, to);
    this.marks.push(range);
    this.wholes.push(range);
  }
}
