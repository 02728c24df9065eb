// Lessons in the page: as a lecturer steps through one, a student solves one, and a teacher writes one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import type { Locator, Page } from "playwright-core";

import { becomes, drop, HOME, picture, profile, reload, text, visit } from "./harness";

const WIDE = { viewport: { width: 1100, height: 600 }, reducedMotion: "reduce" } as const;

const guide = (page: Page): Locator => page.getByRole("region", { name: "Lesson" });
const press = (page: Page, name: string): Promise<void> =>
  guide(page).getByRole("button", { name, exact: true }).click();
const step = (page: Page, name: string): Promise<void> =>
  guide(page).getByRole("heading", { name, exact: true, level: 3 }).waitFor();
const verdict = (page: Page): Locator => guide(page).getByRole("status");

/** The text of the selected node, up to its brace. */
async function selected(page: Page): Promise<string | undefined> {
  const from = await page.evaluate(() => ivlab.selection()?.from);
  return from === undefined ? undefined : (await text(page)).slice(from).split(" {")[0];
}

async function append(page: Page, words: string): Promise<void> {
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+End");
  await page.keyboard.insertText(words);
}

async function chooseLesson(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("group", { name: "Lessons" }).getByRole("button", { name }).first().click();
}

/** How many pixels have the ghost's violet. */
async function ghostPixels(page: Page): Promise<number> {
  const { data } = await picture(page);
  let count = 0;
  for (let at = 0; at < data.length; at += 4)
    if (data[at] > data[at + 1] + 8 && data[at + 2] > data[at] + 15) count++;
  return count;
}

test("a built-in lesson's steps set the view, and keep what was typed in them", async (t) => {
  const page = await visit(await profile(t, "webgl2", WIDE));
  await chooseLesson(page, "Pivots");
  await step(page, "About the origin");
  await page.getByRole("tabpanel", { name: "Model" }).waitFor();
  await append(page, "# mine");
  const own = await text(page);

  await guide(page).getByRole("heading", { level: 3 }).click();
  await page.keyboard.press("PageDown");
  await page.getByRole("tabpanel", { name: "Matrices" }).waitFor();
  await page.getByRole("button", { name: "Readings", pressed: true }).waitFor();
  await becomes(() => selected(page), "DEF Boom File");
  assert.equal(await text(page), readFileSync("assets/lessons/pivots/there-and-back.iv", "utf8"));
  await guide(page).getByRole("link", { name: "move it back" }).click();
  await becomes(() => selected(page), "DEF Back Translation");

  assert.match(page.url(), /#lesson=pivots&step=there-and-back$/);
  await reload(page);
  await step(page, "There and back");
  await page.keyboard.press("PageUp");
  await becomes(() => text(page), own);
  await press(page, "Start again");
  await becomes(() => text(page), own.replace("# mine", ""));
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+z");
  await becomes(() => text(page), own);

  // No version of the fresh start stands before the work that was put aside.
  await page.getByRole("button", { name: "My scenes" }).click();
  await page.getByRole("button", { name: /^History of/ }).click();
  const versions = page.getByRole("list", { name: "Versions" });
  await versions.getByText("Before a large deletion").first().waitFor();
  assert.doesNotMatch(await versions.innerText(), /files changed/);
});

test("a teacher's lesson reaches a student by link, who fails, solves and keeps it", async (t) => {
  const teacher = await visit(await profile(t, "webgl2", WIDE));
  await chooseLesson(teacher, "New lesson");
  await step(teacher, "A first look");
  const [template, farewell] = [await text(teacher), "\n## Farewell\n\n```step\nselect: Rof\n```\n"];
  await append(teacher, farewell);
  assert.equal(await text(teacher), template + farewell);
  const mistake = teacher.getByRole("list", { name: "Problems" }).getByRole("listitem");
  await mistake.getByRole("button", { name: /Rof.*did you mean.*Roof.* \d+:1/ }).waitFor();
  assert.equal(await mistake.count(), 1);
  await guide(teacher).getByRole("button", { name: "4. Farewell" }).click();
  await teacher.getByRole("treeitem", { name: "Wall" }).click();
  await press(teacher, "Use this view");
  await mistake.waitFor({ state: "detached" });
  const markdown = await text(teacher);
  assert.match(markdown, /## Farewell\n\n```step\nscene: tower.iv\nselect: Wall\ncamera: .* to .*\n```/);
  await press(teacher, "Try as a student");
  await press(teacher, "Back to editing");
  await becomes(() => text(teacher), markdown);
  const link = await teacher.evaluate(() => ivlab.shareUrl());
  await teacher.close();

  const page = await visit(await profile(t, "webgl2", WIDE), link);
  await step(page, "A first look");
  await guide(page).getByRole("button", { name: "3. Build a second tower" }).click();
  await verdict(page).getByText("2 of 4 parts are right").waitFor();
  assert.deepEqual(await page.evaluate(() => ivlab.status().files), ["tower.iv"]);
  await becomes(async () => (await ghostPixels(page)) > 500, true);
  // The hint has the focus before the next frame, when it could take it from somebody who is typing.
  const focused = await guide(page)
    .getByRole("button", { name: "Show a hint" })
    .evaluate(async (button: HTMLElement) => {
      button.click();
      for (let turn = 0; turn < 100; turn++) await undefined;
      return document.activeElement?.textContent;
    });
  assert.match(focused ?? "", /^Hint 1\..*draws the whole tower again/);

  await append(page, "Translation { translation 2.5 0 0 }\nUSE Tower\n");
  await verdict(page)
    .getByRole("button", { name: /0\.5 too far/ })
    .first()
    .click();
  await becomes(async () => (await page.evaluate(() => ivlab.selection()?.worldMatrix[12])) ?? 0, 2.5);
  const at = (await text(page)).indexOf("2.5 0 0");
  await page.evaluate((at) => ivlab.edit(at, at + 3, "3"), at);
  await verdict(page).getByText("Solved").waitFor();
  assert.equal(await guide(page).getByText("Done:").count(), 2);
  const answer = await text(page);
  const started = page.waitForEvent("download");
  await press(page, "Download");
  assert.equal(readFileSync(await (await started).path(), "utf8"), answer);

  await reload(page);
  await verdict(page).getByText("Solved").waitFor();
  assert.equal(await text(page), answer);
  await page.goto(`${HOME}#example=boat.iv`);
  await guide(page).waitFor({ state: "detached" });
  await chooseLesson(page, "My lesson Done");
  await step(page, "Build a second tower");
  await becomes(() => text(page), answer);
});

test("a stranger's Markdown stays text, and fetches nothing", async (t) => {
  const page = await visit(await profile(t, "webgl2", WIDE));
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  const hostile = [
    "<script>window.ran = true</script>",
    `<img src="${HOME}bait.png" onerror="window.ran = true">`,
    "[one](javascript:window.ran=true) <javascript:window.ran=true> [two](data:text/html,x)",
    `![three](${HOME}bait.png) ![four](bait.png)`,
  ];
  await drop(page, { "odd.md": `# <b>Odd</b>\n\n## A <i>step</i>\n\n${hostile.join("\n\n")}\n` });
  await step(page, "A <i>step</i>");
  await guide(page).getByText(hostile[0]).waitFor();
  assert.equal(await guide(page).locator("script, img, a, b, i").count(), 0);
  assert.equal(await page.evaluate(() => "ran" in window), false);
  assert.deepEqual(
    asked.filter((url) => url.includes("bait")),
    [],
  );
});

test("every step of every built-in lesson opens without a complaint", async (t) => {
  const index = JSON.parse(readFileSync("assets/lessons/index.json", "utf8")) as {
    id: string;
    title: string;
  }[];
  const small = { ...WIDE, viewport: { width: 730, height: 440 } };
  const page = await visit(await profile(t, "webgl2", small), `${HOME}#lesson=${index[0].id}`);
  for (const { id, title } of index) {
    await page.evaluate((id) => (location.hash = `lesson=${id}&step=1`), id);
    await guide(page).getByRole("heading", { name: title, exact: true, level: 2 }).waitFor();
    const dots = guide(page).locator(".dots button");
    for (let at = 0; at < (await dots.count()); at++) {
      const isExercise = (await dots.nth(at).getAttribute("aria-label"))?.endsWith("(exercise)");
      if (at > 0) await page.keyboard.press("PageDown");
      await dots.nth(at).and(page.locator("[aria-current]")).waitFor();
      // This returns once the step's picture is drawn.
      await page.evaluate(() => ivlab.edit(0, 0, ""));
      if (isExercise) await verdict(page).getByRole("button", { name: "What is off?" }).waitFor();
      assert.deepEqual(await page.locator(".toast, .request").allInnerTexts(), [], `${id}, step ${at + 1}`);
    }
  }
});
