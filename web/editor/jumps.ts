// CodeMirror builds 1,000 pixels of lines beyond the screen, ready for scrolling. After a jump, as when the
// scroll bar is dragged or a shape is picked, that is more than half of the work and seldom seen. So a jump
// builds the screen alone, and the first scroll from there adds the margins.
//
// CodeMirror has no setting for this. `Layout` is its inner working, which a browser test holds it to.

import type { Extension, SelectionRange } from "@codemirror/state";
import { type BlockInfo, type EditorView, ViewPlugin } from "@codemirror/view";

interface Lines {
  from: number;
  to: number;
}

interface Layout {
  viewport: Lines;
  visibleTop: number;
  editorHeight: number;
  scrollOffset: number;
  state: unknown;
  heightOracle: unknown;
  heightMap: { lineAt(at: number, by: number, oracle: unknown, top: 0, offset: 0): BlockInfo };
  updateScaler(): number;
  updateViewportLines(): void;
  measure?: (this: Layout) => number;
  getViewport?: (this: Layout, bias: number, target: { range: SelectionRange; y: string } | null) => Lines;
}

/** How much of CodeMirror's margin is taken off above and below, of 500 pixels each. */
const TRIM = 470;
const BY_OFFSET = 0;
/** Among the changes that a measuring reports. */
const HEIGHTS = 2;

export const quickJumps: Extension = ViewPlugin.define((view: EditorView) => {
  const layout = (view as unknown as { viewState?: Layout }).viewState;
  const [usual, measure] = [layout?.getViewport, layout?.measure];
  if (!layout || !usual || !measure) return {};
  // A text too tall for the browser is squeezed outside the lines that are built. CodeMirror does not move
  // that border when those lines turn out taller, which only its margins keep out of sight.
  layout.measure = () => {
    const changes = measure.call(layout);
    if (changes & HEIGHTS && layout.updateScaler()) layout.updateViewportLines();
    return changes;
  };
  // In a text too tall for the browser, the new lines shift the old ones, and CodeMirror asks again
  // before it has scrolled to make up for that.
  let last: { scroll: number; state: unknown; lines: Lines } | undefined;
  layout.getViewport = (bias, target) => {
    if (!target && last?.scroll === layout.scrollOffset && last.state === layout.state) return last.lines;
    const { viewport, editorHeight, heightMap, heightOracle } = layout;
    let { visibleTop } = layout;
    if (target?.y !== "center") {
      const lines = usual.call(layout, bias, target);
      if (target || (lines.from <= viewport.to && lines.to >= viewport.from)) return lines;
    } else {
      const { top, bottom } = heightMap.lineAt(target.range.head, BY_OFFSET, heightOracle, 0, 0);
      visibleTop = (top + bottom - editorHeight) / 2;
    }
    const narrowed = Object.create(layout, {
      visibleTop: { value: visibleTop + TRIM },
      visibleBottom: { value: visibleTop + editorHeight - TRIM },
    }) as Layout;
    last = { scroll: layout.scrollOffset, state: layout.state, lines: usual.call(narrowed, 0, null) };
    queueMicrotask(() => (last = undefined));
    return last.lines;
  };
  return {
    destroy(): void {
      delete layout.getViewport;
      delete layout.measure;
    },
  };
});
