import { isolateHistory } from "@codemirror/commands";
import type { ChangeSpec, EditorSelection } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";

type Selection = EditorSelection | { anchor: number; head?: number };

/** Makes one step of the undo history. Without a selection, the cursor goes after what is inserted at it. */
export function change(view: EditorView, spec: ChangeSpec, selection?: Selection) {
  const changes = view.state.changes(spec);
  view.dispatch({
    changes,
    selection: selection ?? view.state.selection.map(changes, 1),
    scrollIntoView: true,
    userEvent: "input",
    annotations: isolateHistory.of("full"),
  });
  return true;
}

export function moveTo(view: EditorView, anchor: number) {
  if (!view.state.selection.main.empty || view.state.selection.main.head !== anchor) {
    view.dispatch({ selection: { anchor } });
  }
  return true;
}
