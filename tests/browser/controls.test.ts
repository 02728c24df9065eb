// The tree, the viewer, the animation bar and the scripting interface.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import type { Page } from "playwright-core";

import {
  becomes,
  difference,
  eventually,
  HEADER,
  load,
  looksLike,
  open,
  patch,
  picture,
  profile,
  RED,
  SHAPES,
  shows,
  text,
  visit,
} from "./harness";

const selectedType = (page: Page) => page.evaluate(() => ivlab.selection()?.type);
const status = (page: Page) => page.evaluate(() => ivlab.status());

test("every example opens from the menu without a problem", async (t) => {
  const page = await visit(await profile(t, "webgl2", { reducedMotion: "reduce" }));
  const examples: { file: string; about: string }[] = JSON.parse(
    readFileSync("assets/examples/index.json", "utf8"),
  );
  const source = (file: string) => readFileSync(`assets/examples/${file}`, "utf8");
  assert.equal(await text(page), source(examples[0].file));
  for (const { file, about } of examples) {
    await page.getByRole("button", { name: "Examples" }).click();
    await page.getByRole("button", { name: about }).click();
    await becomes(() => text(page), source(file));
    await becomes(() => page.evaluate(() => ivlab.diagnostics()), []);
  }
});

test("the tree works from the keyboard, and holds only the rows in sight", async (t) => {
  const page = await open(t, `${HEADER}${"Separator { Info {} }\n".repeat(5000)}DEF last Group { Cone {} }`);
  const last = page.getByRole("treeitem", { name: "last" });
  await page.getByRole("treeitem").first().click();
  await page.keyboard.press("End");
  await becomes(() => last.getAttribute("aria-expanded"), "false");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  assert.equal(await selectedType(page), "Cone");
  await page.getByRole("treeitem", { name: "Cone", selected: true }).waitFor();
  await page.keyboard.press("ArrowLeft");
  assert.equal(await selectedType(page), "Group");
  await page.keyboard.press("ArrowLeft");
  await page.getByRole("treeitem", { name: "Cone" }).waitFor({ state: "detached" });
  assert.ok((await page.getByRole("treeitem").count()) < 25);
  await page.getByRole("tree").evaluate((tree) => tree.scrollTo(0, 0));
  await last.waitFor({ state: "detached" });

  await page.keyboard.press("End");
  await last.waitFor();
  await load(page, `${HEADER}DEF first Info {}\n${"Info {}\n".repeat(6000)}`);
  await page.getByRole("treeitem", { name: "first" }).waitFor();
});

test("the mouse pans and zooms, two fingers pinch, and an edit leaves the camera alone", async (t) => {
  const page = await visit(await profile(t, "webgl2", { hasTouch: true }));
  await load(page, `${HEADER}BaseColor { rgb 1 0 0 } Sphere { radius 1 }`);
  await shows(page, RED);
  const home = await picture(page);
  const start = await patch(page, RED);
  const growsBy = (least: number, most: number) =>
    eventually(async () => {
      const ratio = (await patch(page, RED)).count / start.count;
      assert.ok(ratio > least && ratio < most, `the ball's area grew by ${ratio}`);
    });
  const viewAll = async () => {
    await page.getByRole("button", { name: "View all" }).click();
    await looksLike(page, home, 0.001);
  };

  const { x, y } = { x: 690, y: 260 };
  await page.mouse.move(x, y);
  await page.mouse.down({ button: "right" });
  await page.mouse.move(x + 40, y, { steps: 2 });
  await page.mouse.up({ button: "right" });
  await eventually(async () => assert.ok(Math.abs((await patch(page, RED)).x - start.x - 40) < 4));
  await viewAll();
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, 300);
  await growsBy(0.3, 0.5);
  await viewAll();

  const touch = await page.context().newCDPSession(page);
  const fingers = (gap: number) => [-gap, gap].map((offset, id) => ({ x: x + offset, y, id }));
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(80) });
  await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(40) });
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await growsBy(0.2, 0.3);
  await viewAll();

  await page.getByRole("button", { name: "Grid" }).click();
  await eventually(async () => assert.ok(difference(await picture(page), home) > 0.005));
  await page.getByRole("button", { name: "Grid" }).click();
  await page.evaluate(() => ivlab.edit(ivlab.text().length - 3, ivlab.text().length - 2, "0.5"));
  await growsBy(0.2, 0.3);
});

test("the animation bar plays, pauses and scrubs", async (t) => {
  const page = await open(t, SHAPES);
  const bar = page.getByRole("group", { name: "Animation" });
  assert.equal(await bar.count(), 0);
  await load(
    page,
    `${HEADER}Rotor { rotation 0 0 1 0.0001 speed 0.25 } Translation { translation 5 0 0 } Cube {}`,
  );
  const centroid = () =>
    page.evaluate(() =>
      (ivlab.info() as { centroid: number[] }).centroid.map((part) => Math.round(part) + 0),
    );
  assert.deepEqual(await centroid(), [5, 0, 0]);
  assert.equal((await status(page)).playing, false);

  const before = await picture(page);
  await bar.getByRole("slider", { name: "Time" }).fill("1");
  assert.deepEqual(await centroid(), [0, 5, 0]);
  await eventually(async () => assert.ok(difference(await picture(page), before) > 0.05));
  await bar.getByRole("combobox", { name: "Speed" }).selectOption("4");
  await bar.getByRole("button", { name: "Play" }).click();
  await eventually(async () => assert.ok((await status(page)).time > 2));
  await bar.getByRole("button", { name: "Pause" }).click();
  const { time } = await status(page);
  await picture(page);
  assert.equal((await status(page)).time, time);
});

test("scripts count UTF-16 units, may edit straight after a load, and are told of bad ranges", async (t) => {
  const page = await open(t);
  const scene = `${HEADER}# ${"é😀".repeat(3000)}\nCube { widht 4 }`;
  const at = scene.indexOf("widht");
  const seen = await page.evaluate(
    async ({ scene, at }) => {
      await ivlab.load(scene, "wide.iv");
      const places = ivlab.diagnostics().map(({ file, line, column }) => `${file}:${line}:${column}`);
      await ivlab.edit(at, at + 5, "width");
      const refusals = [ivlab.edit(0, 1e6, ""), ivlab.edit(25, 25, "x")].map((edit) =>
        edit.catch((error) => error.name),
      );
      return [places, ivlab.diagnostics(), ivlab.text(), await Promise.all(refusals)];
    },
    { scene, at },
  );
  assert.deepEqual(seen, [
    ["wide.iv:3:8"],
    [],
    scene.replace("widht", "width"),
    ["RangeError", "RangeError"],
  ]);
  await page.getByRole("treeitem", { name: "Cube" }).click();
  const { from, to, file } = (await page.evaluate(() => ivlab.selection())) ?? {};
  assert.deepEqual([from, to, file], [at - 7, scene.length, "wide.iv"]);
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+z");
  assert.equal(await text(page), scene);
});

test("Format lays the text out in one step of the history", async (t) => {
  const scene = `${HEADER}Separator{Cube{width 4} # wide\n}`;
  const page = await open(t, scene);
  await page.getByRole("button", { name: "Format the text" }).click();
  assert.match(await text(page), /^Separator \{\n +Cube \{.*# wide\n\}/ms);
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+z");
  assert.equal(await text(page), scene);
});
