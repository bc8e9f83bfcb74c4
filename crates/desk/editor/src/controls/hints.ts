// The card beside the cursor: about the finding, fact, picture, link or table that it is in, and what can be done.

import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { type EditorView, hoverTooltip, keymap, showTooltip, type Tooltip } from "@codemirror/view";
import { editAltText, editWebLink, pickEntry, pickFact, pickPicture, removeLink } from "../commands/references.js";
import { replace } from "../commands/replace.js";
import { addColumn, addRow, deleteColumn, deleteRow, deleteTable } from "../commands/table.js";
import { described } from "../descriptions.js";
import { element, quietButton } from "../dom.js";
import { findingsAt, type PlacedFinding, replacementOf, takeReplacement } from "../findings.js";
import { factAround, linkAround, selectedPicture } from "../markdown/references.js";
import { currentCell } from "../markdown/table.js";
import { revealed } from "../preview/invisible.js";
import { showsSource } from "../preview/mode.js";

interface Hint {
  position: number;
  text?: string;
  tone?: "bad" | "warn";
  /** For "Open". */
  address?: string;
  actions: Record<string, (view: EditorView) => unknown>;
  isAbove?: boolean;
}

/** Further down a table, its card follows the cursor, so that it stays on the screen. */
const NEAR_ROWS = 8;
/** In pixels of height. */
const LARGE_PICTURE = 120;
const TAB_LEAVES_FOR_MS = 2000;

function findingHint(state: EditorState, placed: PlacedFinding): Hint {
  const { message, blocks } = placed.finding;
  const hint: Hint = { position: placed.from, text: message, tone: blocks ? "bad" : "warn", actions: {} };
  const replacement = replacementOf(state, placed);
  if (replacement === undefined) return hint;
  let label = replacement ? `Write “${revealed(replacement)}”` : "Remove it";
  if (/^\{\{.*\}\}$/.test(replacement)) label = "Quote the fact";
  return { ...hint, actions: { [label]: (view) => takeReplacement(view, placed, replacement) } };
}

function about(state: EditorState, name: string) {
  const { title, problem, address } = described(state, name) ?? { title: name.replace(/^\w+:/, "") };
  return problem ? { text: problem, tone: "bad" as const } : { text: title, address };
}

function elsewhere(address: string) {
  const text = address.length > 80 ? `${address.slice(0, 80)}…` : address;
  return { text, address: /^https?:\/\//i.test(address) ? address : undefined };
}

function removeSelection(view: EditorView) {
  replace(view, view.state.selection.main, "");
}

function referenceHint(state: EditorState): Hint | undefined {
  const { main } = state.selection;
  const fact = main.empty ? undefined : factAround(state, main);
  if (fact?.from === main.from && fact.to === main.to) {
    return { position: fact.from, ...about(state, fact.name), actions: { Change: pickFact, Remove: removeSelection } };
  }
  const picture = selectedPicture(state);
  const link = picture ?? linkAround(state, main);
  if (!link) return undefined;
  const target = link.name ? about(state, link.name) : elsewhere(link.address);
  if (picture) {
    const actions = { "Alt text": editAltText, Replace: pickPicture, Remove: removeSelection };
    return { position: link.from, ...target, actions };
  }
  const edit = link.name?.startsWith("entry:") ? pickEntry : editWebLink;
  return { position: link.label.from, ...target, actions: { Change: edit, Unlink: (view) => removeLink(view, link) } };
}

function tableHint(state: EditorState): Hint | undefined {
  const current = currentCell(state);
  if (!current) return undefined;
  const { row, lines, table } = current;
  const actions = {
    "Add row": addRow,
    "Add column": addColumn,
    ...(row.line.number > lines.dashes && { "Delete row": deleteRow }),
    "Delete column": deleteColumn,
    ...(row.line.number === lines.header && { "Delete table": deleteTable }),
  };
  return { position: row.line.number - lines.header < NEAR_ROWS ? table.from : row.line.from, actions, isAbove: true };
}

function hintsAtCursor(state: EditorState) {
  const hints = findingsAt(state, state.selection.main.head).map((placed) => findingHint(state, placed));
  if (state.field(showsSource)) return hints;
  const other = referenceHint(state) ?? (hints.length === 0 ? tableHint(state) : undefined);
  return other ? [...hints, other] : hints;
}

function draw(view: EditorView, { text, tone, address, actions }: Hint) {
  const row = element("div", { class: `hint ${tone ?? ""}` });
  if (text) row.append(element("span", { dir: "auto" }, revealed(text)));
  const buttons = row.appendChild(element("div", { class: "actions" }));
  if (address) {
    const open = element("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, "Open");
    open.addEventListener("mousedown", (event) => event.preventDefault());
    buttons.append(open);
  }
  for (const [label, act] of Object.entries(actions)) {
    const run = () => {
      view.focus();
      act(view);
    };
    buttons.append(quietButton(label, run));
  }
  return row;
}

/** A large picture has its card on it, where that hides no text. */
function anchor(view: EditorView, position: number) {
  const box = view.coordsAtPos(position) ?? view.dom.getBoundingClientRect();
  if (box.bottom - box.top < LARGE_PICTURE) return box;
  const top = Math.min(Math.max(box.top, LARGE_PICTURE / 2), box.bottom);
  return { left: box.left + 6, right: box.right, top, bottom: top };
}

function card(hints: Hint[]): Tooltip | null {
  if (hints.length === 0) return null;
  const create = (view: EditorView) => {
    const rows = hints.map((hint) => draw(view, hint));
    const dom = element("div", { class: "hints", role: "group", "aria-label": "At the cursor" }, ...rows);
    dom.addEventListener("keydown", (event) => event.key === "Escape" && view.focus());
    return { dom, offset: { x: 0, y: 6 }, getCoords: (position: number) => anchor(view, position) };
  };
  return { pos: hints[0].position, above: hints[0].isAbove, clip: false, create };
}

const dismiss = StateEffect.define();

interface Shown {
  /** Tells whether the card would read the same, and so need not be drawn again and lose the focus. */
  look: string;
  tooltip: Tooltip | null;
  isDismissed?: boolean;
}

const atCursor = StateField.define<Shown>({
  create: () => ({ look: "", tooltip: null }),
  update(shown, { state, effects, docChanged }) {
    if (effects.some((effect) => effect.is(dismiss))) return { ...shown, isDismissed: true };
    const hints = hintsAtCursor(state);
    const look = JSON.stringify(hints.map((hint) => ({ ...hint, actions: Object.keys(hint.actions) })));
    if (look !== shown.look) return { look, tooltip: card(hints) };
    // Its actions hold positions, which an edit makes stale.
    return docChanged ? { ...shown, tooltip: card(hints) } : shown;
  },
  provide: (field) => showTooltip.from(field, ({ tooltip, isDismissed }) => (isDismissed ? null : tooltip)),
});

function closeCard(view: EditorView) {
  const { tooltip, isDismissed } = view.state.field(atCursor);
  if (!tooltip || isDismissed) return false;
  view.dispatch({ effects: dismiss.of(null) });
  // CodeMirror lets Tab leave after an Escape only if nothing else has used that.
  view.setTabFocusMode(TAB_LEAVES_FOR_MS);
  return true;
}

/** In a table, Tab goes to the next cell instead. */
function focusCard(view: EditorView) {
  const first = view.dom.querySelector<HTMLElement>(".hints :is(a, button)");
  first?.focus();
  return first !== null;
}

const underPointer = hoverTooltip(
  ({ state, hasFocus }, position) => {
    const { head } = state.selection.main;
    const placed = findingsAt(state, position).filter(({ from, to }) => !hasFocus || head < from || head > to);
    const tooltip = card(placed.map((one) => findingHint(state, one)));
    return tooltip && { ...tooltip, end: placed[0].to };
  },
  { hideOnChange: true, hoverTime: 200 },
);

const keys = keymap.of([
  { key: "Escape", run: closeCard },
  { key: "Mod-Enter", run: focusCard },
]);

export const hints = [atCursor, underPointer, keys];
