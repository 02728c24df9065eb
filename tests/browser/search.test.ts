// The quicker search finds what CodeMirror's own does. This needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { SearchCursor } from "@codemirror/search";
import { Text } from "@codemirror/state";

import { speedUpSearch } from "../../web/editor/search";

const FILLER = Array<string>(200).fill("  0.125 0.25 0.5,");
const DOC = Text.of([...FILLER, "DEF Cafe Cube {\r", "", "# Café ΟΔΟΣ", "aaa", "a", ...FILLER, "cube"]);
const QUERIES = ["cube", "Cube", "cafe", "é", "οδοσ", "aa", "a\na", "\n\n#", "{\r\n", ",\nDEF", "\n", "none"];

/** What each query finds, with and without regard to case, in the whole text and in a part. */
function findings(): unknown[] {
  return QUERIES.flatMap((query) => [
    [...new SearchCursor(DOC, query)],
    [...new SearchCursor(DOC, query, 3605, DOC.length - 1, (text) => text.toLowerCase())],
  ]);
}

test("the search steps over lines without a match, and misses nothing", () => {
  const expected = findings();
  speedUpSearch();
  assert.deepEqual(findings(), expected);

  let steps = 0;
  const counted = (text: string): string => (steps++, text);
  assert.equal([...new SearchCursor(DOC, "cube", 0, DOC.length, counted)].length, 1);
  assert.ok(steps < 3 * DOC.lines, `${steps} steps`);
});
