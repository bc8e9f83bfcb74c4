// The toolbar. It is one stop for Tab, and the arrow keys move along it.

import { type EditorView, type Panel, repositionTooltips, showPanel } from "@codemirror/view";
import { setHeading } from "../commands/blocks.js";
import { element, quietButton, setAttribute } from "../dom.js";
import { prefixAt } from "../markdown/prefix.js";
import { icon } from "./icons.js";
import { HEADING_LEVELS, TOOL_GROUPS, type Tool, use } from "./tools.js";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

function shortcut(key: string, modifier: string) {
  const parts = key.split("-").map((part) => (part.length === 1 ? part.toUpperCase() : part));
  return parts.join("+").replace("Mod", modifier);
}

class Toolbar implements Panel {
  readonly top = true;
  readonly dom = element("div", { class: "toolbar", role: "toolbar", "aria-label": "Formatting" });
  private readonly buttons = new Map<Tool, HTMLButtonElement>();
  private readonly levels: HTMLSelectElement;

  constructor(private readonly view: EditorView) {
    this.levels = this.levelChoice();
    this.dom.append(this.levels);
    for (const group of TOOL_GROUPS) {
      for (const tool of group) this.dom.append(this.button(tool, tool === group[0]));
    }
    this.dom.append(this.moreButton());
    this.dom.addEventListener("keydown", (event) => this.move(event));
    // The stop for Tab is the list of levels, which no width hides.
    this.dom.addEventListener("focusin", (event) => {
      this.levels.tabIndex = event.target === this.levels ? 0 : -1;
    });
    this.dom.addEventListener("focusout", () => {
      this.levels.tabIndex = 0;
    });
    this.update();
  }

  update() {
    const { state } = this.view;
    this.levels.value = String(prefixAt(state, state.selection.main.head).headingLevel);
    for (const [tool, button] of this.buttons) {
      setAttribute(button, "aria-pressed", tool.isOn && String(tool.isOn(state)));
      setAttribute(button, "aria-disabled", tool.isPossible?.(state) === false ? "true" : undefined);
    }
  }

  private levelChoice() {
    const options = HEADING_LEVELS.map((level) => new Option(level ? `Heading ${level}` : "Paragraph", String(level)));
    const select = element("select", { "aria-label": "Heading level" }, ...options);
    // Arrow keys change a closed list at each step, so they must keep the focus.
    let isStepping = false;
    select.addEventListener("keydown", (event) => {
      isStepping = event.key.startsWith("Arrow");
    });
    select.addEventListener("keyup", () => {
      isStepping = false;
    });
    select.addEventListener("change", () => {
      setHeading(this.view, Number(select.value));
      if (!isStepping) this.view.focus();
    });
    return select;
  }

  private button(tool: Tool, opensGroup: boolean) {
    const { label, key } = tool;
    const act = () => {
      this.view.focus();
      use(tool, this.view);
    };
    const button = quietButton(icon(tool.icon), act, {
      class: opensGroup ? `from-${tool.from} opens-group` : `from-${tool.from}`,
      tabindex: "-1",
      title: key ? `${label} (${shortcut(key, IS_APPLE ? "⌘" : "Ctrl")})` : label,
      "aria-label": label,
      "aria-keyshortcuts": key && shortcut(key, IS_APPLE ? "Meta" : "Control"),
    });
    this.buttons.set(tool, button);
    return button;
  }

  private moreButton() {
    const toggle = () => {
      button.setAttribute("aria-expanded", String(this.dom.classList.toggle("expanded")));
      repositionTooltips(this.view);
    };
    const attributes = { class: "more", tabindex: "-1", title: "More tools", "aria-label": "More tools" };
    const button = quietButton(icon("more"), toggle, { ...attributes, "aria-expanded": "false" });
    return button;
  }

  private move(event: KeyboardEvent) {
    if (event.key === "Escape") return this.view.focus();
    const shown = [...this.dom.querySelectorAll<HTMLElement>("select, button")].filter(
      (control) => control.offsetWidth > 0,
    );
    const current = shown.indexOf(event.target as HTMLElement);
    const places: Record<string, number> = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: -1 };
    if (!(event.key in places) || event.altKey || event.metaKey) return;
    event.preventDefault();
    shown.at(places[event.key] % shown.length)?.focus();
  }
}

export const toolbar = showPanel.of((view) => new Toolbar(view));
