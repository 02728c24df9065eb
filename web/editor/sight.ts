// Keeps the cursor in sight when the editor's pane shrinks, as it does when another pane opens.

import { EditorView } from "@codemirror/view";

/** A plugin would forget the height with each new file, and a lesson brings its file and its panes at once. */
export function keepCursorInSight(view: EditorView): void {
  const { scrollDOM } = view;
  let height = 0;
  const observer = new ResizeObserver(() => {
    const before = height;
    height = scrollDOM.clientHeight;
    if (height === 0 || height >= before) return;
    const { head } = view.state.selection.main;
    const { top, bottom } = view.lineBlockAt(head);
    const start = scrollDOM.scrollTop - view.documentPadding.top;
    if (top - start < before && bottom - start > height)
      view.dispatch({ effects: EditorView.scrollIntoView(head, { yMargin: Math.min(60, height / 4) }) });
  });
  observer.observe(scrollDOM);
}
