// VRML97 in the page, on each back end.

import assert from "node:assert/strict";
import { test } from "node:test";

import { BACKENDS, becomes, BLUE, GREEN, open, patch, placeCursor, RED, shows } from "./harness";

const SCENE = `#VRML V2.0 utf8
Background { skyColor 0 0 1 }
PROTO Ball [ field SFColor color 1 0 0 ] {
  Shape {
    appearance Appearance { material Material { emissiveColor IS color diffuseColor 0 0 0 } }
    geometry Sphere { }
  }
}
Ball { }
Transform { translation 3 0 0 children Ball { color 0 1 0 } }
`;

for (const backend of BACKENDS) {
  test(`a VRML97 scene is drawn, picked and edited on ${backend}`, async (t) => {
    const page = await open(t, SCENE, backend);
    assert.deepEqual(await page.evaluate(() => ivlab.diagnostics()), []);
    for (const channel of [RED, GREEN, BLUE]) await shows(page, channel);

    const { x, y } = await patch(page, GREEN);
    await page.locator("canvas").first().click({ position: { x, y } });
    const selected = () =>
      page.evaluate(() => {
        const selection = ivlab.selection();
        return selection && [ivlab.text().slice(selection.from, selection.to), selection.worldMatrix[12]];
      });
    await becomes(selected, ["Sphere { }", 3]);
    assert.match(await page.getByRole("treeitem", { selected: true }).innerText(), /Sphere/);

    await placeCursor(page, "1 0 0 ]");
    await page.keyboard.press("Delete");
    await page.keyboard.type("0");
    await shows(page, RED, false);
  });
}
