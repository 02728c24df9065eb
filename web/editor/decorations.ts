// What Rust knows about the text, drawn over it: the lexer's colours and the selected node.

import { type Extension, type Range, RangeSetBuilder, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

import type { Marks, Span } from "../core";
import { visibleLines } from "./lines";

export type Token = [from: number, to: number, kind: string];
type Selected = Pick<Marks, "block" | "heads" | "tints">;

const tokenMarks = new Map<string, Decoration>();

function tokenMark(kind: string): Decoration {
  const mark = tokenMarks.get(kind) ?? Decoration.mark({ class: `token-${kind}` });
  tokenMarks.set(kind, mark);
  return mark;
}

/** Colours the visible text with the tokens that `lex` finds in a range. */
export function highlighting(lex: (from: number, to: number) => Token[]): Extension {
  function colour(view: EditorView): DecorationSet {
    const builder = new RangeSetBuilder<Decoration>();
    for (const range of view.visibleRanges) {
      // A field's name has the colour of plain text, and each element less makes scrolling quicker.
      for (const [from, to, kind] of lex(range.from, range.to))
        if (kind !== "field") builder.add(from, to, tokenMark(kind));
    }
    return builder.finish();
  }
  return ViewPlugin.define(
    (view) => ({
      tokens: colour(view),
      update(update: ViewUpdate) {
        if (update.docChanged || update.viewportChanged) this.tokens = colour(update.view);
      },
    }),
    { decorations: (plugin) => plugin.tokens },
  );
}

export const setSelected = StateEffect.define<Selected>();

const selected = StateField.define<Selected>({
  create: () => ({ block: null, heads: [], tints: [] }),
  update(value, { effects, changes }) {
    for (const effect of effects) if (effect.is(setSelected)) return effect.value;
    const map = ([from, to]: Span): Span => [changes.mapPos(from, 1), changes.mapPos(to, -1)];
    if (changes.empty) return value;
    const tints = value.tints.map(([span, level]): Marks["tints"][number] => [map(span), level]);
    return { block: value.block && map(value.block), heads: value.heads.map(map), tints };
  },
});

const blockLine = Decoration.line({ class: "selected-block" });
const headMark = Decoration.mark({ class: "selected-head" });

function selectedMarks(view: EditorView): DecorationSet {
  const { block, heads, tints } = view.state.field(selected);
  const ranges: Range<Decoration>[] = heads
    .filter(([from, to]) => from < to)
    .map((head) => headMark.range(...head));
  for (const [[from, to], level] of tints) {
    if (from < to) ranges.push(Decoration.mark({ class: `tinted ${level}` }).range(from, to));
  }
  for (const line of visibleLines(view)) {
    if (block && line.to >= block[0] && line.from < block[1]) ranges.push(blockLine.range(line.from));
  }
  return Decoration.set(ranges, true);
}

export const selectedNode: Extension = [selected, EditorView.outerDecorations.of(selectedMarks)];
