// Autosave, and what must never overwrite the user's work.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import type { Page } from "playwright-core";

import {
  becomes,
  HEADER,
  HOME,
  load,
  open,
  profile,
  RED,
  reload,
  SHAPES,
  shows,
  text,
  visit,
} from "./harness";

async function append(page: Page, words: string): Promise<string> {
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+End");
  await page.keyboard.type(words);
  return text(page);
}

const saved = (page: Page) => page.getByText("Saved in this browser").waitFor();

/** Opens the nth of "My scenes", the latest first. */
async function openSaved(page: Page, index: number): Promise<void> {
  await page.getByRole("button", { name: "My scenes" }).click();
  await page.getByRole("button", { name: "Edited" }).nth(index).click();
}

test("work survives a reload, even straight after a keystroke", async (t) => {
  const page = await open(t, SHAPES);
  await append(page, "# one");
  await saved(page);
  await append(page, " two");
  await reload(page);
  assert.equal(await text(page), `${SHAPES}# one two`);
});

test("a link, an example and an opened file leave the user's work alone", async (t) => {
  const page = await open(t, `${HEADER}Cone {}\n`);
  const link = await page.evaluate(() => ivlab.shareUrl());
  await load(page, SHAPES);
  const own = await append(page, "# mine");

  await page.goto(link);
  await becomes(() => text(page).catch(() => ""), `${HEADER}Cone {}\n`);
  await page.goto(HOME);
  await page.evaluate(() => ivlab.ready);
  assert.equal(await text(page), own);

  await page.goto(link);
  await becomes(() => text(page), `${HEADER}Cone {}\n`);
  const changedLink = await append(page, "# theirs");
  assert.equal(new URL(page.url()).hash, "");
  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("button", { name: "Robot arm" }).click();
  await page.getByRole("tab", { name: "robot-arm.iv" }).waitFor();
  await load(page, `${HEADER}Cube {}`);
  await openSaved(page, 0);
  await becomes(() => text(page), changedLink);
  await openSaved(page, 1);
  await becomes(() => text(page), own);
});

test("two tabs on one scene do not overwrite each other", async (t) => {
  const first = await open(t, SHAPES);
  await append(first, "# both");
  await saved(first);
  const second = await visit(first.context());
  await append(second, " second");
  await saved(second);
  await append(first, " first");
  await reload(first);
  await reload(second);
  assert.deepEqual(
    [await text(first), await text(second)],
    [`${SHAPES}# both first`, `${SHAPES}# both second`],
  );
});

test("a cut link says so", async (t) => {
  const page = await open(t, SHAPES);
  const link = await page.evaluate(() => ivlab.shareUrl());
  const other = await visit(await profile(t), link.slice(0, -20));
  await other.getByRole("alert").getByText("This link was cut short").waitFor();
});

test("a workspace saved by version 1 still opens", async (t) => {
  const page = await (await profile(t)).newPage();
  await page.route(HOME, (route) => route.fulfill({ contentType: "text/html", body: "" }), { times: 1 });
  await page.goto(HOME);
  await page.evaluate(readFileSync("tests/browser/fixtures/saved-v1.js", "utf8"));
  await reload(page);
  assert.equal(await text(page), "#Inventor V2.1 ascii\r\nBaseColor { rgb 1 0 0 } Cube {}\r\n");
  assert.deepEqual(await page.evaluate(() => ivlab.status().files), ["main.iv", "part.iv"]);
  await shows(page, RED);
});
