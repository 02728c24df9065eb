// The processor time of a page's main thread, layout and paint included.

import { setTimeout as sleep } from "node:timers/promises";

import type { Page } from "playwright-core";

import { median } from "./native";

export type Action = (round: number) => Promise<unknown>;
/** The median time of three rounds of an action, and of what follows from it at once. */
export type Busy = (action: Action) => Promise<number>;

export interface Clock {
  read(metric?: string): Promise<number>;
  busy: Busy;
}

/** `rest` waits until the page has nothing left to do. It is awaited before each round. */
export async function clockOf(page: Page, rest: () => Promise<unknown>): Promise<Clock> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const read = async (metric = "TaskDuration"): Promise<number> => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === metric)?.value ?? NaN);
  };
  const busy: Busy = async (action) => {
    const times = [];
    for (let round = 0; round < 3; round++) {
      await rest();
      const start = await read();
      await action(round);
      await sleep(60);
      times.push((await read()) - start);
    }
    return median(times);
  };
  return { read, busy };
}
