// Swatches, degrees, fold marks and hints for the text in sight. Rust is asked after the picture is
// drawn, and until then what is shown moves with the edits.

import { foldGutter, foldService } from "@codemirror/language";
import { type EditorState, type Extension, type Range, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  ViewPlugin,
  type ViewUpdate,
  WidgetType,
} from "@codemirror/view";

import type { Span } from "../../core";
import type { Adornments, Assistant, Hint } from "./assistant";

/** Hints look at whole meshes, so they wait for a pause of this many milliseconds. */
const PAUSE = 350;

class Degrees extends WidgetType {
  constructor(readonly text: string) {
    super();
  }

  eq(other: Degrees): boolean {
    return other.text === this.text;
  }

  toDOM(): HTMLElement {
    // As generated content, it is neither copied nor read as a part of the text.
    const label = Object.assign(document.createElement("span"), { className: "degrees" });
    label.dataset.text = this.text;
    return label;
  }
}

class Swatch extends WidgetType {
  constructor(
    readonly color: string,
    private readonly core: Assistant,
  ) {
    super();
  }

  eq(other: Swatch): boolean {
    return other.color === this.color;
  }

  toDOM(view: EditorView): HTMLElement {
    const input = document.createElement("input");
    Object.assign(input, {
      type: "color",
      className: "swatch",
      value: this.color,
      tabIndex: -1,
      ariaLabel: "Colour",
    });
    input.oninput = () => this.core.paint(view.posAtDOM(input), input.value);
    input.onchange = input.onblur = () => this.core.release();
    return input;
  }

  /** The element must stay while its picker is open. */
  updateDOM(input: HTMLInputElement): boolean {
    input.value = this.color;
    return true;
  }
}

interface Shown {
  widgets: DecorationSet;
  folds: Span[];
  hints: DecorationSet;
}

const show = StateEffect.define<Partial<Shown>>();

const shown = StateField.define<Shown>({
  create: () => ({ widgets: Decoration.none, folds: [], hints: Decoration.none }),
  update(value, { changes, effects }) {
    if (!changes.empty) {
      const folds = value.folds.map(([from, to]): Span => [changes.mapPos(from, -1), changes.mapPos(to, 1)]);
      value = { widgets: value.widgets.map(changes), folds, hints: value.hints.map(changes) };
    }
    return effects.reduce((all, effect) => (effect.is(show) ? { ...all, ...effect.value } : all), value);
  },
  provide: (field) => [
    EditorView.decorations.from(field, (value) => value.widgets),
    EditorView.decorations.from(field, (value) => value.hints),
  ],
});

export function isAdorned(state: EditorState): boolean {
  return state.field(shown, false) !== undefined;
}

export function hintsAt(state: EditorState, at: number): string[] {
  const messages: string[] = [];
  state
    .field(shown)
    .hints.between(at, at, (_from, _to, mark) => void messages.push((mark.spec as Hint).message));
  return messages;
}

class Adorner {
  private soon: number | undefined;
  private later: number | undefined;

  constructor(
    private readonly view: EditorView,
    private readonly core: Assistant,
    private readonly ready: () => boolean,
  ) {}

  update(update: ViewUpdate): void {
    // After an edit, the page itself asks for a refresh.
    if (!update.docChanged && (update.viewportChanged || update.selectionSet)) {
      clearTimeout(this.soon);
      this.soon = setTimeout(() => this.adorn());
    }
  }

  adorn(): void {
    const { view, core } = this;
    this.destroy();
    if (!this.ready()) return;
    const widgets: Range<Decoration>[] = [];
    const folds: Span[] = [];
    for (const { from, to } of view.visibleRanges) {
      const found = JSON.parse(core.adornments(from, to)) as Adornments;
      for (const [at, color] of found.swatches)
        widgets.push(Decoration.widget({ widget: new Swatch(color, core), side: -1 }).range(at));
      for (const [at, text] of found.degrees)
        widgets.push(Decoration.widget({ widget: new Degrees(text), side: 1 }).range(at));
      folds.push(...found.folds);
    }
    const distinct = widgets.filter((widget, index) => widget.from !== widgets[index - 1]?.from);
    view.dispatch({ effects: show.of({ widgets: Decoration.set(distinct, true), folds }) });
    core.point(view.state.selection.main.head);
    this.later = setTimeout(() => this.hint(), PAUSE);
  }

  private hint(): void {
    if (!this.ready()) return;
    const hints = this.view.visibleRanges.flatMap(
      ({ from, to }) => JSON.parse(this.core.hints(from, to)) as Hint[],
    );
    const distinct = new Map(hints.map((hint) => [JSON.stringify(hint), hint]));
    const marks = [...distinct.values()].map(({ span, message }) =>
      Decoration.mark({ class: "hint", message }).range(...span),
    );
    this.view.dispatch({ effects: show.of({ hints: Decoration.set(marks, true) }) });
  }

  destroy(): void {
    clearTimeout(this.soon);
    clearTimeout(this.later);
  }
}

const adorner = ViewPlugin.define(
  (view, [core, ready]: [Assistant, () => boolean]) => new Adorner(view, core, ready),
);

export function readorn(view: EditorView): void {
  view.plugin(adorner)?.adorn();
}

export function adorning(core: Assistant, ready: () => boolean): Extension {
  const foldsOf = (state: EditorState): Span[] | undefined => state.field(shown, false)?.folds;
  return [
    shown,
    adorner.of([core, ready]),
    foldService.of((state, start, end) => {
      const [from, to] = foldsOf(state)?.find(([from, to]) => from >= start && from <= end && to > end) ?? [];
      return from === undefined || to === undefined ? null : { from, to };
    }),
    foldGutter({
      foldingChanged: ({ state, startState }) => foldsOf(state) !== foldsOf(startState),
      markerDOM: (open) =>
        Object.assign(document.createElement("span"), {
          className: open ? "fold open" : "fold",
          title: open ? "Fold" : "Unfold",
        }),
    }),
  ];
}
