// The editor's screenful: what a jump builds, and what stays in sight.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { becomes, eventually, HEADER, load, open, placeCursor } from "./harness";

const PART = "Separator {\n  Material { diffuseColor 1 0 0 }\n  RotationXYZ { angle 1 }\n}\n";
const SCENE = `${HEADER}${PART.repeat(500)}Cube { }\n${PART.repeat(500)}`;

/** How far the lines that exist reach above and below the editor's pane, in pixels. */
const margins = (page: Page): Promise<number[]> =>
  page.evaluate(() => {
    const pane = document.querySelector(".cm-scroller")!.getBoundingClientRect();
    const lines = [...document.querySelectorAll(".cm-line")]
      .map((line) => line.getBoundingClientRect())
      .filter(({ top }) => Math.abs(top - pane.top) < 2500);
    return [pane.top - lines[0].top, lines.at(-1)!.bottom - pane.bottom];
  });

const scrollBy = (page: Page, by: number): Promise<void> =>
  page.evaluate((by) => void (document.querySelector(".cm-scroller")!.scrollTop += by), by);

test("a jump builds one adorned screen, and scrolling on builds ahead", async (t) => {
  const page = await open(t, SCENE);
  await page.locator(".editor .swatch").first().waitFor();
  const isOneScreen = async () => assert.ok((await margins(page)).every((gap) => gap >= 0 && gap < 100));
  await scrollBy(page, 20_000);
  await eventually(isOneScreen);
  for (const part of [".swatch", ".degrees", ".fold", ".token-type"])
    assert.ok((await page.locator(`.editor ${part}`).count()) >= 4, part);

  await scrollBy(page, 100);
  await eventually(async () => assert.ok((await margins(page))[1] > 400));

  await page.locator("canvas").click();
  await page.locator(".selected-head", { hasText: "Cube" }).waitFor();
  await eventually(isOneScreen);
});

test("a jump settles in a text that is taller than the browser allows", async (t) => {
  const page = await open(t, `${HEADER}${"#\n".repeat(900_000)}`);
  const warnings: string[] = [];
  page.on("console", (message) => warnings.push(...(message.text().match(/Measure loop|Viewport/) ?? [])));
  await page.locator(".cm-foldGutter").waitFor();
  for (const by of [2e6, 3e6, -4e6]) {
    const before = await page.locator(".cm-lineNumbers").innerText();
    await scrollBy(page, by);
    await becomes(async () => (await page.locator(".cm-lineNumbers").innerText()) === before, false);
    assert.ok((await margins(page)).every((gap) => gap >= 0 && gap < 100));
  }
  assert.deepEqual(warnings, []);
});

test("the selection follows typing into a new node, and the cursor stays in sight", async (t) => {
  const page = await open(t, `${HEADER}${"\n".repeat(14)}Cube { }`);
  await placeCursor(page, "Cube");
  await page.keyboard.type("Sphere { radius 2");
  await becomes(() => page.evaluate(() => ivlab.selection()?.type), "Sphere");
  await page.keyboard.type(" a 1 b 2 c 3 d 4");
  await eventually(async () => {
    const [cursor, pane] = await Promise.all(
      [".cm-cursor-primary", ".cm-scroller"].map((part) => page.locator(part).boundingBox()),
    );
    assert.ok(cursor!.y >= pane!.y && cursor!.y + cursor!.height <= pane!.y + pane!.height + 1);
  });
});

test("a list that starts folded shows its mark, whatever the line ends", async (t) => {
  const page = await open(t);
  const scene = `${HEADER}Coordinate3 { point [\n${"  0.125 0.25 0.5,\n".repeat(1000)}] }\nPointSet { }\n`;
  for (const lineEnd of ["\n", "\r\n"]) {
    await load(page, HEADER);
    await page.locator(".cm-foldPlaceholder").waitFor({ state: "detached" });
    await load(page, scene.replaceAll("\n", lineEnd));
    await becomes(() => page.locator(".cm-foldPlaceholder").allTextContents(), ["1,001 lines"]);
  }
});
