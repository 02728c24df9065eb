// The Graph, Mesh and Bounds tabs.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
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

const CAMERA = "PerspectiveCamera { position 0 0 12 focalDistance 12 }\n";

const side = (page: Page): Locator => page.locator(".side");
const button = (page: Page, name: string): Locator => side(page).getByRole("button", { name, exact: true });
const press = (page: Page, name: string): Promise<void> => button(page, name).first().click();
const selected = (page: Page): Promise<number[] | undefined> =>
  page.evaluate(() => ivlab.selection()?.worldMatrix.slice(12, 15));

async function openTab(context: TestContext, scene: string, name: string): Promise<Page> {
  const options = { viewport: { width: 1300, height: 620 }, reducedMotion: "reduce" } as const;
  const page = await visit(await profile(context, "webgl2", options));
  await load(page, scene);
  await page.getByRole("button", { name: /side panel/i }).click();
  await page.getByRole("tab", { name, exact: true }).click();
  return page;
}

/** Waits for the panel to have some lines: rows with their cells parted by " | ", figures and notes. */
function says(page: Page, ...expected: string[]): Promise<void> {
  return eventually(async () => {
    const lines = await side(page).locator(".line, .figure, .note, .headline").allInnerTexts();
    const found = lines.map((line) => line.trim().replace(/\n+/g, " | ").replace(/\s/g, " "));
    for (const line of expected) assert.ok(found.includes(line), `${line} is not in\n${found.join("\n")}`);
  });
}

async function replace(page: Page, old: string, insert: string): Promise<void> {
  const from = (await text(page)).indexOf(old);
  await page.evaluate((edit) => ivlab.edit(edit.from, edit.to, edit.insert), {
    from,
    to: from + old.length,
    insert,
  });
}

/** Clicks the middle of the pixels of a colour. */
async function clickOn(page: Page, channel: number): Promise<void> {
  await shows(page, channel);
  await page.locator("canvas").click({ position: await patch(page, channel) });
}

test("the graph draws a shared node once, unfolds, folds and follows the selection", async (context) => {
  const page = await openTab(context, SHAPES, "Graph");
  await becomes(() => button(page, "box").count(), 1);
  await press(page, "box");
  await becomes(() => selected(page), [3, 0, 0]);
  await becomes(() => side(page).locator(".node.chosen title").allTextContents(), ["box"]);
  await button(page, "box").press("Enter");
  await becomes(() => selected(page), [3, 3, 0]);
  await clickOn(page, RED);
  await becomes(() => side(page).locator(".node.chosen title").allTextContents(), ["Sphere"]);

  await press(page, "Unfolded tree");
  await becomes(() => button(page, "box").count(), 2);
  await press(page, "Transforms and properties");
  await becomes(() => button(page, "Translation").count(), 2);
  await button(page, "Fold Separator").last().click();
  await becomes(() => button(page, "box").count(), 1);
  await says(page, "Only a part is shown. Click + to open a node.");

  await press(page, "Instance table");
  await replace(page, "3 3 0", "3 4 0");
  await says(page, "2 | box | 1 | 0° | 3 0 0", "3 | box | 1 | 0° | 3 4 0");
  await press(page, "3");
  await becomes(() => selected(page), [3, 4, 0]);
});

test("names stay text in the graph and in its export", async (context) => {
  const name = "a<b>&lt;</g><i>";
  const page = await openTab(context, `${HEADER}Separator { DEF ${name} Cube { } }`, "Graph");
  await becomes(() => side(page).locator("text.title").allTextContents(), ["Separator", name]);
  const started = page.waitForEvent("download");
  await press(page, "Export SVG");
  const svg = await readFile(await (await started).path(), "utf8");
  const read = (svg: string): unknown => {
    const file = new DOMParser().parseFromString(svg, "image/svg+xml");
    return [...file.querySelectorAll("text.title, parsererror, b, i")].map((found) => found.textContent);
  };
  assert.deepEqual(await page.evaluate(read, svg), ["Separator", name]);
});

test("the mesh's lists and the picture lead to each other", async (context) => {
  const page = await openTab(
    context,
    `${HEADER}${CAMERA}Coordinate3 { point [ -2 -1 0, 0 -1 0, 0 1 0, -2 1 0, 2 0 0 ] }
    Normal { vector [ 0 0 1, 0 0 1.5 ] } NormalBinding { value PER_FACE }
    BaseColor { rgb [ 1 0 0, 0 0 1 ] } MaterialBinding { value PER_FACE }
    IndexedFaceSet { coordIndex [ 0, 1, 2, 3, -1, 1, 4, 2 ] }`,
    "Mesh",
  );
  await says(page, "5 | vertices", "6 | edges", "0 | 0 1 2 3 | 0 0 0 0");
  await clickOn(page, BLUE);
  await says(page, "Sum of 3 edges | 0 | 0 | 4", "Unit normal | 0 | 0 | 1");
  await press(page, "0");
  await becomes(() => page.locator("#labels span").allTextContents(), ["1", "v0", "v1", "v2", "v3", "0"]);

  await press(page, "Winding");
  await replace(page, "1, 4, 2", "2, 4, 1");
  await says(page, "1 | shows its back", "Faces whose given normals disagree with Newell's: 1");
  await press(page, "Edges");
  await says(page, "1 ⚠ | 1 2 | 0 1");

  await load(
    page,
    `${HEADER}Coordinate3 { point [ 0 0 0, 1 2 0, 2 0 0 ] }
    NurbsCurve { numControlPoints 3 knotVector [ 0, 0, 0, 1, 1, 1 ] }`,
  );
  await press(page, "Control net");
  await says(page, "1 | 1 2 0 | 1");
});

test("boxes and volumes follow edits, travel in the link, and leave with their tab", async (context) => {
  const turn = "RotationXYZ { axis Z angle 0.7853982 }";
  const scene = `${HEADER}${CAMERA}DEF outer Separator { ${turn}\nDEF inner Separator { ${turn}\nCube { } } }`;
  const page = await openTab(context, scene, "Scene");
  const bare = await picture(page);
  await page.getByRole("tab", { name: "Bounds" }).click();
  await press(page, "Level 2");
  await says(page, "World | 2 × 2 × 2 | ×4");
  await eventually(async () => assert.ok(difference(await picture(page), bare) > 0.005));
  await page.getByRole("tab", { name: "Scene", exact: true }).click();
  await looksLike(page, bare);

  await page.getByRole("tab", { name: "Bounds" }).click();
  await press(page, "Volumes");
  await replace(page, "0.7853982", "0");
  await says(page, "Axis-aligned box | 16 | ×2 | 6", "Oriented box | 8 | ×1 | 9");
  await press(page, "Sphere");
  const copy = await visit(await profile(context), await page.evaluate(() => ivlab.shareUrl()));
  await becomes(() => button(copy, "Sphere").getAttribute("aria-current"), "true");
});

test("what the culling camera cannot see leaves the picture", async (context) => {
  const page = await openTab(context, SHAPES.replace(HEADER, HEADER + CAMERA), "Bounds");
  await shows(page, GREEN);
  const before = await patch(page, GREEN);
  await press(page, "Culling");
  await page.getByRole("slider", { name: "View angle" }).fill("60");
  await says(page, "3 | shapes drawn", "0 | shapes culled", "1 | box test");
  await shows(page, GREEN);
  await becomes(() => page.locator("#labels span").allTextContents(), ["Culling camera"]);
  await page.getByRole("slider", { name: "View angle" }).fill("6");
  await page.getByRole("slider", { name: "Turn" }).fill("-14");
  await says(page, "1 | shape drawn", "2 | shapes culled");
  await shows(page, GREEN, false);
  await press(page, "Boxes");
  await eventually(async () => {
    const after = await patch(page, GREEN);
    assert.ok(Math.hypot(after.x - before.x, after.y - before.y) < 2, "the user's camera is back");
  });
});

test("collisions tell false positives from hits, and count while things move", async (context) => {
  const shuttle = "Shuttle { translation0 1.6 1.6 0 translation1 0 0 0 speed 0.5 }";
  const page = await openTab(
    context,
    `${HEADER}DEF palm Sphere { }\n${shuttle}\nDEF ball Sphere { }`,
    "Bounds",
  );
  await press(page, "Collisions");
  for (const [name, part] of [
    ["ball", "A"],
    ["palm", "B"],
  ]) {
    await placeCursor(page, name);
    await eventually(async () =>
      assert.equal(
        await page.evaluate(() => ivlab.selection()?.from),
        (await text(page)).indexOf(`DEF ${name}`),
      ),
    );
    await press(page, `Keep as ${part}`);
  }
  const time = page.getByRole("slider", { name: "Time" });
  await time.fill("0");
  await press(page, "Reset count");
  await says(page, "A | ball", "B | palm", "False positive: only the boxes touch", "Hits | 1 | 0");
  for (const [seconds, verdict] of [
    ["0.8", "hit"],
    ["2", "false positive"],
    ["2.8", "hit"],
  ]) {
    await time.fill(seconds);
    await says(page, `ball | palm | ${verdict}`);
  }
  await says(page, "Hits | 1 | 2");

  await replace(page, "DEF palm", "Info { }\nDEF palm");
  await says(page, "A | ball", "B | palm");
  await picture(page);
  const copy = await visit(await profile(context), await page.evaluate(() => ivlab.shareUrl()));
  await says(copy, "A | ball", "B | palm");
});

test("the trees divide by depth, and the BSP tree's order follows the eye", async (context) => {
  const scene = `${HEADER}${CAMERA}DEF far Cube { }\nTranslation { translation 0 0 4 }\nDEF near Cube { }`;
  const page = await openTab(context, scene, "Bounds");
  await press(page, "Trees");
  await page.getByRole("slider", { name: "Depth" }).fill("1");
  await says(page, "0 | 1 | 0 | 24");
  await becomes(() => side(page).locator(".line").last().getByRole("cell").nth(1).innerText(), "8");
  await press(page, "Quadtree");
  await becomes(() => side(page).locator(".line").last().getByRole("cell").nth(1).innerText(), "4");

  await press(page, "BSP tree");
  await says(page, "1 | far | 12", "2 | near | 12");
  const both = await picture(page);
  await press(page, "1");
  await eventually(async () => assert.ok(difference(await picture(page), both) > 0.01));
  await replace(page, "0 0 4", "0 0 -4");
  await says(page, "1 | near | 12", "2 | far | 12");
  // The eye goes round to the other side.
  for (
    let key = 0;
    key < 40 && (await side(page).locator(".line").nth(1).innerText()).includes("near");
    key++
  ) {
    await page.locator("canvas").press("ArrowLeft");
    await picture(page);
  }
  await says(page, "1 | far | 12", "2 | near | 12");
});
