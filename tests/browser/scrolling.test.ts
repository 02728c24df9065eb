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

const isInSight = (page: Page, ...parts: [part: string, pane: string]): Promise<void> =>
  eventually(async () => {
    const [part, pane] = await Promise.all(parts.map((each) => page.locator(each).boundingBox()));
    assert.ok(part!.y >= pane!.y && part!.y + part!.height <= pane!.y + pane!.height + 1);
  });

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
  await isInSight(page, ".cm-cursor-primary", ".cm-scroller");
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

/** The greatest distance between a line in sight and its number, in pixels. */
const drift = (page: Page): Promise<number> =>
  page.evaluate(() => {
    const [lines, numbers] = [".cm-line", ".cm-lineNumbers .cm-gutterElement:not(:first-child)"].map((part) =>
      [...document.querySelectorAll(part)].map((each) => each.getBoundingClientRect().top),
    );
    return Math.max(...lines.map((top, index) => (top < innerHeight ? Math.abs(top - numbers[index]) : 0)));
  });

test("a very tall text opens at its top, with each number beside its line", async (t) => {
  const page = await open(t, SCENE);
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.locator("canvas").click();
  await page.locator(".selected-head", { hasText: "Cube" }).waitFor();
  await page.getByRole("button", { name: "Side panel" }).click({ clickCount: 2 });
  await load(page, `${HEADER}${"#\n".repeat(600_000)}Cone { }\n${"#\n".repeat(300_000)}`);
  await page.locator(".cm-line", { hasText: /^#$/ }).first().waitFor();
  await becomes(() => page.locator(".cm-scroller").evaluate((pane) => pane.scrollTop), 0);
  await eventually(async () => assert.ok((await drift(page)) < 2));
  await page.getByRole("button", { name: "Layout" }).click();
  await page.getByRole("button", { name: "Presentation mode" }).click();
  await page.locator(".presenting").waitFor();
  await eventually(async () => assert.ok((await drift(page)) < 2));
  await page.locator("canvas").click();
  await isInSight(page, ".selected-head", ".cm-scroller");
  await eventually(async () => assert.ok((await drift(page)) < 2));
});

test("text and tree keep the selection in sight when the side panel takes their room", async (t) => {
  const page = await open(t);
  await page.setViewportSize({ width: 1280, height: 720 });
  await load(page, `${HEADER}${"Info { }\n".repeat(22)}Cube { }\n${"Info { }\n".repeat(40)}`);
  await page.getByRole("treeitem", { name: "Cube" }).click();
  await page.locator(".selected-head").waitFor();
  await page.getByRole("button", { name: "Side panel" }).click();
  await page.getByRole("tabpanel").waitFor();
  await eventually(async () => assert.ok((await page.getByRole("tree").boundingBox())!.height < 400));
  await isInSight(page, ".selected-head", ".cm-scroller");
  await isInSight(page, "[role=treeitem][aria-selected=true]", "[role=tree]");
});

test("a lesson's step shows its selection in the text, however little room that has", async (t) => {
  const page = await open(t);
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.evaluate(() => (location.hash = "#lesson=primitives&step=2"));
  await page.getByRole("tabpanel", { name: "Bounds" }).waitFor();
  await eventually(async () => assert.ok((await page.locator(".cm-scroller").boundingBox())!.height < 300));
  await isInSight(page, ".selected-head", ".cm-scroller");
});
