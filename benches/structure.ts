// Times the Graph, Mesh and Bounds views on the large scenes.
//
//   ./dev build && node --import tsx benches/structure.ts
//
// Each figure is the processor time of the page's main thread. The page gets no canvas, since a
// machine with no GPU takes seconds to rasterise one of these frames.

import { setTimeout as sleep } from "node:timers/promises";

import { launch, serveFolder } from "../tests/browser/chromium";
import { FOLDER, makeScene, median } from "./native";

/** The tab of each view, and the buttons that lead to it. */
const VIEWS = [
  ["Scene", "Keys"],
  ["Graph", "DAG"],
  ["Graph", "Unfolded tree"],
  ["Graph", "Instance table"],
  ["Mesh", "Faces"],
  ["Bounds", "Boxes"],
  ["Bounds", "Volumes"],
  ["Bounds", "Culling"],
  ["Bounds", "Trees", "Octree"],
  ["Bounds", "Trees", "Quadtree"],
  ["Bounds", "Trees", "BSP tree"],
  ["Bounds", "Collisions"],
];

const browser = await launch("webgl2");
console.log("| Scene | View | An edit, in ms |\n| --- | --- | ---: |");
for (const scene of ["nodes", "instances"]) {
  const file = makeScene(scene, "1", "1", false);
  const page = await browser.newPage({ serviceWorkers: "block", viewport: { width: 1280, height: 720 } });
  await page.addInitScript("HTMLCanvasElement.prototype.getContext = () => null");
  await page.goto(await serveFolder(process.env.SITE ?? "dist"));
  await page.evaluate(() => ivlab.ready);
  const url = (await serveFolder(FOLDER)) + file;
  await page.evaluate(async (url) => ivlab.load(await (await fetch(url)).text()), url);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const clock = async (): Promise<number> => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN);
  };
  /** Waits until the view has caught up, which a slow one does only after a rest. */
  const settle = async (): Promise<void> => {
    await sleep(60);
    await page.waitForFunction(() => !document.querySelector(".sheet[aria-busy=true]"));
    await sleep(30);
  };
  const at = await page.evaluate(() => ivlab.text().indexOf("scaleFactor") + 1 || ivlab.text().length / 2);
  const digit = await page.evaluate((at) => ivlab.text().indexOf(".", at) + 1, at);

  await page.getByRole("button", { name: /side panel/i }).click();
  for (const [tab, ...buttons] of VIEWS) {
    if (buttons.includes("Collisions")) {
      // A group near the top is tested against all the rest.
      await page.getByRole("tab", { name: "Graph" }).click();
      await page.getByRole("button", { name: "DAG" }).click();
      await page.locator(".graph .level-2 [data-select]").first().click();
    }
    await page.getByRole("tab", { name: tab, exact: true }).click();
    for (const name of buttons) await page.getByRole("button", { name, exact: true }).click();
    const times = [];
    for (let round = 1; round <= 3; round++) {
      await settle();
      const start = await clock();
      await page.evaluate(([at, round]) => ivlab.edit(at, at + 1, String(round + 1)), [digit, round]);
      await settle();
      times.push((await clock()) - start);
    }
    console.log(`| ${scene} | ${tab === "Scene" ? "none" : buttons.at(-1)} | ${median(times).toFixed(0)} |`);
  }
  await page.close();
}
await browser.close();
