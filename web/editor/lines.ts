// Line ends and indentation. The document holds every character of the file, so that offsets are exact:
// lines are split at LF alone, and a CR before it is hidden and moves with it.

import { getIndentUnit, indentOnInput, indentService, indentString, indentUnit } from "@codemirror/language";
import {
  countColumn,
  EditorSelection,
  EditorState,
  type Extension,
  type Line,
  type Range,
  type StateCommand,
  type Text,
} from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap } from "@codemirror/view";

const hidden = Decoration.replace({});

/** Files from the classic Mac OS have only CRs. */
export function separatorOf(text: string): string {
  return !text.includes("\n") && text.includes("\r") ? "\r" : "\n";
}

/** The line end for new lines: that of the file's first line. */
function lineEnd(state: EditorState): string {
  return endsInReturn(state.doc, state.doc.line(1)) ? "\r\n" : state.lineBreak;
}

function endsInReturn(doc: Text, line: Line): boolean {
  return line.to < doc.length && line.text.endsWith("\r");
}

/** Each line of which something is in sight. A fold may hide a million lines of the viewport. */
export function* visibleLines(view: EditorView): Generator<Line> {
  let at = 0;
  for (const { from, to } of view.visibleRanges) {
    for (at = Math.max(at, from); at <= to;) {
      const line = view.state.doc.lineAt(at);
      yield line;
      at = line.to + 1;
    }
  }
}

/** Ranges that start at each visible CR before an LF. One at the start of a fold would displace its mark. */
function returns(view: EditorView, length: number): DecorationSet {
  const ranges: Range<Decoration>[] = [];
  for (const line of visibleLines(view)) {
    const at = line.to - 1;
    if (
      endsInReturn(view.state.doc, line) &&
      view.visibleRanges.some(({ from, to }) => from <= at && at < to)
    )
      ranges.push(hidden.range(at, at + length));
  }
  return Decoration.set(ranges);
}

const keepCursorOffReturns = EditorState.transactionFilter.of((transaction) => {
  const { newDoc: doc, newSelection: selection } = transaction;
  const place = (at: number): number => {
    const line = doc.lineAt(at);
    return at === line.to && endsInReturn(doc, line) ? at - 1 : at;
  };
  if (selection.ranges.every(({ anchor, head }) => place(anchor) === anchor && place(head) === head)) {
    return transaction;
  }
  const ranges = selection.ranges.map(({ anchor, head, goalColumn }) =>
    EditorSelection.range(place(anchor), place(head), goalColumn),
  );
  return [transaction, { selection: EditorSelection.create(ranges, selection.mainIndex), sequential: true }];
});

function indentOf(state: EditorState, text: string): number {
  return countColumn(/^[ \t]*/.exec(text)?.[0] ?? "", state.tabSize);
}

/** The indentation of a line that starts with `after`, below the line `before`. */
function indentBetween(state: EditorState, before: string, after: string): number {
  const levels = Number(/[{[]\s*$/.test(before)) - Number(/^\s*[}\]]/.test(after));
  return Math.max(0, indentOf(state, before) + levels * getIndentUnit(state));
}

const indentByBrackets = indentService.of(({ state }, at) => {
  const line = state.doc.lineAt(at);
  let above = line.number - 1;
  while (above > 1 && state.doc.line(above).text.trim() === "") above--;
  return above < 1 ? 0 : indentBetween(state, state.doc.line(above).text, line.text);
});

/** CodeMirror's own command knows one line end, and takes a CR for white space to be trimmed. */
const breakLine: StateCommand = ({ state, dispatch }) => {
  const changes = state.changeByRange(({ from, to }) => {
    const before = state.sliceDoc(state.doc.lineAt(from).from, from);
    const after = state.sliceDoc(to, state.doc.lineAt(to).to);
    const newLine = (text: string): string =>
      lineEnd(state) + indentString(state, indentBetween(state, before, text));
    const inPair = /[{[]$/.test(before) && /^[}\]]/.test(after);
    const first = newLine(inPair ? "" : after);
    return {
      changes: { from, to, insert: inPair ? first + newLine(after) : first },
      range: EditorSelection.cursor(from + first.length),
    };
  });
  dispatch(state.update(changes, { scrollIntoView: true, userEvent: "input" }));
  return true;
};

/**
 * Dictation and text expanders insert several lines at once. Left to the browser, that makes CodeMirror read
 * all the lines back from the page, which can lose a line end where lines out of sight are left out.
 * Typing over coloured text makes the browser copy the colour into a style, which the page's policy forbids.
 */
const insertLines = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const replaces = !view.state.selection.main.empty && !view.composing;
    if (inputType !== "insertText" || !data || !(replaces || data.includes("\n"))) return false;
    const changes = view.state.replaceSelection(data.replace(/\r\n?|\n/g, lineEnd(view.state)));
    view.dispatch(changes, { scrollIntoView: true, userEvent: "input.type" });
    return true;
  },
});

export const lines: Extension = [
  insertLines,
  EditorView.decorations.of((view) => returns(view, 1)),
  EditorView.atomicRanges.of((view) => returns(view, 2)),
  keepCursorOffReturns,
  EditorView.clipboardInputFilter.of((text, state) => text.replace(/\r\n?|\n/g, lineEnd(state))),
  keymap.of([{ key: "Enter", run: breakLine, shift: breakLine }]),
  indentUnit.of("  "),
  indentByBrackets,
  indentOnInput(),
  EditorState.languageData.of(() => [{ commentTokens: { line: "#" }, indentOnInput: /^\s*[}\]]$/ }]),
];
