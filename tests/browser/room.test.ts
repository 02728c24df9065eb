// The layout on a laptop, a projector and a phone, and use by keyboard alone.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import type { Page } from "playwright-core";

import {
  becomes,
  eventually,
  GREEN,
  HOME,
  load,
  patch,
  profile,
  SHAPES,
  shows,
  text,
  visit,
} from "./harness";

const laptop = async (t: TestContext): Promise<Page> =>
  visit(await profile(t, "webgl2", { viewport: { width: 1280, height: 640 } }));
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const box = async (page: Page, selector: string) => (await page.locator(selector).first().boundingBox())!;
const panes = (page: Page): Promise<(string | null)[]> =>
  page.locator(".pane:visible").evaluateAll((all) => all.map((pane) => pane.ariaLabel));
const typeSize = (page: Page, selector: string): Promise<number> =>
  page
    .locator(selector)
    .first()
    .evaluate((element) => parseFloat(getComputedStyle(element).fontSize));
const hasFocus = (page: Page, name: string): Promise<void> =>
  eventually(async () => {
    const focus = await page.evaluate(() => {
      const { ariaLabel, role, textContent } = document.activeElement!;
      return ariaLabel ?? (role === "tree" ? role : textContent);
    });
    assert.ok(focus?.startsWith(name), `${focus?.slice(0, 40)} has the focus, not ${name}`);
  });

async function choose(page: Page, entry: string): Promise<void> {
  await button(page, "Layout").click();
  await page.locator(".popup").getByRole("button", { name: entry }).click();
}

test("the tree goes under the text when room is short, and any view but the last can be hidden", async (t) => {
  const page = await laptop(t);
  await load(page, `${SHAPES}DEF ${"long".repeat(30)} Cone { }`);
  await button(page, "Side panel").click();
  await eventually(async () => {
    const [editor, tree] = [await box(page, ".editor"), await box(page, ".tree")];
    assert.ok(tree.y > editor.y + editor.height && tree.width > 400 && editor.width > 400);
  });
  await page.getByRole("tree").press("End");
  const name = page.locator(".row .name", { hasText: "long" });
  assert.equal(await name.evaluate((name) => getComputedStyle(name).textOverflow), "ellipsis");
  assert.equal(await page.getByRole("tree").evaluate((tree) => tree.scrollWidth - tree.clientWidth), 0);

  for (const entry of ["Side panel", "Show the picture", "Show the tree", "Show the text"])
    await choose(page, entry);
  await becomes(() => panes(page), ["Text"]);
  assert.equal((await box(page, ".editor")).width, 1280);
  await choose(page, "Show the picture");
  await shows(page, GREEN);
});

test("the presentation mode enlarges all type, travels in links, and outlasts other scenes", async (t) => {
  const page = await laptop(t);
  await load(page, SHAPES);
  await page.locator("canvas").press("Shift+L");
  await becomes(() => typeSize(page, ".cm-line"), 18);
  await button(page, "Larger type").click();
  await becomes(() => Promise.all([typeSize(page, ".cm-line"), typeSize(page, ".row")]), [21, 22.75]);
  await page.getByRole("treeitem", { name: "Sphere" }).click();
  await becomes(() => page.evaluate(() => ivlab.selection()?.type), "Sphere");
  await button(page, "Full screen").click();
  await becomes(() => page.evaluate(() => document.fullscreenElement !== null), true);
  await button(page, "Full screen").click();

  await button(page, "Side panel").click();
  await becomes(() => panes(page), ["Picture", "Side panel"]);
  const slide = await visit(page.context(), await page.evaluate(() => ivlab.shareUrl()));
  await becomes(() => panes(slide), ["Picture", "Side panel"]);
  assert.ok((await typeSize(slide, "[role=tabpanel]")) > 24);

  await button(slide, "Presentation mode").click();
  await becomes(() => typeSize(slide, ".cm-line"), 12);
  await page.goto(await slide.evaluate(() => ivlab.shareUrl()));
  await button(page, "Close the side panel").click();
  await becomes(() => typeSize(page, ".cm-line"), 21);
});

test("in a presentation, a clicker scrolls through a long step before it leaves it", async (t) => {
  const page = await visit(
    await profile(t, "webgl2", { viewport: { width: 1280, height: 640 } }),
    `${HOME}#lesson=inside-outside`,
  );
  const body = page.getByRole("group", { name: "This step" });
  const title = () => body.getByRole("heading", { level: 3 }).innerText();
  const first = await title();
  await body.press("Shift+L");
  await page.locator(".presenting").waitFor();
  const isRead = () =>
    body.evaluate(
      (body) =>
        body.lastElementChild!.getBoundingClientRect().bottom <= body.getBoundingClientRect().bottom + 1,
    );
  assert.equal(await isRead(), false);
  for (let presses = 0; !(await isRead()); presses++) {
    assert.ok(presses < 5);
    await page.keyboard.press("PageDown");
    assert.equal(await title(), first);
  }
  await page.keyboard.press("PageDown");
  await eventually(async () => assert.notEqual(await title(), first));
});

test("a phone shows the picture and one pane, upright and on its side", async (t) => {
  const options = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
  const page = await visit(await profile(t, "webgl2", options), HOME);
  await load(page, SHAPES);
  /** The controls that are too small for a finger, or not wholly on the screen. */
  const misfits = (selector: string): Promise<string[]> =>
    page.locator(selector).evaluateAll((all) =>
      all
        .filter((element) => {
          const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
          return (
            left < 0 || top < 0 || right > innerWidth || bottom > innerHeight || Math.min(width, height) < 36
          );
        })
        .map((element) => element.outerHTML.slice(0, 100)),
    );

  for (const [width, height] of [
    [390, 844],
    [844, 390],
  ]) {
    await page.setViewportSize({ width, height });
    await becomes(() => misfits("button:visible"), []);
    assert.deepEqual(await page.evaluate(() => [innerWidth, document.documentElement.scrollWidth]), [
      width,
      width,
    ]);
    for (const menu of await page.locator(".menu > button").all()) {
      await menu.tap();
      await page.locator(".popup, dialog[open]").waitFor();
      assert.deepEqual(await misfits(".popup, dialog[open]"), []);
      await page.keyboard.press("Escape");
    }
  }

  await page.setViewportSize(options.viewport);
  assert.deepEqual(await panes(page), ["Text", "Picture"]);
  await page.locator(".cm-line").last().tap();
  await page.keyboard.type("# by phone");
  assert.match(await text(page), /# by phone/);
  await button(page, "Undo").tap();
  await becomes(() => text(page), SHAPES);

  await button(page, "Tree").tap();
  const [green, canvas] = [await patch(page, GREEN), await box(page, "canvas")];
  await page.touchscreen.tap(canvas.x + green.x, canvas.y + green.y);
  await page.getByRole("treeitem", { name: "USE", selected: true }).waitFor();
  await button(page, "Tools").tap();
  await becomes(() => panes(page), ["Picture", "Side panel"]);
  // An iPhone zooms in on smaller type.
  for (const field of [".cm-content", ".side input"]) assert.ok((await typeSize(page, field)) >= 16);
  await button(page, "Tools").tap();
  await becomes(() => panes(page), ["Picture"]);
});

test("the keyboard alone reaches panes, menus, tabs and splitters, and the focus is never lost", async (t) => {
  const page = await laptop(t);
  const press = async (key: string, name: string): Promise<void> => {
    await page.keyboard.press(key);
    await hasFocus(page, name);
  };
  for (const name of ["File", "Scene text", "tree", "The scene"]) await press("F6", name);
  assert.equal(
    await page.locator(".stage").evaluate((stage) => getComputedStyle(stage, "::after").borderWidth),
    "2px",
  );
  await press("Shift+Tab", "Width of the tree");
  const { width } = await box(page, ".tree");
  await page.keyboard.press("ArrowRight");
  await eventually(async () => assert.ok((await box(page, ".tree")).width > width + 20));

  await button(page, "File").focus();
  await press("ArrowDown", "New scene");
  await press("ArrowDown", "Open files");
  await press("Escape", "File");
  await press("Enter", "New scene");
  await page.keyboard.press("End");
  await page.keyboard.press("Tab");
  await becomes(() => page.locator(".popup").count(), 0);

  await button(page, "Node actions").focus();
  await press("Enter", "Add");
  await press("Escape", "Node actions");
  await press("Control+k", "");
  await page.getByRole("combobox").waitFor();
  await press("Escape", "Node actions");

  await button(page, "Side panel").press("Enter");
  await page.getByRole("tab", { name: "Inspect" }).focus();
  await press("ArrowRight", "Matrices");
  await page.getByRole("tabpanel", { name: "Matrices" }).waitFor();
  await press("Tab", "Close the side panel");
  await press("Enter", "The scene");
});
