// CodeMirror's search normalises one character at a time, which stops the page for seconds in a large
// file. It offers no hook for this, so its cursor is taught to step over lines that cannot hold a match.

import { SearchCursor } from "@codemirror/search";

/** The private members that this relies on. tests/browser/search.test.ts notices if they change. */
interface Cursor {
  /** The normalised query. */
  query: string;
  /** A line or a line end. */
  buffer: string;
  bufferPos: number;
  /** The matches that have begun. */
  matches: unknown[];
  normalize: (text: string) => string;
  peek: (this: Cursor) => number;
}

/** Only ASCII is sure to be normalised alike as a whole and by the character. */
function mayStartMatch({ buffer, query, normalize }: Cursor): boolean {
  const lineEnd = query.indexOf("\n");
  return (
    /\P{ASCII}/u.test(buffer) || normalize(buffer).includes(lineEnd < 0 ? query : query.slice(0, lineEnd))
  );
}

export function speedUpSearch(): void {
  const cursor = SearchCursor.prototype as unknown as Cursor;
  const { peek } = cursor;
  cursor.peek = function () {
    while (this.bufferPos === this.buffer.length && this.matches.length === 0) {
      const next = peek.call(this);
      if (next < 0 || mayStartMatch(this)) return next;
      this.bufferPos = this.buffer.length;
    }
    return peek.call(this);
  };
}
