// Binds CodeMirror to the open file. CodeMirror owns the undo history, and sends each change to Rust.

import {
  defaultKeymap,
  historyKeymap,
  indentWithTab,
  isolateHistory,
  redo,
  undo,
} from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import {
  type ChangeSet,
  type ChangeSpec,
  EditorState,
  type Extension,
  type StateEffect,
  Text,
  type Transaction,
} from "@codemirror/state";
import { drawSelection, EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";

import { nextTask } from "../browser";
import type { Core, Marks } from "../core";
import { prefetchLater } from "../later";
import type { Assist } from "./assist";
import { highlighting, selectedNode, setSelected, type Token } from "./decorations";
import { Gesture } from "./gesture";
import { quickJumps } from "./jumps";
import { lines, separatorOf } from "./lines";
import { speedUpSearch } from "./search";
import { keepCursorInSight } from "./sight";

speedUpSearch();

/** How many characters are split into lines between two chances for the browser to paint. */
const SLICE = 2_000_000;

/** Controls other than line ends, invisible spaces, and the stand-ins for bytes that could not be decoded. */
const SPECIAL_CHARACTERS =
  /[^\P{Cc}\t\n\r]|[\u00ad\u200b\u200e\u200f\u2028-\u202e\ufeff\uf780-\uf7ff]|\r(?!$)/gu;

/** The document is read again after each change, so more than this many at once go as one. */
const MAX_CHANGES = 24;

/** Where each change starts, how much it removes, and where its new text ends. */
function spansOf(changes: ChangeSet): [from: number, removed: number, to: number][] {
  const spans: [number, number, number][] = [];
  changes.iterChangedRanges((oldFrom, oldTo, from, to) => spans.push([from, oldTo - oldFrom, to]));
  const [from, to] = [spans[0]?.[0] ?? 0, spans.at(-1)?.[2] ?? 0];
  return spans.length > MAX_CHANGES ? [[from, to - from + changes.length - changes.newLength, to]] : spans;
}

/** A file's text on its way into CodeMirror. */
interface Arrival {
  text: string;
  separator: string;
  doc: Text;
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  /** The states of the files that were open earlier, each with its history. */
  private readonly shelved = new Map<string, EditorState>();
  file = "";
  /** Whether the view holds the open file. A long text follows the first frame, not the other way round. */
  current = false;
  private arrival: Arrival | undefined;
  /** The cursor and the scroll position that the open file's next text is to have. */
  private place: { anchor: number; scroll: StateEffect<unknown> } | undefined;
  private markedProblems = false;
  /** The marks that the view shows, as JSON, unless its text has changed since. */
  private marked = "";
  /** Whether a key has changed the text since the last refresh. */
  private typed = false;
  private assist: Assist | undefined;
  private assistRequested = false;
  private readonly gesture = new Gesture();

  constructor(
    parent: HTMLElement,
    private readonly core: Core,
  ) {
    this.extensions = [
      lines,
      quickJumps,
      lineNumbers(),
      lintGutter(),
      this.gesture.history,
      drawSelection(),
      bracketMatching(),
      search({ top: true }),
      highlightSpecialChars({ specialChars: SPECIAL_CHARACTERS }),
      highlighting((from, to) => (this.current ? (JSON.parse(core.highlight(from, to)) as Token[]) : [])),
      selectedNode,
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
      EditorView.contentAttributes.of({ "aria-label": "Scene text", tabindex: "0" }),
    ];
    this.view = new EditorView({ parent, dispatchTransactions: (transactions) => this.apply(transactions) });
    keepCursorInSight(this.view);
    for (const type of ["keydown", "pointerdown", "paste"])
      parent.addEventListener(type, () => this.catchUp(), true);
  }

  /** Notes which file is open now. Its text is fetched by `refresh`, or as soon as anything needs it. */
  show(file: string): void {
    if (this.current) this.shelved.set(this.file, this.view.state);
    this.file = file;
    this.current = false;
    this.arrival = this.place = undefined;
  }

  /** Takes a file's text anew, as `forget` does, but stays at the same place in it. */
  reread(file: string): void {
    if (this.current && file === this.file)
      this.place = { anchor: this.view.state.selection.main.head, scroll: this.view.scrollSnapshot() };
    this.forget(file);
  }

  /** Drops the text and history of a file that was replaced from outside, or of all files. */
  forget(file?: string): void {
    this.gesture.end();
    if (file === undefined) this.shelved.clear();
    else this.shelved.delete(file);
    if (file === undefined || file === this.file) {
      this.current = false;
      this.arrival = undefined;
    }
  }

  /** Brings text and marks up to date. With `reveal`, puts the cursor there and scrolls to it. */
  async refresh(reveal?: number, focus = false): Promise<void> {
    const file = this.file;
    while (!this.takeSlice()) await nextTask();
    if (file !== this.file) return;
    if (this.typed) this.followTyping();
    const json = this.core.marks();
    if (reveal !== undefined || json !== this.marked) this.mark(JSON.parse(json) as Marks, reveal);
    this.marked = json;
    if (focus) this.view.focus();
    this.assist?.refresh();
    if (!this.assistRequested) void this.loadAssist();
  }

  private mark(marks: Marks, reveal?: number): void {
    const { state, scrollDOM } = this.view;
    const problems = marks.problems.map(({ span: [from, to], ...problem }) => ({ from, to, ...problem }));
    const anchor = Math.min(reveal ?? 0, state.doc.length);
    let y: "nearest" | "center" = "nearest";
    if (reveal !== undefined) {
      const inView = this.view.lineBlockAt(anchor).top - scrollDOM.scrollTop;
      if (inView <= 0 || inView >= scrollDOM.clientHeight - 60) y = "center";
    }
    this.view.update([
      state.update(
        { effects: setSelected.of(marks) },
        problems.length > 0 || this.markedProblems ? setDiagnostics(state, problems) : {},
        reveal === undefined
          ? {}
          : { selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y }) },
      ),
    ]);
    this.markedProblems = problems.length > 0;
  }

  /** Selects the node that is being typed in, and keeps it in sight as the list of problems grows. */
  private followTyping(): void {
    this.typed = false;
    const { head } = this.view.state.selection.main;
    this.core.cursor(head);
    requestAnimationFrame(() => {
      if (this.view.state.selection.main.head === head)
        this.view.dispatch({ effects: EditorView.scrollIntoView(head) });
    });
  }

  /** The first picture needs none of the helps, so they come after it. */
  private async loadAssist(): Promise<void> {
    this.assistRequested = true;
    // Without a connection the editor goes on without them.
    const [module] = await Promise.all([import("./assist").catch(() => undefined), prefetchLater()]);
    this.assist = module && new module.Assist(this.view, this.core, () => this.current);
    if (this.current && !this.core.busy()) this.assist?.refresh();
  }

  run(command: string): void {
    this.catchUp();
    if (command === "find") openSearchPanel(this.view);
    else this.assist?.run(command);
  }

  text(): string {
    return this.view.state.sliceDoc();
  }

  edit(from: number, to: number, insert: string): void {
    this.catchUp();
    const { doc } = this.view.state;
    const splitsPair = (at: number): boolean =>
      at > 0 && (doc.sliceString(at - 1, at + 1).codePointAt(0) ?? 0) > 0xffff;
    if (!Number.isInteger(from) || !Number.isInteger(to) || from < 0 || from > to || to > doc.length) {
      throw new RangeError(`${from} to ${to} is not a range of the text, whose length is ${doc.length}`);
    }
    if (splitsPair(from) || splitsPair(to)) throw new RangeError(`${from} to ${to} cuts a character in two`);
    this.view.dispatch({ changes: { from, to, insert }, userEvent: "input" });
  }

  /** Replaces the whole text, as one step of the history, and keeps the cursor's line number. */
  rewrite(text: string): void {
    this.catchUp();
    const { state } = this.view;
    const insert = state.toText(text);
    const line = Math.min(state.doc.lineAt(state.selection.main.head).number, insert.lines);
    this.view.dispatch({
      changes: { from: 0, to: state.doc.length, insert },
      selection: { anchor: insert.line(line).from },
      annotations: isolateHistory.of("full"),
      scrollIntoView: true,
    });
  }

  /** Makes changes, given as JSON, as a step of the history or as a part of the gesture's step. */
  change(json: string, inGesture: boolean): void {
    this.catchUp();
    const { state } = this.view;
    const changes = state.changes(JSON.parse(json) as ChangeSpec);
    const annotations = inGesture
      ? this.gesture.record(this.file, state, changes)
      : isolateHistory.of("full");
    this.view.dispatch({ changes, annotations });
  }

  endGesture(): void {
    this.gesture.end();
    this.view.dispatch({ annotations: isolateHistory.of("full") });
  }

  /** Takes back what the gesture did to the open file, and leaves no trace in its history. */
  revertGesture(): void {
    this.catchUp();
    const start = this.gesture.startOf(this.file);
    if (!start) return;

    this.view.dispatch({ changes: start.changes.invert(start.state.doc), filter: false });
    const scroll = this.view.scrollSnapshot();
    this.view.setState(start.state);
    this.view.dispatch({ effects: scroll });
    this.markedProblems = true;
    this.marked = "";
  }

  undo(): void {
    this.catchUp();
    undo(this.view);
  }

  redo(): void {
    this.catchUp();
    redo(this.view);
  }

  private catchUp(): void {
    while (!this.takeSlice());
  }

  /** Does a part of the work of showing the open file, and says whether it is shown. */
  private takeSlice(): boolean {
    if (this.current) return true;
    let state = this.shelved.get(this.file);
    if (!state) {
      if (!this.arrival) {
        const text = this.core.text();
        this.arrival = { text, separator: separatorOf(text), doc: Text.empty };
      }
      const { text, separator, doc: start } = this.arrival;
      const doc = start.append(Text.of(text.slice(start.length, start.length + SLICE).split(separator)));
      this.arrival.doc = doc;
      this.view.dom.parentElement?.classList.add("waiting");
      if (doc.length < text.length) return false;
      state = EditorState.create({
        doc,
        selection: { anchor: Math.min(this.place?.anchor ?? 0, doc.length) },
        extensions: [
          EditorState.lineSeparator.of(separator),
          this.extensions,
          /\.md$/i.test(this.file) ? EditorView.lineWrapping : [],
        ],
      });
    }
    this.view.dom.parentElement?.classList.remove("waiting");
    this.shelved.delete(this.file);
    this.arrival = undefined;
    this.current = this.markedProblems = true;
    this.marked = "";
    // CodeMirror would hold on to the line that lies where the last text was scrolled to.
    this.view.scrollDOM.scrollTop = 0;
    this.view.setState(state);
    const centred = EditorView.scrollIntoView(state.selection.main.head, { y: "center" });
    this.view.dispatch({ effects: this.place?.scroll ?? centred });
    this.place = undefined;
    return true;
  }

  /** Rust hears of a change first, since the view asks it for the colours of the new text. */
  private apply(transactions: readonly Transaction[]): void {
    if (!this.current) {
      // The view still shows another file, which must not be changed in the open one's name.
      if (!transactions.some((transaction) => transaction.docChanged)) this.view.update(transactions);
      return;
    }
    let accepted = true;
    for (const { changes, newDoc, startState } of transactions) {
      for (const [from, removed, to] of spansOf(changes)) {
        accepted &&= this.core.edit(from, from + removed, newDoc.sliceString(from, to, startState.lineBreak));
      }
    }
    if (!accepted) {
      this.forget(this.file);
      return this.catchUp();
    }
    if (transactions.some((transaction) => transaction.docChanged)) this.marked = "";
    for (const transaction of transactions) this.gesture.observe(this.file, transaction);
    this.view.update(transactions);
    this.typed ||= transactions.some((transaction) =>
      ["input.type", "delete"].some((event) => transaction.isUserEvent(event)),
    );
    if (transactions.some((transaction) => transaction.selection && !transaction.docChanged)) {
      this.core.cursor(this.view.state.selection.main.head);
    }
  }
}
