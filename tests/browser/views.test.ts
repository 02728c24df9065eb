// Text, tree and canvas, on each back end.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";

import type { Page } from "playwright-core";

import {
  BACKENDS,
  becomes,
  BLUE,
  difference,
  eventually,
  GREEN,
  HOME,
  isOutline,
  looksLike,
  open,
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

const selected = (page: Page) =>
  page.evaluate(() => {
    const selection = ivlab.selection();
    return selection && [selection.type, ...selection.worldMatrix.slice(12, 15)];
  });

const selectedRow = (page: Page) => page.getByRole("treeitem", { selected: true }).innerText();
const markedText = async (page: Page) => (await page.locator(".selected-head").allInnerTexts()).join("|");

/** Which of the three shapes the selection's outline runs around. */
async function outlined(page: Page, places: { x: number; y: number }[]): Promise<boolean[]> {
  const { data, width } = await picture(page);
  const counts = places.map(() => 0);
  for (let pixel = 0; pixel < data.length / 4; pixel++) {
    if (!isOutline(data, pixel)) continue;
    const distances = places.map(({ x, y }) => Math.hypot(x - (pixel % width), y - pixel / width));
    counts[distances.indexOf(Math.min(...distances))]++;
  }
  return counts.map((count) => count > 100 && count > Math.max(...counts) / 2);
}

for (const backend of BACKENDS) {
  describe(backend, () => {
    test("the picture follows typing, keeps its look while the text is broken, and follows undo", async (t) => {
      const page = await open(t, SHAPES, backend);
      await shows(page, RED);
      await placeCursor(page, "1 0 0 }");
      await page.keyboard.press("Delete");
      await page.keyboard.type("0");
      assert.equal(await text(page), SHAPES.replace("rgb 1", "rgb 0"));
      await shows(page, RED, false);
      await page.keyboard.press("ControlOrMeta+z");
      await becomes(() => text(page), SHAPES);
      await shows(page, RED);

      await placeCursor(page, "3 0 0");
      const whole = await picture(page);
      await page.keyboard.type('"');
      await page.getByRole("list", { name: "Problems" }).getByRole("listitem").first().waitFor();
      await page.locator(".cm-lint-marker-error").first().waitFor();
      await page.locator("[role=treeitem][aria-invalid=true]").first().waitFor();
      await looksLike(page, whole);
      await page.keyboard.press("Backspace");
      await page.getByText("No problems").waitFor();
    });

    test("text, tree and canvas each select in the other two", async (t) => {
      const page = await open(t, SHAPES, backend);
      await shows(page, GREEN);
      const places = [await patch(page, RED), await patch(page, BLUE), await patch(page, GREEN)];

      await placeCursor(page, "here {");
      await becomes(() => selected(page), ["Sphere", 0, 0, 0]);
      await eventually(async () => assert.match(await selectedRow(page), /Sphere/));
      await becomes(() => outlined(page, places), [true, false, false]);

      await page.locator("canvas").click({ position: places[2] });
      await becomes(() => selected(page), ["Cube", 3, 3, 0]);
      await eventually(async () => assert.match(await selectedRow(page), /box\s+Cube\s+USE/));
      await becomes(() => markedText(page), "DEF box Cube|USE box");
      await becomes(() => outlined(page, places), [false, false, true]);

      await page.locator("canvas").click({ position: places[1] });
      await page.locator("canvas").click({ position: { x: 5, y: 5 } });
      await becomes(() => selected(page), null);
      await page.getByRole("treeitem").filter({ hasText: "DEF +1" }).click();
      await becomes(() => selected(page), ["Cube", 3, 0, 0]);
      await becomes(() => markedText(page), "DEF box Cube");
      await becomes(() => outlined(page, places), [false, true, false]);
    });

    test("a link opens with the same text and view in a fresh profile", async (t) => {
      const page = await open(t, SHAPES, backend);
      const before = await picture(page);
      await page.locator("canvas").dragTo(page.locator("canvas"), { targetPosition: { x: 120, y: 260 } });
      await eventually(async () => assert.ok(difference(await picture(page), before) > 0.02));
      const turned = await picture(page);
      await page.getByRole("button", { name: "Share" }).click();
      const link = await page.getByRole("textbox", { name: "Link to this scene" }).inputValue();
      assert.equal(link, await page.evaluate(() => ivlab.shareUrl()));
      assert.equal(new URL(page.url()).hash, new URL(link).hash);

      const other = await visit(await profile(t, backend), link);
      assert.deepEqual(await other.evaluate(() => ivlab.ready), { backend });
      assert.equal(await text(other), SHAPES);
      await looksLike(other, turned);
      await other.getByRole("button", { name: "Home view" }).click();
      await looksLike(other, before);
    });

    test("an idle page draws nothing, and an edit draws one frame", async (t) => {
      const page = await open(t, SHAPES, backend);
      await shows(page, RED);
      const frames = await page.evaluate(async () => {
        const counts = [ivlab.status().frames];
        for (const edits of [false, true]) {
          if (edits) await ivlab.edit(21, 21, " ");
          for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
          counts.push(ivlab.status().frames);
        }
        return counts.map((count) => count - counts[0]);
      });
      assert.deepEqual(frames, [0, 0, 1]);
    });
  });
}

test("both back ends give the same picture", async (t) => {
  const scene = readFileSync("assets/examples/lights.iv", "utf8");
  const [webgpu, webgl2] = [await open(t, scene, "webgpu"), await open(t, scene, "webgl2")];
  const expected = await picture(webgl2);
  assert.ok(
    new Set(new Uint32Array(Uint8Array.from(expected.data).buffer)).size > 1000,
    "the picture is blank",
  );
  await looksLike(webgpu, expected, 0.005);
});

test("without a WebGPU adapter the page falls back to WebGL2", async (t) => {
  const context = await profile(t);
  await context.addInitScript("if (navigator.gpu) navigator.gpu.requestAdapter = async () => null");
  const page = await visit(context, HOME);
  assert.deepEqual(await page.evaluate(() => ivlab.ready), { backend: "webgl2" });
  await page.evaluate((scene) => ivlab.load(scene), SHAPES);
  await shows(page, RED);
});

test("without a GPU the canvas says why, and text and tree work", async (t) => {
  const context = await profile(t);
  await context.addInitScript("HTMLCanvasElement.prototype.getContext = () => null");
  const page = await visit(context);
  assert.deepEqual(await page.evaluate(() => ivlab.ready), { backend: null });
  await page.getByText("neither WebGPU nor WebGL2").waitFor();
  await page.evaluate(() => ivlab.load("Cone {}").then(() => ivlab.edit(0, 4, "Cylinder")));
  await page.getByRole("treeitem", { name: "Cylinder" }).waitFor();
});
