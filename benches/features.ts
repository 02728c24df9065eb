// Times the features that have no target, on a small scene and on large ones.
//
// The page gets no canvas, since a machine with no GPU takes seconds to rasterise a large scene's frame.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import type { Page } from "playwright-core";

import { launch, serveFolder } from "../tests/browser/chromium";
import { clockOf } from "./clock";
import { FOLDER, makeScene, toolTime } from "./native";
import { measureStructure } from "./structure";
import { figure, printTable } from "./table";
import { measureTeaching } from "./teaching";

type Times = [string, number][];

function commandLine(file: string): Times {
  const out = (ending: string): string => join(FOLDER, `out.${ending}`);
  const commands = [
    ["`check`", "check"],
    ["`fmt`", "fmt"],
    ["`render`, 256×256", "render", "--size", "256x256", "-o", out("png")],
    ["`convert` to binary", "convert", "--binary", "-o", out("iv")],
    ["`convert` to VRML97", "convert", "-o", out("wrl")],
    ["`convert` to glTF", "convert", "-o", out("glb")],
  ];
  return commands.map(([what, command, ...options]) => [what, toolTime([command, file, ...options], 1)]);
}

/** The wall-clock time of an action. */
async function elapsed(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

async function inPage(page: Page, url: string): Promise<Times> {
  await page.evaluate(async (url) => ivlab.load(await (await fetch(url)).text()), url);
  await page.locator(".waiting").waitFor({ state: "detached" });
  await sleep(1500);
  const { busy } = await clockOf(page, () => sleep(100));
  const times: Times = [
    ["`ivlab.info()`", await elapsed(() => page.evaluate(() => ivlab.info()))],
    ["a share link", await elapsed(() => page.evaluate(async () => (await ivlab.shareUrl()).length))],
  ];
  const typing = await busy(async (round) => {
    await page.evaluate((round) => ivlab.edit(21, 21, `#${round}\n`), round);
    await sleep(1500);
  });
  times.push(["an edit and its saving", typing]);

  await page.getByRole("button", { name: "Side panel", exact: true }).click();
  return [...times, ...(await measureTeaching(page, busy)), ...(await measureStructure(page, busy))];
}

/** A class hands in the right and the wrong answers that the tests keep for one lesson. */
function grading(): number {
  const [answers, folder] = ["tests/core/lessons/answers/boat/launch", join(FOLDER, "class")];
  const files = readdirSync(answers, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".iv"),
  );
  mkdirSync(folder, { recursive: true });
  for (let student = 0; student < 200; student++)
    writeFileSync(join(folder, `${student}.iv`), readFileSync(join(answers, files[student % files.length])));
  return toolTime(["grade", "boat", "--exercise", "launch", folder], 1, [0, 1]);
}

export async function measureFeatures(site: string, seed: string, scale: string): Promise<void> {
  const large = ["nodes", "parts", "instances"];
  const files = ["boat.iv", ...large.map((scene) => makeScene(scene, seed, scale, false))];
  copyFileSync("assets/examples/boat.iv", join(FOLDER, "boat.iv"));
  const [browser, scenes] = [await launch("webgl2"), await serveFolder(FOLDER)];
  const columns: Times[] = [];
  for (const file of files) {
    const page = await browser.newPage({ serviceWorkers: "block", viewport: { width: 1280, height: 720 } });
    await page.addInitScript("HTMLCanvasElement.prototype.getContext = () => null");
    await page.goto(site);
    const times = await inPage(page, scenes + file);
    await page.close();
    columns.push([...commandLine(join(FOLDER, file)), ...times]);
  }
  await browser.close();
  printTable(
    ["Feature", "boat", ...large],
    columns[0].map(([what], row) => [what, ...columns.map((column) => figure(column[row][1]))]),
  );
  console.log(`\`ivlab grade\` on 200 submissions: ${figure(grading())}\n`);
}
