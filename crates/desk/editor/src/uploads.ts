// Files on their way to the site. A placeholder keeps their place while typing goes on, and is no part of the text.

import { isolateHistory } from "@codemirror/commands";
import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { placeBlocks, placeBlocksAndParagraph } from "./commands/insert.js";
import { replacement } from "./commands/replace.js";
import { announce, explain } from "./controls/status.js";
import { doubtDescriptions } from "./descriptions.js";
import { desk, type UploadedFile } from "./desk.js";
import { element } from "./dom.js";
import { isIn, prefixAt } from "./markdown/prefix.js";
import { fileMarkdown } from "./markdown/write.js";
import { revealed } from "./preview/invisible.js";

class Placeholder extends WidgetType {
  constructor(readonly files: File[]) {
    super();
  }

  toDOM() {
    const what = this.files.length === 1 ? revealed(this.files[0].name) : `${this.files.length} files`;
    return element("span", { class: "chip uploading" }, `Uploading ${what}…`);
  }
}

interface Upload {
  placeholder: Placeholder;
  position: number;
}

const start = StateEffect.define<Upload>();
const finish = StateEffect.define<Placeholder>();

/** Not a set of decorations, from which a placeholder would be lost with the text around it. */
export const uploads = StateField.define<Upload[]>({
  create: () => [],
  update(before, { changes, effects }) {
    let after = before.map((upload) => ({ ...upload, position: changes.mapPos(upload.position, -1) }));
    for (const effect of effects) {
      if (effect.is(start)) after.push(effect.value);
      if (effect.is(finish)) after = after.filter(({ placeholder }) => placeholder !== effect.value);
    }
    return before.length + after.length === 0 ? before : after;
  },
  provide: (field) =>
    EditorView.decorations.from(field, (all) =>
      Decoration.set(
        all.map(({ placeholder, position }) => Decoration.widget({ widget: placeholder, side: -1 }).range(position)),
        true,
      ),
    ),
});

/** Each asks for its alt text in a dialog, so they take turns. */
let turn = Promise.resolve();

export function uploadAt(view: EditorView, position: number, files: File[]) {
  const placeholder = new Placeholder(files);
  view.dispatch({ effects: start.of({ placeholder, position }) });
  turn = turn.then(async () => {
    let arrived: UploadedFile[] = [];
    try {
      arrived = await view.state.facet(desk).upload(files);
    } catch (error) {
      announce(view, `The upload failed. ${explain(error)}`);
    }
    doubtDescriptions();
    insertFiles(view, placeholder, arrived);
  });
}

function insertFiles(view: EditorView, placeholder: Placeholder, files: UploadedFile[]) {
  const { state } = view;
  const position = state.field(uploads).find((upload) => upload.placeholder === placeholder)?.position;
  const effects = finish.of(placeholder);
  if (position === undefined || files.length === 0) {
    view.dispatch({ effects });
    return;
  }
  const isWaiting = state.selection.main.empty && state.selection.main.head === position;
  const { changes, anchor } = placeFiles(state, position, files, isWaiting);
  const selection = isWaiting ? { anchor } : state.selection.map(changes, 1);
  view.dispatch({ changes, selection, effects, userEvent: "input", annotations: isolateHistory.of("full") });
}

function placeFiles(state: EditorState, from: number, files: UploadedFile[], isWaiting: boolean) {
  const written = files.map(({ key, alt, isImage }) => fileMarkdown(key, alt, isImage));
  const isOneLink = files.length === 1 && !files[0].isImage;
  if (isOneLink || isIn(prefixAt(state, from), ["Table"]))
    return replacement(state, { from, to: from }, written.join(" "));
  const place = isWaiting ? placeBlocksAndParagraph : placeBlocks;
  const placed = place(state, { from, to: from }, written.join("\n\n"));
  return { changes: state.changes(placed), anchor: placed.next };
}

/** For those who cannot drop a file, as on a phone. */
export function chooseFiles(view: EditorView) {
  const input = element("input", { type: "file", multiple: "" });
  input.addEventListener("change", () => {
    view.focus();
    if (input.files?.length) uploadAt(view, view.state.selection.main.to, [...input.files]);
  });
  input.click();
}
