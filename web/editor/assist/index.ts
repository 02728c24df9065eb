// The editor's helps, which load after the first picture.

import { codeFolding, foldCode, foldEffect, unfoldAll, unfoldCode } from "@codemirror/language";
import { type Extension, StateEffect } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";

import type { Span } from "../../core";
import { adorning, isAdorned, readorn } from "./adorn";
import type { Assistant } from "./assistant";
import { completion } from "./complete";
import { hovering } from "./hover";
import { nudging } from "./nudge";

export class Assist {
  private readonly extension: Extension;

  constructor(
    private readonly view: EditorView,
    private readonly core: Assistant,
    isCurrent: () => boolean,
  ) {
    const ready = (): boolean => isCurrent() && !core.busy();
    this.extension = [
      adorning(view, core, ready),
      completion(core),
      hovering(core, ready),
      nudging(core),
      codeFolding({
        preparePlaceholder: ({ doc }, { from, to }) => doc.lineAt(to).number - doc.lineAt(from).number,
        placeholderDOM: (_, onclick, lines: number) =>
          Object.assign(document.createElement("span"), {
            className: "cm-foldPlaceholder",
            title: "Unfold",
            textContent: lines > 1 ? `${lines.toLocaleString("en")} lines` : "…",
            onclick,
          }),
      }),
      keymap.of([
        { key: "Ctrl-Shift-[", mac: "Cmd-Alt-[", run: foldCode },
        { key: "Ctrl-Shift-]", mac: "Cmd-Alt-]", run: unfoldCode },
      ]),
      EditorView.domEventHandlers({
        // Commands act on the node and the line at the cursor, which the page learns of a moment late.
        keydown(event, { state }) {
          if (/^F\d+$/.test(event.key)) core.cursor(state.selection.main.head);
          if ((event.ctrlKey || event.metaKey) && ready()) core.point(state.selection.main.head);
        },
        mousedown(event, view) {
          const at = event.ctrlKey || event.metaKey ? view.posAtCoords(event) : null;
          if (at !== null) core.goToDefinition(at);
          return at !== null;
        },
      }),
    ];
  }

  /** To be called when the view shows the open file and the document has been read. */
  refresh(): void {
    if (isAdorned(this.view.state)) return readorn(this.view);
    this.view.dispatch({ effects: StateEffect.appendConfig.of(this.extension) });
    this.foldLists();
    readorn(this.view);
  }

  run(command: string): void {
    if (command === "unfold") unfoldAll(this.view);
    else this.foldLists();
  }

  /** A list that holds the cursor stays open. */
  private foldLists(): void {
    const { head } = this.view.state.selection.main;
    const lists = (JSON.parse(this.core.hugeLists()) as Span[]).filter(
      ([from, to]) => head <= from || head >= to,
    );
    this.view.dispatch({ effects: lists.map(([from, to]) => foldEffect.of({ from, to })) });
  }
}
