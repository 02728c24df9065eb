// Lessons over a term: previews of scene blocks, namesakes, the browser's Back, clickers, fingers and labels.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Locator, Page } from "playwright-core";

import { becomes, drop, eventually, HEADER, load, profile, reload, text, visit } from "./harness";

const WIDE = { viewport: { width: 1100, height: 560 }, reducedMotion: "reduce" } as const;
const FENCE = "```";

const guide = (page: Page): Locator => page.getByRole("region", { name: "Lesson" });
const step = (page: Page, name: string): Promise<void> =>
  guide(page).getByRole("heading", { name, exact: true, level: 3 }).waitFor();
const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });
const files = (page: Page): Promise<string[]> => page.evaluate(() => ivlab.status().files);
const width = (page: Page): Promise<number> => page.evaluate(() => 2 * (ivlab.info().bounds?.max[0] ?? 0));
const block = (head: string, body: string): string => `${FENCE}${head}\n${body}\n${FENCE}\n`;

async function choose(page: Page, menu: string, name: string): Promise<void> {
  await button(page, menu).click();
  await page.locator(".popup").getByRole("button", { name }).first().click();
}

async function replace(page: Page, old: string, words: string): Promise<void> {
  const at = (await text(page)).indexOf(old);
  await page.evaluate(([from, to, words]) => ivlab.edit(from, to, words), [
    at,
    at + old.length,
    words,
  ] as const);
}

test("a writer's preview draws scene blocks and set values, and saves neither", async (t) => {
  const page = await visit(await profile(t, "webgl2", WIDE));
  await choose(page, "Lessons", "New lesson");
  await step(page, "A first look");
  const before = await files(page);
  const markdown = [
    `# Boxes\n## Plain\n${block("step", "scene: box.iv\nselect: Box")}`,
    `## Wide\n${block("step", "set: width=7")}`,
    `## File\n${block("step", "scene: tower.iv")}`,
    block("scene box.iv", "DEF Box Cube { width 3 # @param width 1 9\n}"),
    block("scene ball.iv", "Sphere { radius 5 }"),
  ].join("");
  await replace(page, await text(page), markdown);
  for (const [title, expected] of [
    ["2. Wide", 7],
    ["3. File", 2],
    ["1. Plain", 3],
  ] as const) {
    await button(page, title).click();
    await becomes(() => width(page), expected);
  }
  await becomes(() => page.evaluate(() => ivlab.selection()?.type), "Cube");
  await replace(page, "width 3", "width 4");
  await becomes(() => width(page), 4);

  await page.getByRole("treeitem", { name: "Box" }).click();
  await page.keyboard.press("Delete");
  await page.getByText("This is the step's preview.").waitFor();
  await page.locator(".cm-line", { hasText: "radius 5" }).click();
  await becomes(() => width(page), 10);

  await page.getByText("Saved in this browser").waitFor({ state: "attached" });
  await reload(page);
  await step(page, "File");
  assert.deepEqual([await files(page), await text(page)], [before, markdown.replace("width 3", "width 4")]);
});

test("namesakes keep their ticks apart, an edition keeps its own, and My scenes names the lesson", async (t) => {
  const homework = (task: string, start: string, target: string): Record<string, string> => ({
    "lesson.md":
      `# Homework\n## Task\n${block("exercise", "start: a.iv\ntarget: b.iv")}${task}\n` +
      block("scene a.iv", start) +
      block("scene b.iv", target),
  });
  const page = await visit(await profile(t, "webgl2", WIDE));
  await drop(page, homework("Make the box wdier.", "Cube { }", "Cube { width 4 }"));
  await step(page, "Task");
  await replace(page, "{ }", "{ width 4 }");
  await button(page, "1. Task (solved)").waitFor();

  await drop(page, homework("Grow the ball.", "Sphere { }", "Sphere { radius 2 }"));
  await guide(page).getByText("Grow the ball.").waitFor();
  await button(page, "1. Task (exercise)").waitFor();
  await drop(page, homework("Make the box wider.", "Cube { }", "Cube { width 4 }"));
  await guide(page).getByText("Make the box wider.").waitFor();
  await button(page, "1. Task (solved)").waitFor();
  assert.match(await text(page), /width 4/);

  await button(page, "Lessons").click();
  const rows = page.locator(".popup").getByRole("button", { name: /^Homework/ });
  await becomes(
    () => rows.allTextContents(),
    ["HomeworkTask: Make the box wider.Done", "HomeworkTask: Grow the ball.Begun"],
  );
  await page.keyboard.press("Escape");
  await button(page, "My scenes").click();
  await page.getByRole("button", { name: /^Homework: Task a\.iv/ }).waitFor();
});

test("Back and Forward lead through the scenes and lessons that were chosen, with their changes", async (t) => {
  const page = await visit(await profile(t, "webgl2", WIDE));
  const first = await text(page);
  await choose(page, "Examples", "Boat and grasper");
  await becomes(() => files(page), ["boat.iv"]);
  await replace(page, "\n", "\n# my boat\n");
  const boat = await text(page);
  await choose(page, "Lessons", "Pivots");
  await step(page, "About the origin");
  await button(page, "Next").click();
  await step(page, "There and back");
  await replace(page, "\n", "\n# my boom\n");
  const boom = await text(page);
  await choose(page, "Examples", "Flag, mate and ship");
  await becomes(() => files(page), ["ship.iv"]);

  await page.goBack();
  await step(page, "There and back");
  await becomes(() => text(page), boom);
  await reload(page);
  await page.goBack();
  await becomes(() => text(page), boat);
  await guide(page).waitFor({ state: "detached" });
  await page.goBack();
  await becomes(() => text(page), first);
  await page.goForward();
  await page.goForward();
  await becomes(() => text(page), boom);
  await page.goForward();
  await becomes(() => files(page), ["ship.iv"]);
});

test("arrow keys turn steps in a presentation, unless the focus is in something that uses them", async (t) => {
  const page = await visit(await profile(t, "webgl2", WIDE));
  await drop(page, { "talk.md": "# Talk\n## One\n## Two\n## Three\n## Four\n" });
  await step(page, "One");
  await page.getByRole("group", { name: "This step" }).press("ArrowRight");
  await choose(page, "Layout", "Presentation mode");
  await page.locator(".presenting").waitFor();
  await button(page, "Layout").press("ArrowDown");
  await step(page, "Two");
  await page.locator("canvas").press("ArrowRight");
  await page.getByRole("textbox", { name: "Scene text" }).press("ArrowRight");
  await page.getByRole("group", { name: "This step" }).press("ArrowRight");
  await step(page, "Three");
  await page.keyboard.press("ArrowLeft");
  await step(page, "Two");
  await page.keyboard.press("ArrowUp");
  await step(page, "One");
});

test("a finger scrolls the tree, and after a long press drags a row or opens its menu", async (t) => {
  const page = await visit(await profile(t, "webgl2", { ...WIDE, hasTouch: true }));
  const rest = "Info { }\n".repeat(40);
  await load(page, `${HEADER}Cube { }\nCone { }\nSphere { }\n${rest}`);
  const session = await page.context().newCDPSession(page);
  const tree = (await page.getByRole("tree").boundingBox())!;
  const { height } = (await page.getByRole("treeitem").first().boundingBox())!;
  const touch = (type: "touchStart" | "touchMove" | "touchEnd", row?: number): Promise<unknown> => {
    const touchPoints = row === undefined ? [] : [{ x: tree.x + 90, y: tree.y + row * height }];
    return session.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  const tip = page.getByText("Slide to move it");

  await touch("touchStart", 2.5);
  await tip.waitFor();
  for (const row of [1.5, 0.8, 0.1]) await touch("touchMove", row);
  await touch("touchEnd");
  const moved = `${HEADER}Sphere { }\nCube { }\nCone { }\n${rest}`;
  await becomes(() => text(page), moved);

  await touch("touchStart", 2.5);
  await tip.waitFor();
  await touch("touchEnd");
  await page.getByRole("group", { name: "Node" }).waitFor();
  await becomes(() => page.evaluate(() => ivlab.selection()?.type), "Cone");
  await page.keyboard.press("Escape");

  // A swipe is sent in one go, so that a slow machine does not make a long press of it.
  await Promise.all([
    touch("touchStart", 4.5),
    ...[4, 3, 2, 1].map((row) => touch("touchMove", row)),
    touch("touchEnd"),
  ]);
  await eventually(async () =>
    assert.ok((await page.getByRole("tree").evaluate((tree) => tree.scrollTop)) > 0),
  );
  assert.equal(await text(page), moved);
});

test("labels keep clear of each other, on the screen and in a saved picture", async (t) => {
  const page = await visit(await profile(t, "webgl2", WIDE));
  const level = (name: string): string => `DEF ${name} Separator { Translation { translation 0.05 0 0 }\n`;
  await load(page, `${HEADER}${["Shoulder", "Elbow", "Wrist"].map(level).join("")}Cube { } } } }`);
  await page.locator(".cm-line", { hasText: "Cube" }).click({ position: { x: 20, y: 5 } });
  await button(page, "Side panel").click();
  await page.getByRole("tab", { name: "Matrices" }).click();
  await button(page, "Frames").click();
  type Box = [text: string, left: number, top: number, right: number, bottom: number];
  const assertApart = (boxes: Box[]): void => {
    const names = boxes.map(([text]) => text).filter((text) => text.length > 1);
    assert.deepEqual(names, ["World", "Shoulder", "Elbow", "Wrist"]);
    for (const [index, a] of boxes.entries())
      for (const b of boxes.slice(0, index))
        assert.ok(a[3] <= b[1] || b[3] <= a[1] || a[4] <= b[2] || b[4] <= a[2], `${a[0]} covers ${b[0]}`);
  };
  const onScreen = (): Promise<Box[]> =>
    page.locator("#labels span:visible").evaluateAll((all) =>
      all.map((span): Box => {
        const { left, top, right, bottom } = span.getBoundingClientRect();
        return [span.textContent, left, top, right, bottom];
      }),
    );
  await eventually(async () => assertApart(await onScreen()));

  const drawn = await page.evaluateHandle(() => {
    const boxes: Box[] = [];
    const pen = OffscreenCanvasRenderingContext2D.prototype;
    pen.fillRect = (x, y, width, height) => void boxes.push(["", x, y, x + width, y + height]);
    pen.fillText = (text) => void (boxes[boxes.length - 1][0] = text);
    return boxes;
  });
  const started = page.waitForEvent("download");
  await choose(page, "Export", "Picture (.png)");
  await page.getByRole("button", { name: "1920 × 1080" }).click();
  await started;
  assertApart(await drawn.jsonValue());
});
