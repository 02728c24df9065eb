// axe-core on every tab, page, menu and dialog, in both themes. The screens are found, not listed.

import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";
import type { Locator, Page } from "playwright-core";

import { HOME, load, profile, SHAPES, visit } from "./harness";

/** The serious and critical findings within a part of the page. */
async function audit(page: Page, screen: string, part = "html"): Promise<string[]> {
  const run = async (part: string): Promise<string[]> => {
    const { axe: loaded } = window as unknown as { axe: typeof axe };
    const root = document.documentElement;
    const found = [];
    for (const theme of ["dark", "light"]) {
      root.dataset.theme = theme;
      const only = theme === "dark" ? { runOnly: ["color-contrast"] } : {};
      const { violations } = await loaded.run(part, { resultTypes: ["violations"], preload: false, ...only });
      for (const { id, impact, nodes } of violations) {
        if (impact !== "serious" && impact !== "critical") continue;
        found.push(
          ...nodes.map((node) => `${theme}: ${id}: ${node.html.slice(0, 120)} ${node.any[0]?.message ?? ""}`),
        );
      }
    }
    return found;
  };
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  return (await page.evaluate(run, part)).map((finding) => `${screen}, ${finding}`);
}

async function start(t: Parameters<typeof profile>[0], width: number, height: number): Promise<Page> {
  const page = await visit(
    await profile(t, "webgl2", { viewport: { width, height }, reducedMotion: "reduce" }),
    HOME,
  );
  await page.evaluate(axe.source);
  return page;
}

const nameOf = (control: Locator): Promise<string> =>
  control.evaluate((element) => element.ariaLabel ?? element.textContent ?? "");

test("the page, its menus and its dialogs have no serious finding", async (t) => {
  const page = await start(t, 1100, 560);
  const found = await audit(page, "The first screen");
  await load(page, `${SHAPES}Switch { Cone { } }\nRotor { }\nCube { widht 2 }\nSphere { radius x }\n`);
  await page.getByRole("treeitem").nth(1).click();
  await page.keyboard.press("w");
  found.push(...(await audit(page, "A scene with problems")));

  const menus = await page
    .locator(".menu > button, [aria-label='Node actions'], [aria-label='Command palette']")
    .all();
  assert.ok(menus.length >= 9);
  for (const menu of menus) {
    await menu.click();
    await page.locator(".popup, dialog[open]").waitFor();
    found.push(...(await audit(page, await nameOf(menu), ".popup, dialog[open]")));
    await page.keyboard.press("Escape");
  }
  await page.keyboard.press("Control+h");
  await page.locator(".cm-search").waitFor();
  found.push(...(await audit(page, "Find and replace", ".cm-search")));
  await page.getByRole("tree").press("Shift+L");
  found.push(...(await audit(page, "The presentation mode", ".toolbar")));
  await page.setViewportSize({ width: 390, height: 844 });
  await page.locator(".switcher").waitFor();
  found.push(...(await audit(page, "A phone")));
  assert.ok(found.length === 0, found.join("\n"));
});

test("the side panel's views have no serious finding", async (t) => {
  const page = await start(t, 1100, 640);
  await page.getByRole("button", { name: "Side panel" }).click();
  await page.getByRole("treeitem").filter({ hasText: "Cylinder" }).first().click();
  const [found, seen] = [[] as string[], [] as string[]];
  for (const tab of await page.locator(".side").getByRole("tab").all()) {
    await tab.click();
    await page.getByRole("tabpanel", { name: await nameOf(tab) }).waitFor();
    const pages = await page.locator(".side .pages button").all();
    for (const control of pages.length > 0 ? pages : [tab]) {
      await control.click();
      seen.push(await nameOf(control));
      found.push(...(await audit(page, seen.at(-1)!, seen.length === 2 ? "html" : ".side")));
    }
  }
  assert.ok(seen.length >= 24, seen.join());
  assert.ok(found.length === 0, found.join("\n"));
});

test("lessons, sharing, the history and an embed have no serious finding", async (t) => {
  const page = await start(t, 1280, 640);
  const guide = page.getByRole("region", { name: "Lesson" });
  const press = (name: string | RegExp): Promise<void> => page.getByRole("button", { name }).first().click();
  await page.evaluate(() => (location.hash = "lesson=pivots&step=there-and-back"));
  await guide.getByRole("heading", { name: "There and back" }).waitFor();
  const found = await audit(page, "A lesson", ".guide");
  await press(/\(exercise\)$/);
  await press("What is off?");
  await press("Show a hint");
  found.push(...(await audit(page, "An exercise", ".guide")));
  await press("Lessons");
  await press("New lesson");
  await guide.getByRole("heading", { name: "A first look" }).waitFor();
  await page.evaluate(() => ivlab.edit(0, 0, "\n"));
  found.push(...(await audit(page, "A lesson's editor")));

  await press(/^Share$/);
  for (const way of ["QR code", "Embed", "Picture"]) {
    await page.getByRole("group", { name: "Ways to share" }).getByRole("button", { name: way }).click();
    found.push(...(await audit(page, way, ".popup")));
  }
  await page.keyboard.press("Escape");
  await press("My scenes");
  await page
    .getByRole("button", { name: /^History of/ })
    .first()
    .waitFor();
  found.push(...(await audit(page, "My scenes", "dialog")));
  await press(/^History of/);
  await page.getByRole("button", { name: "Back to my scenes" }).waitFor();
  found.push(...(await audit(page, "The history", "dialog")));

  await page.goto(`${HOME}?embed=canvas#example=boat.iv`);
  await page.evaluate(() => ivlab.ready);
  await page.evaluate(axe.source);
  found.push(...(await audit(page, "An embed")));
  assert.ok(found.length === 0, found.join("\n"));
});
