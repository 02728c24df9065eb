// The Matrices and Steps tabs.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import type { Locator, Page } from "playwright-core";

import {
  becomes,
  BLUE,
  difference,
  eventually,
  GREEN,
  HEADER,
  load,
  looksLike,
  patch,
  picture,
  placeCursor,
  profile,
  RED,
  SHAPES,
  shows,
  text,
  visit,
} from "./harness";

const ARM = `${HEADER}OrthographicCamera { position 0 0 10 height 12 focalDistance 10 }
DEF Base Separator {
  RotationXYZ { axis Z angle 1.5707964 }
  Translation { translation 3 0 0 }
  DEF Hand Separator {
    Transform { translation 0 2 0 scaleFactor 0.5 0.5 0.5 }
    BaseColor { rgb 1 0 0 }
    Cube { }
  }
}
`;
const WORLD = ["0 −0.5 0 −2", "0.5 0 0 3", "0 0 0.5 0", "0 0 0 1"];

const press = (page: Page, name: string): Promise<void> =>
  page.getByRole("tabpanel").getByRole("button", { name, exact: true }).click();

async function lesson(t: TestContext, scene: string, tab: string, selected?: string): Promise<Page> {
  const page = await visit(await profile(t, "webgl2", { viewport: { width: 1200, height: 640 } }));
  await load(page, scene);
  await page.getByRole("button", { name: "Side panel" }).click();
  await page.getByRole("tab", { name: tab }).click();
  if (selected) await placeCursor(page, selected);
  return page;
}

/** A matrix, row by row. */
const rows = (matrix: Locator): Promise<string[]> =>
  matrix.evaluate(({ children }) =>
    [...children].map((_, row) => [...children].map((column) => column.children[row].textContent).join(" ")),
  );

const terms = (page: Page): Promise<string[]> => page.locator(".formula .term").allTextContents();
const place = (page: Page) =>
  page.evaluate(() =>
    ivlab
      .selection()
      ?.worldMatrix.slice(12, 14)
      .map((value) => Math.round(value) + 0),
  );

test("the chain shows its factors in each notation, follows an edit, and colours text and tree", async (t) => {
  const page = await lesson(t, ARM, "Matrices", "Cube");
  const world = page.locator(".matrix.world");
  await becomes(() => terms(page), ["Rz(90°)", "T(3, 0, 0)", "M[TS]"]);
  assert.deepEqual(await rows(world), WORLD);
  assert.deepEqual(await rows(page.locator(".partial .matrix").first()), WORLD);
  await becomes(
    () => page.locator(".cm-content .tinted.level-2").allTextContents(),
    ["DEF Hand Separator", "Transform"],
  );
  assert.equal(await page.locator(".row.tinted.level-1").count(), 3);

  for (const name of ["Open Transforms", "Rows", "Radians", "3×3", "Symbols"]) await press(page, name);
  await becomes(() => terms(page), ["S(0.5)", "T(0, 2)", "T(3, 0)", "R(1.571)"]);
  assert.deepEqual(await rows(world), ["0 0.5 0", "−0.5 0 0", "−2 3 1"]);
  assert.deepEqual(await rows(page.locator(".matrix.own").last()), [
    "cos θ sin θ 0",
    "−sin θ cos θ 0",
    "0 0 1",
  ]);

  const at = ARM.indexOf("3 0 0");
  await page.evaluate((at) => ivlab.edit(at, at + 1, "4"), at);
  await becomes(async () => (await rows(world))[2], "−2 4 1");

  const copy = await visit(page.context(), await page.evaluate(() => ivlab.shareUrl()));
  await becomes(() => terms(copy), ["S(0.5)", "T(0, 2)", "T(4, 0)", "R(1.571)"]);

  await page.getByRole("button", { name: "Close the side panel" }).click();
  await becomes(() => page.locator(".tinted").count(), 0);
});

test("the presentation mode gives the room of text and tree to the picture and to larger type", async (t) => {
  const page = await lesson(t, ARM, "Matrices", "Cube");
  const widths = () =>
    Promise.all(
      ["canvas", ".matrix.world"].map(async (part) => (await page.locator(part).boundingBox())?.width ?? 0),
    );
  const before = await widths();
  await page.getByRole("button", { name: "Layout" }).click();
  await page.getByRole("button", { name: "Presentation mode" }).click();
  await page.getByRole("tree").waitFor({ state: "hidden" });
  assert.ok((await widths()).every((width, index) => width > before[index] * 1.15));
  await page.getByRole("button", { name: "Close the side panel" }).click();
  await page.getByRole("tree").waitFor();
});

test("the chain follows the clock", async (t) => {
  const page = await lesson(
    t,
    `${HEADER}Shuttle { translation1 4 0 0 speed 0.5 }\nCube { }`,
    "Matrices",
    "Cube",
  );
  await becomes(() => terms(page), ["T(0, 0, 0)"]);
  await page.getByRole("slider", { name: "Time" }).fill("1");
  await becomes(() => terms(page), ["T(4, 0, 0)"]);
});

test("pointing at a factor shows a ghost, and dragging it rewrites the text in one step", async (t) => {
  const page = await lesson(t, ARM, "Matrices", "Cube");
  const [turn, move, hand] = [0, 1, 2].map((index) => page.locator(".formula .term").nth(index));
  await shows(page, BLUE, false);
  await hand.hover();
  await shows(page, BLUE);
  await turn.dragTo(move);
  await becomes(() => terms(page), ["T(3, 0, 0)", "Rz(90°)", "M[TS]"]);
  assert.deepEqual(await place(page), [1, 0]);
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+z");
  await becomes(() => text(page), ARM);
  await placeCursor(page, "Cube");
  await move.press("Shift+ArrowLeft");
  await becomes(() => terms(page), ["T(3, 0, 0)", "Rz(90°)", "M[TS]"]);
});

test("both readings start at the origin, take their own ways, and end at the world matrix", async (t) => {
  const page = await lesson(t, ARM, "Matrices", "Cube");
  await press(page, "Readings");
  const soFar = () => rows(page.locator(".reading .matrix").first());
  await becomes(soFar, WORLD);
  await shows(page, RED);
  const end = await patch(page, RED);
  await press(page, "Start");
  await eventually(async () => assert.ok((await patch(page, RED)).y > end.y + 30));
  await press(page, "Next");
  await becomes(soFar, ["0.5 0 0 0", "0 0.5 0 0", "0 0 0.5 0", "0 0 0 1"]);
  assert.match(await page.locator(".command.doing").innerText(), /Scale by 0.5 from the world's origin/);
  await press(page, "Turtle");
  await becomes(soFar, ["0 −1 0 0", "1 0 0 0", "0 0 1 0", "0 0 0 1"]);
  assert.match(await page.locator(".command.doing").innerText(), /Turn 90° about its own z axis/);
  await press(page, "Both");
  await press(page, "Play");
  await becomes(() => rows(page.locator(".reading .matrix").last()), WORLD);
  await becomes(soFar, WORLD);
  assert.equal(await text(page), ARM);
});

test("a new transform is shown inside and outside a level, and inserted", async (t) => {
  const page = await lesson(t, ARM, "Matrices", "Cube");
  await press(page, "Insert");
  await press(page, "Base");
  const lastColumn = (side: number) =>
    page.locator(".side-of .matrix").nth(side).locator("> div").last().locator("span").allTextContents();
  await becomes(() => lastColumn(0), ["−1", "3", "0", "1"]);
  assert.deepEqual(await lastColumn(1), ["−2", "4", "0", "1"]);
  await page.locator("#labels").getByText("Outside").waitFor();
  await press(page, "Insert inside");
  await becomes(() => text(page), ARM.replace("3 0 0 }\n", "3 0 0 }\n  Translation { translation 1 0 0 }\n"));
  assert.deepEqual(await place(page), [-2, 4]);
  await press(page, "Turn");
  await page.locator(".side-of").first().getByText("z axis").waitFor();
});

test("a link scrolls the text to its selection, and a narrow panel shows every tab", async (t) => {
  const page = await lesson(t, ARM.replace("DEF Base", "\n".repeat(200) + "DEF Base"), "Matrices", "Cube");
  await page.locator(".formula").first().waitFor();
  const copy = await visit(await profile(t), await page.evaluate(() => ivlab.shareUrl()));
  await copy.locator(".cm-line", { hasText: "Cube" }).waitFor();
  const overflow = (tabs: Element) => tabs.scrollWidth - tabs.clientWidth;
  assert.equal(await copy.getByRole("tablist", { name: "Tools" }).evaluate(overflow), 0);
});

test("a clicked point is given in every frame, and a singular frame says so", async (t) => {
  const page = await lesson(t, ARM, "Matrices");
  await press(page, "Frames");
  await shows(page, RED);
  const { x, y } = await patch(page, RED);
  await page.locator("canvas").click({ position: { x, y } });
  const line = (title: string) => page.locator(".coordinates").first().locator(".line", { hasText: title });
  const near = async (title: string, expected: number[], slack: number): Promise<void> => {
    const found = (await line(title).locator(".number").allTextContents()).map((n) =>
      Number(n.replace("−", "-")),
    );
    assert.ok(
      expected.every((value, axis) => Math.abs(found[axis] - value) <= slack),
      `${title}: ${found.join()}`,
    );
  };
  await eventually(() => near("Device", [x, y], 1.5));
  await near("World", [-2, 3, 0.5], 0.1);
  await near("Base", [0, 2, 0.5], 0.1);
  await near("Hand", [0, 0, 1], 0.2);
  await page.locator("#labels").getByText("Hand").waitFor();
  const at = ARM.indexOf("0.5 }");
  await page.evaluate((at) => ivlab.edit(at, at + 3, "0"), at);
  await line("Hand").getByText("singular: no inverse").waitFor();
});

test("the stepper builds up the picture, and the text, the stack and the listing follow", async (t) => {
  const page = await lesson(t, SHAPES, "Steps");
  const said = () => page.locator(".said").innerText();
  const present = () => page.locator(".present").innerText();
  await becomes(said, "Nothing has been visited yet");
  await shows(page, RED, false);
  const empty = await picture(page);
  await press(page, "Into");
  await becomes(() => page.locator(".stack .saved").count(), 1);
  assert.match(await present(), /glPushMatrix/);
  await press(page, "Over");
  await becomes(said, "Leave Separator: pop the state");
  assert.equal(await page.locator(".stack .saved").count(), 0);
  await shows(page, RED);
  await shows(page, BLUE, false);
  await press(page, "Back");
  await becomes(said, "Draw Sphere");
  assert.match(await page.getByRole("treeitem", { selected: true }).innerText(), /Sphere/);

  await placeCursor(page, "Translation { translation 3 3");
  await press(page, "Run to cursor");
  await becomes(async () => (await present()).trim(), "glTranslatef(3, 3, 0);");
  assert.deepEqual(await rows(page.locator(".matrix.current")), ["1 0 0 3", "0 1 0 3", "0 0 1 0", "0 0 0 1"]);
  await shows(page, BLUE);
  await shows(page, GREEN, false);
  const copy = await visit(page.context(), await page.evaluate(() => ivlab.shareUrl()));
  await becomes(() => copy.locator(".said").innerText(), "Multiply the matrix by Translation");
  await copy.close();

  await press(page, "Fast");
  await press(page, "Play");
  await becomes(said, "The traversal is complete");
  await shows(page, GREEN);
  assert.ok(difference(await picture(page), empty) > 0.01);
  await press(page, "Start");
  await looksLike(page, empty, 0.001);
});

test("why names a colour that leaks out of an earlier group", async (t) => {
  const scene = `${HEADER}Material { }\nDEF Paint Group { BaseColor { rgb 0 1 0 } }\nSeparator { Scale { } }\nCube { }\n`;
  const page = await lesson(t, scene, "Steps", "Cube");
  await press(page, "Why here, why this colour?");
  await page.getByText("No transform moves it.").waitFor();
  await becomes(() => page.locator(".cause .leak").allTextContents(), ["leaks out of the Group Paint"]);
});
