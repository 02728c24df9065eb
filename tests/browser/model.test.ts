// The Model tab: one test for each tool.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import type { Locator, Page } from "playwright-core";

import {
  becomes,
  BLUE,
  eventually,
  HEADER,
  load,
  open,
  placeCursor,
  RED,
  reload,
  shows,
  text,
} from "./harness";

/** Looks at the origin from the front, with four units from the middle of the picture to its top. */
const FRONT = `${HEADER}OrthographicCamera { position 0 0 10  focalDistance 10  height 8 }\n`;

const ARM = `${FRONT}Separator {
  Translation { translation -1 -1.5 0 }
  BaseColor { rgb 0 1 0 }
  Sphere { radius 0.4 }
}
DEF Shoulder RotationXYZ { axis Z  angle 0 }
Translation { translation 0 1.5 0 }
DEF Elbow RotationXYZ { axis Z  angle 0 }
Translation { translation 0 1 0 }
BaseColor { rgb 1 0 0 }
DEF Hand Cube { width 0.6  height 0.6  depth 0.6 }
`;

const button = (page: Page, name: string): Locator =>
  page.getByRole("tabpanel", { name: "Model" }).getByRole("button", { name, exact: true });
const control = (page: Page, name: string): Locator =>
  page.getByRole("tabpanel", { name: "Model" }).getByLabel(name, { exact: true });
const triangles = (page: Page): Promise<number> => page.evaluate(() => ivlab.info().triangles);
const has = (page: Page, pattern: RegExp): Promise<void> =>
  eventually(async () => assert.match(await text(page), pattern));
const says = (page: Page, words: string): Promise<void> => page.locator(".model").getByText(words).waitFor();

async function enter(page: Page, name: string, value: string): Promise<void> {
  await control(page, name).fill(value);
  await control(page, name).press("Enter");
}

async function start(context: TestContext, scene: string, section: string): Promise<Page> {
  const page = await open(context);
  await page.setViewportSize({ width: 1300, height: 560 });
  await load(page, scene);
  await page.getByRole("button", { name: /side panel/i }).click();
  await page.getByRole("tab", { name: "Model" }).click();
  await button(page, section).click();
  return page;
}

const undo = (page: Page): Promise<void> =>
  page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+z");

/** Where a point of the XY plane is on the page, as the camera FRONT shows it. */
async function place(page: Page, x: number, y: number): Promise<[number, number]> {
  const box = await page.locator("canvas").boundingBox();
  assert.ok(box);
  const unit = Math.min(box.width, box.height) / 8;
  return [box.x + box.width / 2 + x * unit, box.y + box.height / 2 - y * unit];
}

async function drag(page: Page, from: [number, number], to: [number, number]): Promise<void> {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

function selectionIsAt(page: Page, x: number, y: number, tolerance: number): Promise<void> {
  return eventually(async () => {
    const matrix = await page.evaluate(() => ivlab.selection()?.worldMatrix ?? []);
    assert.ok(Math.hypot(matrix[12] - x, matrix[13] - y) < tolerance, matrix.join());
  });
}

test("each kind of parameter has a control, and a drag is one step to undo", async (context) => {
  const scene = `${FRONT}BaseColor { rgb 1 0 0 } # @param paint
Switch { whichChild 0 # @param shown
  Array { numElements1 1 # @param count 1 3
    Cube { width 2 } # @param wide 1 4
  }
}
Sphere { radius 0.1 }
`;
  const page = await start(context, scene, "Parameters");
  const box = await control(page, "wide").boundingBox();
  assert.ok(box);
  await drag(page, [box.x + box.width / 2, box.y + 8], [box.x + box.width, box.y + 8]);
  await has(page, /width 4 }/);
  await undo(page);
  await becomes(() => text(page), scene);
  // What is being typed outlasts a change of its value from elsewhere.
  await control(page, "wide, as a number").fill("9");
  await page.evaluate((at) => ivlab.edit(at, at + 1, "3"), scene.indexOf("2 }"));
  await becomes(() => control(page, "wide").inputValue(), "3");
  await page.keyboard.press("Enter");
  await says(page, "wide takes a number from 1 to 4");
  await control(page, "count").fill("3");
  await page
    .getByLabel("Statistics")
    .getByText(/6 nodes · 4 instances · \d+ triangles · [\d.]+ ms/)
    .waitFor();
  await control(page, "paint").fill("#0000ff");
  await shows(page, BLUE);
  await control(page, "shown").uncheck();
  await shows(page, BLUE, false);

  await placeCursor(page, "radius");
  await button(page, "radius").click();
  await control(page, "radius").fill("0.5");
  await has(page, /Sphere { radius 0.5 } {2}# @param radius 0 1/);
});

test("a generated shape follows its settings, and keeps changes by hand", async (context) => {
  const page = await start(context, HEADER, "Shapes");
  await button(page, "Torus").click();
  await says(page, "1024 triangles");
  await control(page, "Around").fill("8");
  await becomes(() => triangles(page), 256);
  await enter(page, "Around, as a number", "100000");
  await says(page, "the limit is 500000");
  await becomes(() => control(page, "Around, as a number").inputValue(), "8");
  await enter(page, "Around, as a number", "4");
  await says(page, "128 triangles");

  const at = (await text(page)).indexOf("Coordinate3");
  await page.evaluate((at) => ivlab.edit(at, at, "Cube { } "), at);
  await says(page, "changed by hand");
  assert.equal(await triangles(page), 140);
  await button(page, "Discard them").click();
  await becomes(() => triangles(page), 128);

  await button(page, "All shapes").click();
  await button(page, "Height field").click();
  await control(page, "y").fill("x +");
  await says(page, "In y, at character 4");
  await control(page, "y").fill("x + 7");
  await becomes(() => page.evaluate(() => ivlab.info().bounds?.max[1]), 9);
});

test("a Bézier patch's control points can be dragged", async (context) => {
  const page = await start(context, FRONT, "Shapes");
  await button(page, "Bézier patch").click();
  await has(page, /IndexedNurbsSurface/);
  await load(page, await text(page));
  await button(page, "Bezier").click();
  await says(page, "Drag the sixteen");
  await drag(page, await place(page, 0.4, 1.3), await place(page, 1.05, 3.05));
  await has(page, /-0\.4 1\.3 0\.4, +1\.0\d* 3\.0\d* 0\.4,/);
});

test("joints have sliders and limits, and follow a drag or a target", async (context) => {
  const page = await start(context, ARM, "Joints");
  await placeCursor(page, "Cube");
  await enter(page, "Limits of Elbow", "0 2.5");
  await has(page, /# @param elbow 0 2.5/);
  const before = await text(page);
  await drag(page, await place(page, 0, 2.5), await place(page, 1.5, 1));
  await selectionIsAt(page, 1.5, 1, 0.05);
  await undo(page);
  await becomes(() => text(page), before);

  await placeCursor(page, "Cube");
  await button(page, "Reach for…").click();
  await page.mouse.click(...(await place(page, -1, -1.5)));
  await selectionIsAt(page, -1, -1.5, 0.0025);
  await enter(page, "End at", "9 0 0");
  await says(page, "out of reach");
  await control(page, "Shoulder").fill("0");
  await selectionIsAt(page, 0, 2.5, 0.05);
});

test("poses become keys, which can be changed after a reload", async (context) => {
  const page = await start(context, ARM, "Keys");
  await placeCursor(page, "Cube");
  await button(page, "Its joints").click();
  await control(page, "Time on the timeline").fill("2");
  await enter(page, "Shoulder", "-3");
  await control(page, "Time on the timeline").fill("1");
  await selectionIsAt(page, 2.5 * Math.sin(1.5), 2.5 * Math.cos(1.5), 0.001);

  const keyed = await text(page);
  await page.getByText("Saved in this browser").waitFor();
  await reload(page);
  assert.equal(await text(page), keyed);
  await button(page, "Key of Shoulder at 2 s").click();
  await enter(page, "Move these keys to", "3");
  await has(page, /times=0,3/);
  await button(page, "Remove keys").click();
  await becomes(async () => /times=0,/.test(await text(page)), false);
});

test("shapes combine into a solid that follows its operands", async (context) => {
  const scene = `${FRONT}DEF Part Separator {
  BaseColor { rgb 1 0 0 }
  Cube { width 4  height 4 }
  BaseColor { rgb 0 1 0 }
  Sphere { radius 1.5 } # @param hole 0.5 1.9
}
`;
  const page = await start(context, scene, "Solids");
  await placeCursor(page, "Separator");
  await button(page, "Difference").click();
  await has(page, /@solid 1 difference/);
  await button(page, "Change to intersection").click();
  await has(page, /@solid 1 intersection/);

  const before = await text(page);
  await button(page, "Parameters").click();
  await control(page, "hole").fill("0.6");
  await becomes(() => page.evaluate(() => ivlab.info().bounds?.max[1].toFixed(2)), "0.60");
  await undo(page);
  await becomes(() => text(page), before);

  await load(page, scene.replace("Sphere { radius 1.5 }", "Cone { parts SIDES  height 1 }"));
  await shows(page, RED);
  await placeCursor(page, "Separator");
  await button(page, "Solids").click();
  await button(page, "Union").click();
  await says(page, "Cone on line 7 is an open mesh");
});
