// A seeded mix of typing, gestures and undo. After each step the scene equals a fresh read of the text,
// and memory stays flat. MIX_STEPS makes it longer, and MIX_SEED makes it another.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Page } from "playwright-core";

import {
  addStyle,
  difference,
  eventually,
  HEADER,
  load,
  picture,
  profile,
  reload,
  text,
  visit,
} from "./harness";

const STEPS = Number(process.env.MIX_STEPS ?? 40);
const SEED = Number(process.env.MIX_SEED ?? 1);
/** The text is undone to its start after each round, so that memory is compared on equal scenes. */
const ROUND = 20;

const SCENE = `${HEADER}PerspectiveCamera { position 1 1 11 focalDistance 11 }
DEF arm Separator {
  Transform { translation -2 0 0 rotation 0 0 1 0.3 }
  Material { diffuseColor 0.9 0.2 0.1 } # é😀
  DEF box Cube { width 2.5 }
  Separator { Translation { translation 0 2.5 0 } Sphere { radius 1.2 } }
}
Separator {
  Transform { translation 5 0 0 scaleFactor 1 -1 1 }
  USE arm
}
Separator {
  Coordinate3 { point [ -3 -3 1, 3 -3 1, 3 -1.5 1, -3 -2 1 ] }
  IndexedFaceSet { coordIndex [ 0, 1, 2, 3, -1 ] }
  USE box
}
`;
const WORDS = ["{", "}", '"', "#", "[", "\n", " 2", "-", "Cone {}\n", "USE box ", "DEF box ", "Separator {"];
const TREE_KEYS = ["Delete", "Control+d", "Control+g", "Shift+H", "Alt+ArrowUp", "Alt+ArrowDown", "u"];

let state = SEED;
function below(limit: number): number {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}
const oneOf = <T>(choices: T[]): T => choices[below(choices.length)];

/** The middle of one of the elements that match and that a pointer would hit, if there is any. */
async function spot(page: Page, selector: string): Promise<[number, number] | undefined> {
  const spots = await page.evaluate(async (selector) => {
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    return [...document.querySelectorAll(selector)].flatMap((element): [number, number][] => {
      const { x, y, width, height } = element.getBoundingClientRect();
      const hit = document.elementFromPoint(x + width / 2, y + height / 2);
      return hit && (element.contains(hit) || hit.matches("canvas")) ? [[x + width / 2, y + height / 2]] : [];
    });
  }, selector);
  return oneOf(spots);
}

async function click(page: Page, selector: string): Promise<boolean> {
  const at = await spot(page, selector);
  if (at) await page.mouse.click(...at);
  return at !== undefined;
}

async function drag(page: Page, from: [number, number] | undefined, to?: [number, number]): Promise<void> {
  if (!from) return;
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...(to ?? [from[0] + below(60) - 30, from[1] + below(60) - 30]), { steps: 3 });
  if (below(5) === 0) await page.keyboard.press("Escape");
  await page.mouse.up();
}

const editor = (page: Page) => page.getByRole("textbox", { name: "Scene text" });
const ROW = "[role=treeitem]";

const MOVES: Record<string, (page: Page) => Promise<unknown>> = {
  async typing(page) {
    await click(page, ".cm-line span");
    await editor(page).focus();
    for (let key = below(3); key > 0; key--) await page.keyboard.press(oneOf(["Backspace", "Delete", "End"]));
    await page.keyboard.type(oneOf(WORDS));
  },
  async digit(page) {
    const digits = [...(await text(page)).matchAll(/(?<=[ -])\d(?=[ .,])/g)];
    const at = oneOf(digits)?.index ?? 0;
    await page.evaluate(([at, digit]) => ivlab.edit(at, at + 1, `${digit}`), [at, below(4)]);
  },
  async treeKey(page) {
    if (await click(page, ROW)) await page.keyboard.press(oneOf(TREE_KEYS));
  },
  treeDrag: async (page) => drag(page, await spot(page, ROW), await spot(page, ROW)),
  async inspector(page) {
    await click(page, `${ROW}:not([aria-expanded])`);
    if (!(await click(page, "[role=tabpanel] input[type=text]"))) return;
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type(`${below(20) / 10}\n`);
  },
  async canvas(page) {
    await click(page, `${ROW}:not([aria-expanded])`);
    await page.locator("canvas").press(oneOf(["w", "e", "r"]));
    await drag(page, await spot(page, "#handles [data-name] .area"));
  },
  async history(page) {
    const key = oneOf(["ControlOrMeta+z", "ControlOrMeta+z", "ControlOrMeta+Shift+Z"]);
    for (let press = below(3); press >= 0; press--) await editor(page).press(key);
  },
};

const facts = (page: Page) => page.evaluate(() => [ivlab.info(), ivlab.diagnostics()]);

/** In the home view, with nothing selected. */
async function assertSamePicture(page: Page, fresh: Page): Promise<void> {
  for (const each of [page, fresh]) {
    for (const key of ["Escape", "q", "h"]) await each.locator("canvas").press(key);
    await each.mouse.move(0, 0);
  }
  await eventually(async () => assert.ok(difference(await picture(page), await picture(fresh)) < 0.001));
}

test(`the scene equals a fresh read through ${STEPS} steps, and memory stays flat`, async (t) => {
  const options = { viewport: { width: 1200, height: 480 }, reducedMotion: "reduce" } as const;
  const [page, fresh] = [
    await visit(await profile(t, "webgl2", options)),
    await visit(await profile(t, "webgl2", options)),
  ];
  for (const each of [page, fresh])
    await each.getByRole("button", { name: "Side panel", exact: true }).click();
  await load(page, SCENE);
  // The second page draws small frames, except when its picture is compared.
  await addStyle(fresh, ".small canvas { width: 16px !important; height: 16px !important }");
  const shrink = (on: boolean) => fresh.evaluate((on) => document.body.classList.toggle("small", on), on);
  await shrink(true);
  const tools = await page.context().newCDPSession(page);
  const memory: { wasm: number; heap: number; nodes: number }[] = [];
  const changes = Object.fromEntries(Object.keys(MOVES).map((name) => [name, 0]));
  let [before, pictures] = [SCENE, 0];

  for (let step = 1; step <= STEPS; step++) {
    const name = oneOf(Object.keys(MOVES));
    await MOVES[name](page);
    const now = await text(page);
    if (now !== before) changes[name]++;
    before = now;
    await load(fresh, now);
    assert.deepEqual(
      await facts(page),
      await facts(fresh),
      `step ${step} (${name}) of seed ${SEED}:\n${now}`,
    );
    if (step % ROUND > 0) continue;

    // Broken text keeps its last good look, so steps are taken back until it is whole.
    const isBroken = () =>
      page.evaluate(() => ivlab.diagnostics().some(({ severity }) => severity === "error"));
    const undoUntil = async (done: () => Promise<boolean>): Promise<void> => {
      for (let press = 0; !(await done()); press++) {
        assert.ok(press < 100, `undo does not lead back, at step ${step} of seed ${SEED}`);
        await editor(page).press("ControlOrMeta+z");
      }
    };
    await undoUntil(async () => !(await isBroken()));
    await shrink(false);
    await load(fresh, await text(page));
    await assertSamePicture(page, fresh);
    await shrink(true);
    pictures++;
    await undoUntil(async () => (await text(page)) === SCENE);
    before = SCENE;
    await tools.send("HeapProfiler.collectGarbage");
    const wasm = await page.evaluate(() => ivlab.status().memory);
    const [{ usedSize }, { nodes }] = [
      await tools.send("Runtime.getHeapUsage"),
      await tools.send("Memory.getDOMCounters"),
    ];
    memory.push({ wasm, heap: usedSize, nodes });
    if (process.env.MIX_STEPS) console.log(`step ${step}:`, JSON.stringify({ ...memory.at(-1), changes }));
  }

  t.diagnostic(JSON.stringify({ changes, pictures, memory }));
  const changed = Object.values(changes).reduce((sum, count) => sum + count);
  assert.ok(changed > STEPS / 3, "most steps must change the text");
  // The first half compiles code and fills caches. The wasm's memory grows by 4 MB at a time.
  const [middle, end] = [memory[Math.floor((memory.length - 1) / 2)], memory.at(-1)!];
  assert.ok(end.wasm - middle.wasm <= 4.2 * 2 ** 20 && end.heap - middle.heap < 2 * 2 ** 20);
  await MOVES.digit(page);
  const last = await text(page);
  await reload(page);
  assert.equal(await text(page), last);
});
