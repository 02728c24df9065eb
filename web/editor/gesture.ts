// Joins the many changes of a drag into one step of CodeMirror's history.

import { history, isolateHistory } from "@codemirror/commands";
import { Annotation, type ChangeSet, EditorState, type Extension, Transaction } from "@codemirror/state";

const continues = Annotation.define<boolean>();

interface Start {
  state: EditorState;
  /** All that has happened since. */
  changes: ChangeSet;
}

export class Gesture {
  private readonly starts = new Map<string, Start>();
  private time = 0;

  readonly history: Extension = [
    history({ joinToEvent: (transaction, adjacent) => transaction.annotation(continues) ?? adjacent }),
    // A move of the cursor that the history noted would split the step in two.
    EditorState.transactionExtender.of(({ docChanged }) =>
      this.starts.size > 0 && !docChanged ? { annotations: Transaction.addToHistory.of(false) } : null,
    ),
  ];

  /** Notes changes that are about to be made, and gives the annotations for their transaction. */
  record(file: string, state: EditorState, changes: ChangeSet): Annotation<unknown>[] {
    if (this.starts.size === 0) this.time = Date.now();
    const start = this.starts.get(file);
    this.starts.set(file, start ? { ...start, changes: start.changes.compose(changes) } : { state, changes });
    // The history joins only what follows quickly, so all changes bear the time of the first.
    const annotations = [Transaction.time.of(this.time), continues.of(start !== undefined)];
    return start ? annotations : [...annotations, isolateHistory.of("before")];
  }

  /** A change from elsewhere, such as a key during a drag, makes what the drag has done final. */
  observe(file: string, transaction: Transaction): void {
    if (transaction.docChanged && transaction.annotation(continues) === undefined) this.starts.delete(file);
  }

  startOf(file: string): Start | undefined {
    return this.starts.get(file);
  }

  end(): void {
    this.starts.clear();
  }
}
