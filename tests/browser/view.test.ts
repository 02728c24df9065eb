// `ivlab view`, with a program that rewrites the scene while a user works in the page.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { IVLAB, SITE } from "./chromium";
import {
  becomes,
  BLUE,
  HEADER,
  looksLike,
  picture,
  placeCursor,
  profile,
  RED,
  reload,
  SHAPES,
  shows,
  text,
  visit,
} from "./harness";
import { scratchFolder, view } from "./tool";

const FROM_SITE = ["--site", resolve(SITE)];

test("the page follows rewrites, and keeps its camera and selection", async (t) => {
  const folder = scratchFolder(t);
  const scene = `${SHAPES}File { name "parts/far.iv" }\n`;
  writeFileSync(join(folder, "scene.iv"), scene);
  const { address, server } = await view(t, IVLAB, folder, ["scene.iv", ...FROM_SITE]);
  const page = await visit(await profile(t), address);
  assert.equal(await text(page), scene);
  await placeCursor(page, "phere");
  await page.locator("canvas").press("ArrowLeft");
  await becomes(() => page.evaluate(() => ivlab.selection()?.type), "Sphere");
  await shows(page, RED);
  const before = await picture(page);

  // Every place in the text moves, and the picture stays.
  const rewritten = `${HEADER}Info { }\n${scene.slice(HEADER.length).replaceAll("  ", "\t")}# again\n`;
  writeFileSync(join(folder, "next"), rewritten);
  renameSync(join(folder, "next"), join(folder, "scene.iv"));
  await becomes(() => text(page), rewritten);
  assert.equal(await page.evaluate(() => ivlab.selection()?.from), rewritten.indexOf("Sphere"));
  await looksLike(page, before);

  // A camera that framed the scene anew would shrink all that it shows.
  mkdirSync(join(folder, "parts"));
  writeFileSync(join(folder, "parts/far.iv"), `${HEADER}Translation { translation 0 60 0 } Cube { }`);
  await becomes(() => page.evaluate(() => ivlab.status().files), ["scene.iv", "parts/far.iv"]);
  await looksLike(page, before, 0.02);
  assert.deepEqual(await page.evaluate(() => navigator.serviceWorker.getRegistrations()), []);

  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("button", { name: "Flag, mate and ship" }).click();
  await becomes(() => page.evaluate(() => ivlab.status().files), ["ship.iv"]);
  await page.goBack();
  await becomes(() => text(page), rewritten);

  server.kill();
  await page.getByText("ivlab view has stopped").waitFor();
  assert.equal(await text(page), rewritten);
});

test("what was typed outlasts a rewrite and a reload, and is kept when the disk's version is loaded", async (t) => {
  const folder = scratchFolder(t);
  const [file, typed] = [join(folder, "scene.iv"), `${SHAPES}# mine\n`];
  writeFileSync(file, SHAPES);
  const page = await visit(await profile(t), (await view(t, IVLAB, folder, [file, ...FROM_SITE])).address);
  await page.evaluate((end) => ivlab.edit(end, end, "# mine\n"), SHAPES.length);
  await page.getByText("Saved in this browser").waitFor({ state: "attached" });
  assert.equal(readFileSync(file, "utf8"), SHAPES);

  const load = page.getByRole("button", { name: "Load from the disk" });
  writeFileSync(file, `${HEADER}Cone { }`);
  await load.waitFor();
  assert.equal(await text(page), typed);
  await reload(page);
  await load.waitFor();
  assert.equal(await text(page), typed);

  await load.click();
  await becomes(() => text(page), `${HEADER}Cone { }`);
  writeFileSync(file, `${HEADER}Cube { }`);
  await becomes(() => text(page), `${HEADER}Cube { }`);

  await page.getByRole("button", { name: "My scenes" }).click();
  await page.getByRole("button", { name: /^scene\.iv/ }).click();
  await becomes(() => text(page), typed);
  await page.getByRole("button", { name: "Show it" }).waitFor();
});

test("a scene from a pipe is shown with its includes", async (t) => {
  const folder = scratchFolder(t);
  writeFileSync(join(folder, "shapes.iv"), SHAPES);
  const { address } = await view(t, IVLAB, folder, ["-", ...FROM_SITE], `${HEADER}File { name "shapes.iv" }`);
  await shows(await visit(await profile(t), address), BLUE);
});
