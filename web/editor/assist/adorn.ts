// Swatches, degrees, fold marks and hints for the text in sight. After an edit, Rust is asked once the
// picture is drawn, and until then what is shown moves with the text.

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
    const chip = Object.assign(document.createElement("span"), {
      className: "swatch",
      title: "Pick a colour",
    });
    // A colour input is slow to make, so it waits for a click.
    chip.onclick = (event) => {
      if (event.target !== chip) return;
      const input = document.createElement("input");
      Object.assign(input, { type: "color", value: chip.dataset.color, tabIndex: -1, ariaLabel: "Colour" });
      input.oninput = () => this.core.paint(view.posAtDOM(chip), input.value);
      input.onchange = input.onblur = () => this.core.release();
      chip.replaceChildren(input);
      input.focus();
      input.click();
    };
    this.updateDOM(chip);
    return chip;
  }

  /** The element must stay while its picker is open. */
  updateDOM(chip: HTMLElement): boolean {
    chip.style.backgroundColor = chip.dataset.color = this.color;
    return true;
  }
}

const askAgain = StateEffect.define();
const setHints = StateEffect.define<DecorationSet>();

const hints = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { changes, effects }) =>
    effects.find((effect) => effect.is(setHints))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function isAdorned(state: EditorState): boolean {
  return state.field(hints, false) !== undefined;
}

export function hintsAt(state: EditorState, at: number): string[] {
  const messages: string[] = [];
  state.field(hints).between(at, at, (_from, _to, mark) => void messages.push((mark.spec as Hint).message));
  return messages;
}

function asksAgain({ transactions }: ViewUpdate): boolean {
  return transactions.some(({ effects }) => effects.some((effect) => effect.is(askAgain)));
}

class Adorner {
  widgets = Decoration.none;
  folds: Span[] = [];
  /** Whether those two wait for the document to be read. */
  private stale = true;
  private soon: number | undefined;
  private later: number | undefined;

  constructor(
    private readonly view: EditorView,
    private readonly core: Assistant,
    private readonly ready: () => boolean,
  ) {}

  /** Lines that come into sight are adorned at once, so that they are laid out only once. */
  update(update: ViewUpdate): void {
    const { changes } = update;
    if (update.docChanged) {
      // The page itself asks for a refresh after an edit.
      this.stale = true;
      this.widgets = this.widgets.map(changes);
      this.folds = this.folds.map(([from, to]) => [changes.mapPos(from, -1), changes.mapPos(to, 1)]);
      return;
    }
    if (update.viewportChanged || asksAgain(update)) this.adorn();
    if (update.viewportChanged || update.selectionSet) this.follow();
  }

  refresh(): void {
    if (this.stale) this.view.dispatch({ effects: askAgain.of(null) });
    this.follow();
  }

  private adorn(): void {
    this.stale = !this.ready();
    if (this.stale) return;
    const widgets: Range<Decoration>[] = [];
    this.folds = [];
    for (const { from, to } of this.view.visibleRanges) {
      const found = JSON.parse(this.core.adornments(from, to)) as Adornments;
      for (const [at, color] of found.swatches)
        widgets.push(Decoration.widget({ widget: new Swatch(color, this.core), side: -1 }).range(at));
      for (const [at, text] of found.degrees)
        widgets.push(Decoration.widget({ widget: new Degrees(text), side: 1 }).range(at));
      this.folds.push(...found.folds);
    }
    const distinct = widgets.filter((widget, index) => widget.from !== widgets[index - 1]?.from);
    this.widgets = Decoration.set(distinct, true);
  }

  /** Tells Rust where the cursor is, and asks for hints after a pause. */
  private follow(): void {
    this.destroy();
    this.soon = setTimeout(() => this.ready() && this.core.point(this.view.state.selection.main.head));
    this.later = setTimeout(() => this.ready() && this.hint(), PAUSE);
  }

  private hint(): void {
    const { view, core } = this;
    const found = view.visibleRanges.flatMap(({ from, to }) => JSON.parse(core.hints(from, to)) as Hint[]);
    const distinct = new Map(found.map((hint) => [JSON.stringify(hint), hint]));
    const marks = [...distinct.values()].map(({ span, message }) =>
      Decoration.mark({ class: "hint", message }).range(...span),
    );
    if (marks.length + view.state.field(hints).size > 0)
      view.dispatch({ effects: setHints.of(Decoration.set(marks, true)) });
  }

  destroy(): void {
    clearTimeout(this.soon);
    clearTimeout(this.later);
  }
}

const adorner = ViewPlugin.define(
  (view, [core, ready]: [Assistant, () => boolean]) => new Adorner(view, core, ready),
  { decorations: (plugin) => plugin.widgets },
);

export function readorn(view: EditorView): void {
  view.plugin(adorner)?.refresh();
}

export function adorning(view: EditorView, core: Assistant, ready: () => boolean): Extension {
  return [
    hints,
    adorner.of([core, ready]),
    foldService.of((_, start, end) => {
      const folds = view.plugin(adorner)?.folds;
      const [from, to] = folds?.find(([from, to]) => from >= start && from <= end && to > end) ?? [];
      return from === undefined || to === undefined ? null : { from, to };
    }),
    foldGutter({
      foldingChanged: asksAgain,
      markerDOM: (open) =>
        Object.assign(document.createElement("span"), {
          className: open ? "fold open" : "fold",
          title: open ? "Fold" : "Unfold",
        }),
    }),
  ];
}
