// The canvas's tools, viewers and editors, driven with a real pointer.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Page } from "playwright-core";

import {
  BACKENDS,
  becomes,
  BLUE,
  difference,
  eventually,
  GREEN,
  HEADER,
  load,
  looksLike,
  open,
  patch,
  picture,
  RED,
  SHAPES,
  shows,
  text,
} from "./harness";

interface Point {
  x: number;
  y: number;
}

/** A red ball under a turned, stretched and mirrored parent, which it shares with a blue cube. */
const SKEWED = `${HEADER}OrthographicCamera { position 0 0 20  height 12  focalDistance 20 }
Transform { rotation 1 2 3 0.7  scaleFactor -1.4 0.8 1 }
Separator {
  Translation { translation 0.50 0 0 } # où
  BaseColor { rgb 1 0 0 }
  Sphere { }
}
Translation { translation 0 4 0 }
BaseColor { rgb 0 0 1 }
Cube { }
`;

/** The middle of a colour's patch, on the page. */
async function middle(page: Page, channel: number): Promise<Point> {
  const [found, canvas] = [await patch(page, channel), await page.locator("canvas").boundingBox()];
  assert.ok(canvas);
  return { x: canvas.x + found.x, y: canvas.y + found.y };
}

async function click(page: Page, { x, y }: Point): Promise<void> {
  await page.mouse.click(x, y);
}

/** A point on a handle: the middle of its area, or else of its line. */
async function handle(page: Page, name: string): Promise<Point> {
  const selector = `#handles [data-name="${name}"]`;
  await page.locator(selector).first().waitFor({ state: "attached" });
  return page.evaluate(async (selector) => {
    // Handles are drawn anew with each frame, and one may be due.
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    const group = document.querySelector(selector);
    if (!group) throw new Error(`${selector} is gone`);
    const [line, area] = [".line", ".area"].map((part) => group.querySelector<SVGPathElement>(part));
    if (line && area?.getTotalLength() === 0) {
      const place = line.getPointAtLength(line.getTotalLength() * 0.4);
      const { x, y } = new DOMPoint(place.x, place.y).matrixTransform(line.getScreenCTM() ?? undefined);
      return { x, y };
    }
    const { x, y, width, height } = (area ?? group).getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  }, selector);
}

/** Leaves the button down. */
async function pull(page: Page, from: Point, dx: number, dy: number): Promise<void> {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(from.x + dx, from.y + dy, { steps: 3 });
}

async function drag(page: Page, name: string, dx: number, dy: number): Promise<void> {
  await pull(page, await handle(page, name), dx, dy);
  await page.mouse.up();
}

async function choose(page: Page, menu: string, entry: string): Promise<void> {
  await page.getByRole("button", { name: menu, exact: true }).click();
  await page.getByRole("group", { name: menu, exact: true }).getByRole("button", { name: entry }).click();
  if (await page.locator(".backdrop").count()) await page.keyboard.press("Escape");
}

async function undoes(page: Page, expected: string): Promise<void> {
  assert.notEqual(await text(page), expected);
  await page.keyboard.press("ControlOrMeta+z");
  await becomes(() => text(page), expected);
}

const selectedType = (page: Page): Promise<string | undefined> =>
  page.evaluate(() => ivlab.selection()?.type);

for (const backend of BACKENDS) {
  test(`a shape follows the pointer live, and one undo restores the bytes, on ${backend}`, async (t) => {
    const page = await open(t, SKEWED, backend);
    const [ball, cube] = [await middle(page, RED), await middle(page, BLUE)];
    await click(page, ball);
    await page.getByRole("button", { name: "Move", exact: true }).click();
    await pull(page, await handle(page, "Move freely"), 50, 30);
    await eventually(async () => {
      const now = await middle(page, RED);
      assert.ok(Math.hypot(now.x - ball.x - 50, now.y - ball.y - 30) < 1.5, JSON.stringify([ball, now]));
    });
    await page.mouse.up();
    assert.deepEqual(await middle(page, BLUE), cube);
    assert.equal((await text(page)).replace(/translation [-\d. ]+ } #/, "translation 0.50 0 0 } #"), SKEWED);
    await undoes(page, SKEWED);
  });

  test(`each tool writes its field as one step, on ${backend}`, async (t) => {
    const page = await open(t, SHAPES, backend);
    await click(page, await middle(page, RED));
    for (const [tool, name, field] of [
      ["e", "Rotate about Z", /rotation 0 0 1 -?\d/],
      ["r", "Scale along Y", /scaleFactor 1 [\d.]+ 1/],
      ["t", "Move the pivot along X", /center [\d.]+ 0 0/],
      ["Trackball", "Roll the ball", /rotation/],
      ["TabBox", "Stretch the +Y side", /translation 0 [-\d.]+ 0 scaleFactor/],
      ["Jack", "Scale evenly", /scaleFactor ([\d.]+) \1 \1/],
    ] as const) {
      await (tool.length === 1 ? page.keyboard.press(tool) : choose(page, "More tools", tool));
      await drag(page, name, 24, -18);
      assert.match(await text(page), field);
      assert.equal(await selectedType(page), "Sphere");
      await undoes(page, SHAPES);
      await becomes(() => selectedType(page), "Sphere");
    }
  });

  test(`the selection is outlined, a shape under the pointer is tinted, and styles apply, on ${backend}`, async (t) => {
    const page = await open(t, SHAPES, backend);
    const [plain, red, ball] = [await picture(page), await patch(page, RED), await middle(page, RED)];
    await page.mouse.move(ball.x, ball.y);
    await eventually(async () => assert.ok(difference(await picture(page), plain) > 0.01));
    await click(page, ball);
    await eventually(async () => {
      const changed = difference(await picture(page), plain) * plain.width * plain.height;
      assert.ok(changed > 200 && changed < red.count / 2);
    });
    await page.keyboard.press("Escape");
    await choose(page, "Viewer", "Boxes");
    await eventually(async () => assert.ok((await patch(page, RED)).count < red.count / 3));
    await choose(page, "Viewer", "As is");
    await looksLike(page, plain);
    assert.equal(await text(page), SHAPES);
  });
}

test("a click on a handle takes a typed value, Ctrl snaps, and Escape cancels", async (t) => {
  const page = await open(t, SHAPES);
  await click(page, await middle(page, BLUE));
  await page.keyboard.press("w");
  await click(page, await handle(page, "Move along Y"));
  await page.getByRole("textbox", { name: "Move along Y" }).fill("-0.7");
  await page.keyboard.press("Enter");
  await becomes(() => text(page), SHAPES.replace("3 0 0", "3 -0.7 0"));
  await undoes(page, SHAPES);

  await page.keyboard.down("Control");
  await pull(page, await handle(page, "Move along X"), -37, 0);
  await page.keyboard.up("Control");
  assert.match(await text(page), /translation [12](\.(25|5|75))? 0 0/);
  await page.keyboard.press("Escape");
  await page.mouse.move(700, 200);
  await page.mouse.up();
  assert.equal(await text(page), SHAPES);
});

test("a handle says how many instances it changes, and why it cannot", async (t) => {
  const scene = `${HEADER}DEF part Separator { Transform { } BaseColor { rgb 1 0 0 } Cube { } }\nScale { }\nUSE part\n`;
  const page = await open(t, scene);
  await click(page, await middle(page, RED));
  await page.keyboard.press("w");
  const { x, y } = await handle(page, "Move along X");
  await page.mouse.move(x, y);
  await page.getByText("Changes Transform on line 2, which has 2 instances").waitFor();
  await page.evaluate((end) => ivlab.edit(end, end, "Cone {"), scene.length);
  await page.getByText("Fix line 5 of").waitFor();
  assert.equal(await page.locator("#handles g").count(), 0);
});

test("a light is added, found by its icon and dragged", async (t) => {
  const page = await open(t, SHAPES);
  await choose(page, "More tools", "Add a spot light");
  await becomes(() => selectedType(page), "SpotLight");
  const lit = await text(page);
  for (const name of ["Aim the light", "Set the cone's angle"]) {
    await drag(page, name, 15, -15);
    await undoes(page, lit);
  }
  await page.keyboard.press("Escape");
  await becomes(() => selectedType(page), undefined);
  const icon = await handle(page, "SpotLight");
  await drag(page, "SpotLight", 30, 10);
  const moved = await handle(page, "SpotLight");
  assert.ok(Math.hypot(moved.x - icon.x - 30, moved.y - icon.y - 10) < 1);
  await undoes(page, lit);
  await undoes(page, SHAPES);
});

test("the material editor's slider is live, and is one step", async (t) => {
  const page = await open(t, SHAPES);
  await page.setViewportSize({ width: 1200, height: 700 });
  await click(page, await middle(page, GREEN));
  await page.keyboard.press("m");
  const slider = await page.getByRole("slider", { name: "Hue" }).boundingBox();
  assert.ok(slider);
  await pull(page, { x: slider.x + slider.width / 3, y: slider.y + 4 }, -slider.width, 0);
  await shows(page, GREEN, false);
  await page.mouse.up();
  assert.equal(await text(page), SHAPES.replace("rgb 0 1 0", "rgb 1 0 0"));
  await undoes(page, SHAPES);
});

test("the material editor reaches each colour of a list, and leads from a solid to its operands", async (t) => {
  const list = `${HEADER}BaseColor { rgb [ 1 0 0, 0 0 0 ] } Cube { }`;
  const page = await open(t, list);
  await page.getByRole("treeitem", { name: "Cube" }).click();
  await page.keyboard.press("m");
  await page.getByRole("button", { name: "Next colour" }).click();
  await page.getByText("Colour 2 of the list's 2").waitFor();
  await page.getByRole("slider", { name: "Blue" }).fill("1");
  await becomes(() => text(page), list.replace("0 0 0", "0 0 1"));

  const result = "Separator {\n# @solid 1 union from=0 sum=0\nBaseColor { rgb 1 0 0 } Cone { } }";
  await load(page, `${HEADER}Switch { whichChild 1 Separator { Sphere { } Cube { } } ${result} }`);
  await click(page, await middle(page, RED));
  await page.getByRole("button", { name: "Show the operands" }).click();
  await becomes(() => selectedType(page), "Sphere");
  assert.match(await text(page), /whichChild 0/);
});

test("the viewers move the camera, and a view becomes home or a camera in the text", async (t) => {
  const page = await open(t, SHAPES);
  const start = await patch(page, BLUE);
  for (const [viewer, dy] of [
    ["Walk", -70],
    ["Fly", -8],
  ] as const) {
    await choose(page, "Viewer", viewer);
    // The camera stands still while it is looked at, so that a slow machine cannot miss the approach.
    await eventually(async () => {
      await pull(page, await middle(page, BLUE), 0, dy);
      await page.evaluate(async () => {
        for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
      });
      await page.mouse.up();
      assert.ok((await patch(page, BLUE)).count > start.count * 1.1);
    });
    await page.keyboard.press("h");
    await becomes(async () => (await patch(page, BLUE)).count > start.count * 1.05, false);
  }
  await choose(page, "Viewer", "Examine");

  const canvas = await page.locator("canvas").boundingBox();
  assert.ok(canvas);
  for (const key of ["o", "s"]) await page.keyboard.press(key);
  await click(page, await middle(page, RED));
  await eventually(async () => assert.ok(Math.abs((await patch(page, RED)).x - canvas.width / 2) < 4));

  for (const key of ["a", "1"]) await page.keyboard.press(key);
  await page.mouse.move(0, 0);
  await shows(page, RED, false);
  const side = await picture(page);
  for (const key of ["Shift+Alt+KeyH", "2", "h"]) await page.keyboard.press(key);
  await looksLike(page, side);
  await choose(page, "Viewer", "Write this view");
  await load(page, await text(page));
  assert.match(await text(page), /^OrthographicCamera \{/m);
  await looksLike(page, side, 0.003);
  await page.locator("canvas").press("3");
  await shows(page, RED);
  await choose(page, "Viewer", "OrthographicCamera, line 2");
  await looksLike(page, side, 0.003);
});

test("the brackets select the parent, and retrace the way to the child", async (t) => {
  const page = await open(t, SHAPES);
  await click(page, await middle(page, RED));
  await page.keyboard.press("[");
  await becomes(() => selectedType(page), "Separator");
  await page.keyboard.press("]");
  await becomes(() => selectedType(page), "Sphere");
});
