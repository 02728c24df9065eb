// With Alt held, a number can be dragged sideways, or stepped with the arrow keys.

import { type Extension, Prec } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";

import type { Assistant } from "./assistant";

/** How far the pointer moves for one step, in pixels. */
const PIXELS = 3;

export function nudging(core: Assistant): Extension {
  const step =
    (steps: number): Command =>
    (view) => {
      if (!core.grip(view.state.selection.main.head)) return false;
      const anchor = core.nudge(steps);
      if (anchor !== undefined) view.dispatch({ selection: { anchor } });
      core.release();
      return true;
    };

  function drag(press: MouseEvent, view: EditorView): boolean {
    const at = press.altKey && press.button === 0 ? view.posAtCoords(press) : null;
    if (at === null || !core.grip(at)) return false;
    view.focus();
    view.dispatch({ selection: { anchor: at } });
    const dragging = new AbortController();
    let [x, travel, steps] = [press.clientX, 0, 0];
    const move = (event: MouseEvent): void => {
      travel += (event.clientX - x) * (event.shiftKey ? 10 : 1);
      x = event.clientX;
      if (steps !== Math.trunc(travel / PIXELS)) core.nudge((steps = Math.trunc(travel / PIXELS)));
    };
    const release = (): void => {
      dragging.abort();
      document.body.classList.remove("nudging");
      core.release();
    };
    document.body.classList.add("nudging");
    addEventListener("mousemove", move, dragging);
    for (const type of ["mouseup", "blur"]) addEventListener(type, release, dragging);
    return true;
  }

  return Prec.high([
    keymap.of([
      { key: "Alt-ArrowUp", run: step(1), shift: step(10) },
      { key: "Alt-ArrowDown", run: step(-1), shift: step(-10) },
    ]),
    EditorView.domEventHandlers({ mousedown: drag }),
  ]);
}
