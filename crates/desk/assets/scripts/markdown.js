// <markdown-editor> puts an editor in the place of the text box inside it. The text box stays, and holds the value.
// The editor is large, so it is loaded only for a page that has one, and made only for a field that comes into view.

import { pick } from "./picker.js";
import { request, withSet } from "./requests.js";
import { uploadFiles } from "./upload.js";

/** @import { Desk, Editor, Finding } from "./editor.js" */
/** @typedef {{editor: Editor, hadFocus: boolean}} Place */

/** @type {Desk} */
const desk = {
  pick: (offers) => pick({ offers }),
  upload: uploadFiles,
  async describe(names) {
    const body = new URLSearchParams(names.map((name) => [name, ""]));
    const locale = new URLSearchParams(location.search).get("locale") ?? "";
    const { response, text } = await request(withSet("/describe", locale ? { locale } : {}), { method: "POST", body });
    if (!response.ok) throw new Error(response.statusText);
    const descriptions = JSON.parse(text);
    return names.map((name) => descriptions[name]);
  },
};

/** @type {typeof Editor | undefined} */
let LoadedEditor;
/** @type {Promise<string> | undefined} */
let loading;

/** Gives why there is no editor, or else nothing. */
function load() {
  loading ??= import("./editor.js").then(
    (bundle) => {
      // build.rs writes this in the bundle's place.
      if ("absentBecause" in bundle)
        return `This server was built without the editor, because ${bundle.absentBecause}.`;
      LoadedEditor = bundle.Editor;
      return "";
    },
    () => "The editor could not be loaded. Reload the page to try again.",
  );
  return loading;
}

const sight = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target instanceof MarkdownEditor) target.mount();
    }
  },
  { rootMargin: "400px" },
);

/** Long enough for a row to be moved, or a form to be replaced. */
const REST_AFTER_MS = 2000;
/** Characters of a text that markdown.css keeps from being laid out in its text box. */
const VERY_LONG = 50_000;
const MIRRORED = ["aria-required", "aria-invalid", "aria-describedby"];

export class MarkdownEditor extends HTMLElement {
  /** @type {Editor | undefined} */
  #editor;
  /** @type {Finding[]} */
  #findings = [];
  /** @type {Place | undefined} */
  #givenPlace;
  #hasFocus = false;
  #name = "";
  #watcher = new MutationObserver(() => this.#label());

  constructor() {
    super();
    for (const name of ["input", "change"]) this.addEventListener(name, () => this.#editor?.readBox());
    // A click on the label is passed on to the text box.
    this.addEventListener("click", (event) => event.composedPath()[0] === this.#box && this.focus());
    this.addEventListener("focusin", () => {
      this.#hasFocus = true;
      // The editor may be in the middle of an update.
      queueMicrotask(() => {
        this.#editor?.readBox();
        this.#label();
      });
    });
    // An element loses the focus as it is taken out of the page, which its successor must not hear of.
    this.addEventListener("focusout", () =>
      queueMicrotask(() => {
        if (this.isConnected) this.#hasFocus = this.matches(":focus-within");
      }),
    );
  }

  connectedCallback() {
    // What was set before the element was upgraded hides these setters.
    for (const name of ["findings", "place"]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    // The editor would let a text be typed over that can only be read.
    if (this.#box?.matches(":disabled")) return;
    this.classList.toggle("very-long", (this.#box?.textLength ?? 0) > VERY_LONG);
    load();
    if (this.#editor || this.#givenPlace) this.mount();
    else sight.observe(this);
  }

  disconnectedCallback() {
    sight.unobserve(this);
    this.#watcher.disconnect();
    setTimeout(() => this.#editor?.rest(), REST_AFTER_MS);
  }

  get #box() {
    return this.querySelector("textarea");
  }

  get selectedText() {
    return this.#editor?.selectedText() ?? "";
  }

  get findings() {
    return this.#findings;
  }

  set findings(findings) {
    this.#findings = findings ?? [];
    this.#editor?.underline(this.#findings);
  }

  /** Given to the element that replaces this one, it keeps the selection, the undo history and the focus. */
  get place() {
    return this.#editor && { editor: this.#editor, hadFocus: this.#hasFocus };
  }

  set place(place) {
    this.#givenPlace = place;
    if (place) this.mount();
  }

  /** @param {FocusOptions} [options] */
  focus(options) {
    this.mount();
    if (!this.#editor) return this.#box?.focus(options);
    this.#editor.focus();
    if (!options?.preventScroll) this.#editor.showCursor();
  }

  mount() {
    const box = this.#box;
    if (!this.isConnected || !box) return;
    if (!LoadedEditor) {
      load().then((reason) => (reason ? this.#explain(reason) : this.mount()));
      return;
    }
    sight.unobserve(this);
    const place = this.#givenPlace;
    this.#givenPlace = undefined;
    const wasTypingInBox = document.activeElement === box;
    const isPlaced = place?.editor.holds(box.value);
    if (place && isPlaced) this.#editor = place.editor;
    this.#editor ??= new LoadedEditor(box, desk);
    this.#editor.show(this.shadowRoot ?? this.#attachRoot(), box);
    this.#editor.underline(this.#findings);
    this.#label();
    this.#watcher.observe(box, { attributeFilter: MIRRORED });
    if (wasTypingInBox && !isPlaced) this.#editor.select(box.selectionStart, box.selectionEnd);
    if (wasTypingInBox || place?.hadFocus) this.#editor.focus();
  }

  /** It has no slot, so the text box is no longer shown. */
  #attachRoot() {
    const root = this.attachShadow({ mode: "open" });
    // To the page these would come from an element that takes no text, and so pass for its own shortcuts.
    root.addEventListener("keydown", (event) => {
      const isForPage = event instanceof KeyboardEvent && (event.ctrlKey || event.metaKey);
      if (!isForPage) event.stopPropagation();
    });
    for (const name of ["input", "paste", "drop"]) root.addEventListener(name, (event) => event.stopPropagation());
    return root;
  }

  /** An id does not reach into a shadow root, so the texts are copied. */
  #label() {
    const box = this.#box;
    if (!box || !this.#editor) return;
    this.#name = box.labels[0]?.textContent?.trim() || this.#name || box.ariaLabel || "Text";
    // Only the editor may answer to the label.
    box.ariaLabel = "Stored Markdown";
    const notes = box.getAttribute("aria-describedby")?.split(" ") ?? [];
    const description = notes.map((id) => document.getElementById(id)?.textContent ?? "").join(" ");
    this.#editor.label({
      "aria-label": this.#name,
      "aria-description": description.trim(),
      "aria-required": box.ariaRequired ?? "false",
      "aria-invalid": box.ariaInvalid ?? "false",
      ...(box.lang ? { lang: box.lang, dir: box.dir } : {}),
    });
  }

  /** @param {string} reason */
  #explain(reason) {
    if (this.querySelector(".no-editor")) return;
    const note = document.createElement("p");
    note.className = "no-editor quiet";
    note.textContent = `This box takes plain Markdown. ${reason}`;
    this.append(note);
  }
}

customElements.define("markdown-editor", MarkdownEditor);
