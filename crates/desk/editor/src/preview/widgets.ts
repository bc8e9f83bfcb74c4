// What stands in for a fact, a picture, a rule or an entity.

import { type EditorView, WidgetType } from "@codemirror/view";
import type { Description } from "../desk.js";
import { element } from "../dom.js";
import { revealed } from "./invisible.js";

/** Drawn from its `facts` alone, so that equal ones are not drawn again. */
abstract class Drawn<Facts> extends WidgetType {
  constructor(
    protected readonly facts: Facts,
    /** Of the text that it replaces. */
    private readonly length: number,
  ) {
    super();
  }

  override eq(other: Drawn<Facts>) {
    return this.length === other.length && JSON.stringify(this.facts) === JSON.stringify(other.facts);
  }

  protected abstract draw(view: EditorView): HTMLElement;

  toDOM(view: EditorView) {
    const drawn = this.draw(view);
    drawn.addEventListener("mousedown", (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      const from = view.posAtDOM(drawn);
      view.focus();
      view.dispatch({ selection: { anchor: from, head: from + this.length }, userEvent: "select.pointer" });
    });
    return drawn;
  }
}

export class FactChip extends Drawn<{ name: string; description?: Description }> {
  protected draw() {
    const { name, description } = this.facts;
    const problem = description?.problem;
    const text = revealed(description?.value ?? name.replace("fact:", ""));
    const attributes = { class: problem ? "chip broken" : "chip", dir: "auto", title: problem ?? description?.title };
    return element("span", attributes, unseen(problem ? "Broken fact: " : "Fact: "), text);
  }
}

/** The greatest height of a picture, as in styles/text.css. */
const PICTURE_HEIGHT = 384;

export class Picture extends Drawn<{ alt: string; address: string; isOurs: boolean; description?: Description }> {
  protected draw(view: EditorView) {
    const { alt, description } = this.facts;
    if (!description?.picture) return this.named();
    const { address, width, height } = description.picture;
    const image = element("img", { src: address, alt, draggable: "false" });
    // With its size known, nothing moves when it arrives.
    if (width && height) {
      const scale = Math.min(1, PICTURE_HEIGHT / height);
      image.width = Math.max(1, Math.round(width * scale));
      image.height = Math.max(1, Math.round(height * scale));
    }
    image.addEventListener("load", () => view.requestMeasure());
    const caption = element("span", { class: "caption", "aria-hidden": "true" }, revealed(alt) || "No alt text");
    return element("span", { class: "picture", dir: "auto" }, image, caption);
  }

  private named() {
    const { alt, address, isOurs, description } = this.facts;
    const problem = description?.problem;
    let text = `Picture: ${alt || address}`;
    if (problem) text = `Missing picture: ${description.title}`;
    else if (!isOurs) text = `Picture from ${/^https?:\/\/([^/?#]+)/i.exec(address)?.[1] ?? "elsewhere"}`;
    if (!isOurs && alt) text += `: ${alt}`;
    const attributes = { class: problem ? "chip broken" : "chip foreign", dir: "auto", title: problem };
    return element("span", attributes, revealed(text));
  }
}

export class Rule extends Drawn<null> {
  protected draw() {
    return element("span", { class: "rule", role: "separator" });
  }
}

export class Character extends Drawn<string> {
  protected draw() {
    return element("span", {}, revealed(this.facts));
  }
}

/** Only for screen readers. */
function unseen(text: string) {
  return element("span", { class: "spoken" }, text);
}
