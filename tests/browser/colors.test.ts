// Colours that carry meaning stay apart for readers who lack one kind of cone.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as culori from "culori";

const THEME = readFileSync("web/styles/theme.css", "utf8");
const SIGHTS = {
  "full colour vision": culori.filterDeficiencyProt(0),
  protanopia: culori.filterDeficiencyProt(1),
  deuteranopia: culori.filterDeficiencyDeuter(1),
  tritanopia: culori.filterDeficiencyTrit(1),
};
/** The least CIEDE2000 difference within each set. About 2 is the least that can be seen at all. */
const SETS: [names: string[], least: number][] = [
  [["level-0", "level-1", "level-2", "level-3", "level-4", "level-5", "selection"], 10],
  [["error", "warning", "green", "selection"], 10],
  [["axis-x", "axis-y", "axis-z", "selection"], 14],
  [["violet", "green"], 14],
];

function color(name: string, theme: number): string {
  const values = new RegExp(`--${name}: (.*);`).exec(THEME)?.[1].match(/#\w{6}/g);
  assert.ok(values, name);
  return values[theme] ?? values[0];
}

/** The matrices of Machado, Oliveira and Fernandes are for linear light, so that is what the filter gets. */
function seen(hex: string, sight: (typeof SIGHTS)["protanopia"]): culori.Color {
  const linear = sight({ ...culori.lrgb(hex)!, mode: "rgb" });
  return culori.clampRgb(culori.rgb({ ...linear, mode: "lrgb" }));
}

test("levels, axes, faults and the selection differ under each dichromacy, in both themes", () => {
  const faults = [];
  for (const theme of [0, 1])
    for (const [kind, sight] of Object.entries(SIGHTS))
      for (const [names, least] of SETS)
        for (const [index, a] of names.entries())
          for (const b of names.slice(0, index)) {
            const distance = culori.differenceCiede2000()(
              seen(color(a, theme), sight),
              seen(color(b, theme), sight),
            );
            if (distance < least)
              faults.push(`${a} and ${b}, ${kind}, theme ${theme}: ${distance.toFixed(1)}`);
          }
  assert.deepEqual(faults, []);
});

test("the renderer's axes and the exported graph have the style sheet's colours", () => {
  const levels = /const LEVELS.*/.exec(readFileSync("src/teach/graph/svg.rs", "utf8"))![0].match(/#\w{6}/g);
  assert.deepEqual(
    levels,
    SETS[0][0].slice(0, 6).map((name) => color(name, 0)),
  );
  const numbers = /mat3x3f\((.*)\) \* axis/.exec(readFileSync("src/render/guides.wgsl", "utf8"))![1];
  const channels = numbers.split(",").map(Number);
  for (const [index, axis] of ["x", "y", "z"].entries()) {
    const [r, g, b] = channels.slice(3 * index);
    assert.equal(culori.formatHex({ mode: "rgb", r, g, b }), color(`axis-${axis}`, 0));
  }
});
