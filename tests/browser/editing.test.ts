// The tree's gestures, the inspector and the editor's helps, with a real pointer and keyboard.

import assert from "node:assert/strict";
import { describe, test, type TestContext } from "node:test";

import type { Locator, Page } from "playwright-core";

import {
  type Backend,
  BACKENDS,
  becomes,
  BLUE,
  difference,
  drop,
  eventually,
  GREEN,
  HEADER,
  load,
  looksLike,
  open,
  patch,
  picture,
  placeCursor,
  RED,
  SHAPES,
  shows,
  text,
} from "./harness";

const row = (page: Page, index: number) => page.getByRole("treeitem").nth(index);
const holds = (page: Page, expected: string) => becomes(() => text(page), expected);
const undo = (page: Page) => page.keyboard.press("ControlOrMeta+z");

/** Opens a scene, and waits for the editor's helps. */
async function start(test: TestContext, scene: string, backend?: Backend): Promise<Page> {
  const page = await open(test, scene, backend);
  await page.locator(".cm-foldGutter").waitFor();
  return page;
}

/** Presses the button in the middle of an element, and tells where. */
/** Presses in an element's middle, or some pixels from its left edge. */
async function grab(page: Page, element: Locator, inset?: number): Promise<{ x: number; y: number }> {
  const { x, y, width, height } = (await element.boundingBox())!;
  const middle = { x: x + (inset ?? width / 2), y: y + height / 2 };
  await page.mouse.move(middle.x, middle.y);
  await page.mouse.down();
  return middle;
}

async function command(page: Page, title: string): Promise<void> {
  await page.keyboard.press("ControlOrMeta+k");
  await answer(page, title);
}

async function answer(page: Page, words: string): Promise<void> {
  await page.getByRole("dialog").getByRole("combobox").fill(words);
  await page.keyboard.press("Enter");
}

for (const backend of BACKENDS) {
  describe(backend, () => {
    test("a dragged number changes the picture live, as one step, and Escape takes it back", async (t) => {
      const page = await start(t, SHAPES, backend);
      const before = await patch(page, BLUE);
      const three = page.locator(".token-number", { hasText: /^3 0 0/ }).first();
      await page.keyboard.down("Alt");
      let from = await grab(page, three, 3);
      await page.mouse.move(from.x - 15, from.y, { steps: 3 });
      await eventually(async () => assert.ok((await patch(page, BLUE)).x < before.x - 3));
      // A pause longer than the history's own must not split the step.
      await page.waitForTimeout(600);
      await page.mouse.move(from.x - 30, from.y, { steps: 3 });
      await page.mouse.up();
      const moved = SHAPES.replace("3 0 0", "2.0 0 0");
      await holds(page, moved);

      from = await grab(page, page.locator(".token-number", { hasText: "2.0" }), 10);
      await page.mouse.move(from.x + 30, from.y, { steps: 3 });
      await page.keyboard.up("Alt");
      await holds(page, SHAPES.replace("3 0 0", "3.0 0 0"));
      await page.keyboard.press("Escape");
      await page.mouse.move(from.x + 60, from.y);
      await page.mouse.up();
      await holds(page, moved);
      await undo(page);
      await holds(page, SHAPES);
    });

    test("a row that is dragged with Shift keeps its pose and its colour", async (t) => {
      const page = await start(t, SHAPES, backend);
      const before = await picture(page);
      const target = (await row(page, 3).boundingBox())!;
      const dragBall = async () => {
        const from = await grab(page, row(page, 2));
        await page.mouse.move(from.x, target.y + target.height / 2, { steps: 4 });
        await page.locator(".drop.into").waitFor();
        await page.mouse.up();
        await eventually(async () => assert.notEqual(await text(page), SHAPES));
        await page.keyboard.up("Shift");
        await page.keyboard.press("Escape");
      };
      await dragBall();
      await holds(
        page,
        SHAPES.replace("  Sphere { }\n", "").replace("Cube { }\n", "Cube { }\n  Sphere { }\n"),
      );
      await shows(page, RED, false);
      await undo(page);
      await holds(page, SHAPES);
      await page.keyboard.down("Shift");
      await dragBall();
      assert.match(await text(page), /Transform \{ translation -3 0 0 \}\n {4}Sphere/);
      await looksLike(page, before, 0.002);
    });
  });
}

test("the tree's keys and menu change the text, and each is undone to the byte", async (t) => {
  const page = await start(t, SHAPES);
  const cube = "  DEF box Cube { }\n";
  const cases: [() => Promise<void>, string][] = [
    [() => page.keyboard.press("Delete"), SHAPES.replace(cube, "").replace("  USE box\n", cube)],
    [() => page.keyboard.press("ControlOrMeta+d"), SHAPES.replace(cube, `${cube}  DEF box2 Cube { }\n`)],
    [
      () => page.keyboard.press("Shift+H"),
      SHAPES.replace(cube, "  DEF hidden Switch { DEF box Cube { } }\n"),
    ],
    [() => page.keyboard.press("F2").then(() => answer(page, "crate")), SHAPES.replaceAll("box", "crate")],
    [
      () => page.keyboard.press("n").then(() => answer(page, "cone")),
      SHAPES.replace(cube, `${cube}  Cone { }\n`),
    ],
    [
      () => page.keyboard.press("ControlOrMeta+c").then(() => page.keyboard.press("ControlOrMeta+Shift+v")),
      SHAPES.replace(cube, `${cube}  USE box\n`),
    ],
    [
      () => page.keyboard.press("Alt+ArrowUp"),
      SHAPES.replace(cube, "").replace("  BaseColor { rgb 0 0", `${cube}$&`),
    ],
    [
      async () => {
        await row(page, 5).click({ modifiers: ["Shift"] });
        await row(page, 5).click({ button: "right" });
        await page.getByRole("group", { name: "Node" }).getByRole("button", { name: "Group" }).click();
      },
      SHAPES.replace(
        `  BaseColor { rgb 0 0 1 }\n${cube}`,
        `  Separator {\n    BaseColor { rgb 0 0 1 }\n  ${cube}  }\n`,
      ),
    ],
  ];
  for (const [gesture, expected] of cases) {
    await page.getByRole("button", { name: "Find a node…" }).click();
    await answer(page, "box");
    await becomes(() => page.evaluate(() => ivlab.selection()?.type), "Cube");
    await page.getByRole("tree").focus();
    await gesture();
    await holds(page, expected);
    await undo(page);
    await holds(page, SHAPES);
  }
});

test("the inspector edits a shared node, makes it unique, and leads to what it inherits", async (t) => {
  const page = await start(t, SHAPES);
  await page.setViewportSize({ width: 1200, height: 600 });
  await row(page, 10).click();
  await page.getByRole("button", { name: "Side panel" }).click();
  await page.getByText("changes 2 instances").waitFor();
  const width = page.getByRole("textbox", { name: "width" });
  const from = await grab(page, width);
  await page.mouse.move(from.x - 30, from.y, { steps: 5 });
  await page.mouse.up();
  await holds(page, SHAPES.replace("Cube { }", "Cube { width 1 }"));
  await undo(page);
  await holds(page, SHAPES);

  await page.getByRole("button", { name: "Make unique" }).click();
  await page.getByText("changes 2 instances").waitFor({ state: "detached" });
  await width.click();
  await page.keyboard.type("wide\n");
  await page.getByRole("status").getByText("is not a number").waitFor();
  assert.equal(await width.inputValue(), "2");
  await width.fill("0.5");
  await page.keyboard.press("Enter");
  await holds(page, SHAPES.replace("USE box", "DEF box2 Cube { width 0.5 }"));
  await page.getByRole("button", { name: "Reset width" }).click();
  await command(page, "extract");
  await answer(page, "box");
  await holds(page, SHAPES);

  await page.getByRole("button", { name: "BaseColor, line 13" }).click();
  await page.getByRole("tabpanel").locator("[type=color]").first().fill("#0000ff");
  await holds(page, SHAPES.replace("rgb 0 1 0", "rgb 0 0 1"));
  await shows(page, GREEN, false);
});

test("a gesture on a file that is not open edits that file, and broken text is left alone", async (t) => {
  const page = await start(t, SHAPES);
  const [main, part] = [`${HEADER}File { name "part.iv" }\n`, `${HEADER}Cube { }\r\n`];
  await drop(page, { "main.iv": main, "part.iv": part });
  await page.getByRole("treeitem", { name: /^Cube/ }).click();
  await page.getByRole("tab", { name: "main.iv" }).click();
  await holds(page, main);
  await command(page, "duplicate");
  await holds(page, `${HEADER}Cube { }\nCube { }\r\n`);
  await undo(page);
  await holds(page, part);

  const broken = `${HEADER}Group { Cube { width } }\n`;
  await load(page, broken);
  await row(page, 0).click();
  await page.keyboard.press("Delete");
  await page.getByRole("status").getByText("Fix line 2 of scene.iv first").waitFor();
  assert.equal(await text(page), broken);
});

test("typing is completed, explained and fixed", async (t) => {
  const page = await start(t, HEADER);
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+End");
  await page.keyboard.type("RotationX");
  await page.getByRole("option", { name: "RotationXYZ" }).waitFor();
  // The list ignores keys for its first moment.
  await page.waitForTimeout(150);
  await page.keyboard.press("Enter");
  await page.keyboard.type("90");
  await holds(page, `${HEADER}RotationXYZ { angle 90 axis X }`);
  await page.locator(".hint").hover();
  await page.getByRole("button", { name: "Write 90° as 1.5708" }).click();
  await holds(page, `${HEADER}RotationXYZ { angle 1.5708 axis X }`);
  await becomes(() => page.locator(".degrees").getAttribute("data-text"), "90°");
  await placeCursor(page, "5708");
  await page.keyboard.press("Alt+ArrowUp");
  await page.keyboard.press("Alt+Shift+ArrowDown");
  await holds(page, `${HEADER}RotationXYZ { angle 1.4808 axis X }`);
  const value = (await page.locator(".token-constant", { hasText: "X" }).boundingBox())!;
  await page.mouse.move(value.x - 3 * value.width, value.y + value.height / 2);
  await page.locator(".help").getByText("X, Y, Z").waitFor();

  await load(page, "cube { }\n");
  await page.getByRole("button", { name: "Add the header" }).click();
  await placeCursor(page, "cube");
  await page.keyboard.press("ControlOrMeta+.");
  await answer(page, "");
  await holds(page, `${HEADER}Cube { }\n`);
});

test("names are followed, colours are picked, and text is replaced", async (t) => {
  const page = await start(t, SHAPES);
  const line = () =>
    page.evaluate(() => getSelection()?.anchorNode?.parentElement?.closest(".cm-line")?.textContent);
  await placeCursor(page, "USE box");
  await page.keyboard.press("F12");
  await becomes(line, "  DEF box Cube { }");
  await page.keyboard.press("Shift+F12");
  await answer(page, "use");
  await becomes(line, "  USE box");
  await page.locator(".editor .swatch").first().click();
  await page.locator(".editor .swatch input").fill("#ff8000");
  await page.keyboard.press("Escape");
  await holds(page, SHAPES.replace("rgb 1 0 0", "rgb 1 0.5 0"));
  await command(page, "find and replace");
  await page.getByRole("textbox", { name: "Find" }).pressSequentially("Separator");
  await page.getByRole("textbox", { name: "Replace" }).pressSequentially("Group");
  await page.getByRole("button", { name: "replace all" }).click();
  await holds(page, SHAPES.replace("rgb 1 0 0", "rgb 1 0.5 0").replaceAll("Separator", "Group"));
  await page.keyboard.press("F1");
  await page.getByRole("tabpanel").getByText("Make unique").waitFor();
});

test("a huge list starts folded, and the cursor in coordIndex lights up its face", async (t) => {
  const points = `0 0 0, 1 0 0, 1 1 0, 0 1 0,\n${"0 0 0,\n".repeat(5000)}`;
  const scene = `${HEADER}IndexedFaceSet {\n coordIndex [ 0 1 2 -1 0 2 3 -1 ]\n vertexProperty VertexProperty { vertex [ ${points}] }\n}\n`;
  const page = await start(t, scene);
  await page.getByText("5,001 lines").waitFor();
  await placeCursor(page, "coordIndex");
  await page.getByRole("treeitem", { selected: true }).waitFor();
  const plain = await picture(page);
  await placeCursor(page, "3 -1");
  await becomes(() => page.locator("#labels span").allInnerTexts(), ["0", "2", "3"]);
  await eventually(async () => assert.ok(difference(await picture(page), plain) > 0.02));
  await page.getByText("5,001 lines").click();
  await page.getByText("0 0 0,", { exact: true }).first().waitFor();
  await page.locator(".fold.open").nth(1).click();
  await page.getByText("5,003 lines").or(page.getByText("5,001 lines")).waitFor();
  assert.equal(await text(page), scene);
});
