// Times an edit with each of the Graph, Mesh and Bounds views open.

import { setTimeout as sleep } from "node:timers/promises";

import type { Page } from "playwright-core";

import type { Busy } from "./clock";

/** The tab of each view, and the buttons that lead to it. */
const VIEWS = [
  ["Inspect"],
  ["Graph", "DAG"],
  ["Graph", "Unfolded tree"],
  ["Graph", "Instance table"],
  ["Mesh"],
  ["Bounds", "Boxes"],
  ["Bounds", "Volumes"],
  ["Bounds", "Culling"],
  ["Bounds", "Trees", "Octree"],
  ["Bounds", "Trees", "BSP tree"],
  ["Bounds", "Collisions"],
];

/** The side panel must be open, and a shape selected. */
export async function measureStructure(page: Page, busy: Busy): Promise<[string, number][]> {
  /** Waits until the view has caught up, which a slow one does only after a rest. */
  const settle = async (): Promise<void> => {
    await sleep(60);
    await page.waitForFunction(() => !document.querySelector(".sheet[aria-busy=true]"), null, {
      polling: 50,
    });
  };
  const digit = await page.evaluate(() => {
    const text = ivlab.text();
    return text.indexOf(".", text.indexOf("diffuseColor")) + 1;
  });
  const times: [string, number][] = [];
  for (const [tab, ...buttons] of VIEWS) {
    await page.getByRole("tab", { name: tab, exact: true }).click();
    for (const name of buttons) await page.getByRole("button", { name, exact: true }).click();
    await settle();
    const time = await busy(async (round) => {
      await page.evaluate(([at, round]) => ivlab.edit(at, at + 1, String(round + 2)), [digit, round]);
      await settle();
    });
    times.push([`an edit with ${buttons.at(-1) ?? tab} open`, time]);
  }
  return times;
}
