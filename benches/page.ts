// Times the playground in a fresh browser.
//
// Loads and edits are wall-clock times up to the submitted frame. The rest is the processor time
// of the page's main thread, layout and paint included, since a machine with no GPU takes seconds to
// rasterise one of these frames.

import { setTimeout as sleep } from "node:timers/promises";

import type { JSHandle, Page } from "playwright-core";

import { type Backend, launch } from "../tests/browser/chromium";
import { clockOf } from "./clock";
import { median } from "./native";

export interface PageTimes {
  length: number;
  load: number;
  number: number;
  coordinate?: number;
  unbalanced: number;
  top: number;
  orbit: number;
  animation?: number;
  pick: number;
  scrollTree: number;
  scrollText: number;
  idleFrames: number;
  memory: number;
}

/** Waits until the GPU has finished and the page has nothing left to do. */
async function rest(page: Page): Promise<void> {
  await page.waitForFunction(() => ivlab.status().backlog === 0, null, { timeout: 300_000, polling: 100 });
  await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve, { timeout: 2000 })));
}

/** The time of one edit, and then of taking it back. */
async function edit(page: Page, at: number, removed: string, inserted: string): Promise<number[]> {
  const times = [];
  for (const [old, insert] of [
    [removed, inserted],
    [inserted, removed],
  ]) {
    await rest(page);
    const once = async ([from, to, insert]: readonly [number, number, string]): Promise<number> => {
      const start = performance.now();
      await ivlab.edit(from, to, insert);
      return performance.now() - start;
    };
    times.push(await page.evaluate(once, [at, at + old.length, insert] as const));
  }
  return times;
}

interface Load {
  load: number;
  /** The longest that the tab did not answer, up to the text's arrival in the editor. */
  longest: number;
  memory: number;
}

export const measureLoad = (site: string, backend: Backend, scene: string): Promise<Load> =>
  afterLoad(site, backend, scene, async (page, load, tasks) => {
    await page.locator(".waiting").waitFor({ state: "detached", timeout: 300_000 });
    const { memory } = await page.evaluate(() => ivlab.status());
    return { load, longest: Math.max(0, ...(await tasks.jsonValue())), memory };
  });

export const measurePage = (site: string, backend: Backend, scene: string): Promise<PageTimes> =>
  afterLoad(site, backend, scene, async (page, load) => {
    await page.locator(".waiting").waitFor({ state: "detached", timeout: 300_000 });
    await sleep(500);
    return { load, ...(await measureUse(page, await (await fetch(scene)).text())) };
  });

/** The wasm's memory after each count of edits, which change digits of transforms, colours and points in turn. */
export const measureEditing = (
  site: string,
  backend: Backend,
  scene: string,
  counts: number[],
): Promise<number[]> =>
  afterLoad(site, backend, scene, async (page) => {
    await page.locator(".waiting").waitFor({ state: "detached", timeout: 300_000 });
    return page.evaluate(async (counts) => {
      // `ivlab.edit` would make the GPU draw every frame. Keys leave out those that it has no time for.
      const { ivlabHost } = window as unknown as { ivlabHost: Host };
      const text = ivlab.text();
      const places = [/translation -?(?=\d)/g, /Color (?=\d)/g, /point \[\s*-?(?=\d)/g]
        .flatMap((pattern) => [...text.matchAll(pattern)].slice(0, 20))
        .map((match) => match.index + match[0].length);
      const sizes = [];
      for (let done = 1; sizes.length < counts.length; done++) {
        const at = places[done % places.length];
        ivlabHost.editor().edit(at, at + 1, String(1 + (done % 7)));
        await ivlabHost.nextTask();
        if (counts.includes(done)) sizes.push(ivlab.status().memory);
      }
      return sizes;
    }, counts);
  });

interface Host {
  editor(): { edit(from: number, to: number, insert: string): void };
  nextTask(): Promise<void>;
}

async function afterLoad<T>(
  site: string,
  backend: Backend,
  scene: string,
  go: (page: Page, load: number, tasks: JSHandle<number[]>) => Promise<T>,
): Promise<T> {
  const browser = await launch(backend);
  try {
    const page = await browser.newPage({ serviceWorkers: "block", viewport: { width: 1280, height: 720 } });
    await page.goto(`${site}?backend=${backend}`);
    if ((await page.evaluate(() => ivlab.ready)).backend !== backend) throw new Error(`no ${backend} here`);
    // A bare string would travel to this process and back, which a very long one does not survive.
    const text = await page.evaluateHandle(async (url) => [await (await fetch(url)).text()], scene);
    await rest(page);
    await sleep(500);
    const tasks = await page.evaluateHandle(() => {
      const lengths: number[] = [];
      const observer = new PerformanceObserver((list) =>
        lengths.push(...list.getEntries().map((task) => task.duration)),
      );
      observer.observe({ type: "longtask" });
      return lengths;
    });
    const load = await text.evaluate(async ([text]) => {
      const start = performance.now();
      await ivlab.load(text);
      return performance.now() - start;
    });
    return await go(page, load, tasks);
  } finally {
    await browser.close();
  }
}

async function measureUse(page: Page, text: string): Promise<Omit<PageTimes, "load">> {
  const { read: clock, busy } = await clockOf(page, () => rest(page));
  const frames = (): Promise<number> => page.evaluate(() => ivlab.status().frames);
  /** The offset after the first `word` from a fraction of the way through, or else from the top. */
  const after = (word: string, fraction: number): number => {
    const at = text.indexOf(word, Math.floor(text.length * fraction));
    return (at < 0 ? text.indexOf(word) : at) + word.length;
  };

  const numbers = [];
  for (const word of ["translation ", "diffuseColor "].filter((word) => text.includes(word))) {
    const at = after(word, 0.5);
    numbers.push(...(await edit(page, at, /^\S+/.exec(text.slice(at, at + 20))![0], "0.375")));
  }
  const point = text.indexOf(",\n  ", after("point [", 0.5) + 100) + 4;
  const coordinate = text.includes("point [")
    ? median(await edit(page, point, /^\S+/.exec(text.slice(point, point + 20))![0], "0.375"))
    : undefined;
  const middle = after("Separator {", 0.5);
  const unbalanced = Math.max(...(await edit(page, middle, "", "{")), ...(await edit(page, middle, "", '"')));
  const top = median(await edit(page, after("Separator {", 0), "", " Cone { }"));

  const box = (await page.locator("canvas").boundingBox())!;
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  await page.mouse.move(x, y);
  await page.mouse.down();
  const orbit = await busy((round) => page.mouse.move(x + 10 * (round + 1), y));
  await page.mouse.up();
  const pick = await busy((round) => page.mouse.click(x + 7 * round, y + 5 * round));
  const scroll = (selector: string): Promise<number> =>
    busy((round) =>
      page.evaluate(
        ([selector, to]) => {
          const pane = document.querySelector(selector)!;
          pane.scrollTop = pane.scrollHeight * to;
        },
        [selector, 0.2 * (round + 1)] as const,
      ),
    );
  const [scrollTree, scrollText] = [await scroll("[role=tree]"), await scroll(".cm-scroller")];

  await rest(page);
  const before = await frames();
  await sleep(1000);
  const idleFrames = (await frames()) - before;

  let animation;
  if (text.includes("Rotor")) {
    await page.getByRole("button", { name: "Play" }).click();
    await sleep(1000);
    const [start, first] = [await clock("ScriptDuration"), await frames()];
    await sleep(5000);
    animation = ((await clock("ScriptDuration")) - start) / ((await frames()) - first);
  }

  const { memory } = await page.evaluate(() => ivlab.status());
  const edits = { number: median(numbers), coordinate, unbalanced, top };
  return {
    length: text.length,
    ...edits,
    orbit,
    animation,
    pick,
    scrollTree,
    scrollText,
    idleFrames,
    memory,
  };
}
