// Serves the built site under a sub-path, and drives it in Chromium. `./dev test` builds the site first.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { type Browser, type BrowserContext, type BrowserContextOptions, type Page } from "playwright-core";
import { PNG } from "pngjs";

import { type Backend, launch, serveFolder, SITE } from "./chromium";

export { type Backend, BACKENDS, serve } from "./chromium";

export const HOME = await serveFolder(SITE);

const browsers = new Map<Backend, Browser>();
after(() => Promise.all([...browsers.values()].map((browser) => browser.close())));

/**
 * A fresh browser profile, without service workers unless the options allow them. The test fails if one of
 * its pages throws, or does something that the content security policy forbids.
 */
export async function profile(
  test: TestContext,
  backend: Backend = "webgl2",
  options: BrowserContextOptions = {},
): Promise<BrowserContext> {
  const browser = browsers.get(backend) ?? (await launch(backend));
  browsers.set(backend, browser);
  const context = await browser.newContext({
    serviceWorkers: "block",
    viewport: { width: 900, height: 480 },
    ...options,
  });
  context.setDefaultTimeout(20_000);
  // A test can answer the picker of an input element, and no other.
  await context.addInitScript("delete window.showOpenFilePicker; delete window.showDirectoryPicker");
  const errors: Error[] = [];
  context.on("weberror", (error) => errors.push(error.error()));
  context.on("console", (message) => {
    if (/Content Security Policy/.test(message.text())) errors.push(new Error(message.text()));
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return context;
}

export async function visit(context: BrowserContext, url = HOME): Promise<Page> {
  const page = await context.newPage();
  await page.goto(url);
  await page.evaluate(() => ivlab.ready);
  return page;
}

export async function reload(page: Page): Promise<void> {
  await page.reload();
  await page.evaluate(() => ivlab.ready);
}

/** Opens the page in a fresh profile, checks that the back end runs, and loads a scene. */
export async function open(test: TestContext, scene?: string, backend: Backend = "webgl2"): Promise<Page> {
  const page = await visit(await profile(test, backend), `${HOME}?backend=${backend}`);
  assert.deepEqual(await page.evaluate(() => ivlab.ready), { backend });
  if (scene !== undefined) await load(page, scene);
  return page;
}

export const load = (page: Page, scene: string): Promise<void> =>
  page.evaluate((scene) => ivlab.load(scene), scene);
export const text = (page: Page): Promise<string> => page.evaluate(() => ivlab.text());

/** Runs a check until it holds. The page draws and saves a moment after an input. */
export async function eventually(check: () => Promise<void>): Promise<void> {
  // A check that fails by waiting must not wait a hundred times.
  const end = Date.now() + 40_000;
  for (let tries = 0; tries < 100 && Date.now() < end; tries++) {
    try {
      return await check();
    } catch {
      await sleep(100);
    }
  }
  await check();
}

/** Waits for a value to become the expected one. */
export function becomes<T>(read: () => Promise<T>, expected: T): Promise<void> {
  return eventually(async () => assert.deepEqual(await read(), expected));
}

/** Adds rules to the page, and gives what takes them away. The page's policy forbids a style element. */
export async function addStyle(page: Page, rules: string): Promise<() => Promise<void>> {
  const sheet = await page.evaluateHandle((rules) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rules);
    document.adoptedStyleSheets.push(sheet);
    return sheet;
  }, rules);
  return () => sheet.evaluate((sheet) => sheet.replaceSync(""));
}

/** What the canvas shows, without the controls that float over it. */
export async function picture(page: Page): Promise<PNG> {
  const clip = (await page.locator("canvas").boundingBox()) ?? undefined;
  const restore = await addStyle(
    page,
    ".floating, .toast, #handles, .tool-bar, .stage::after { display: none !important }",
  );
  return PNG.sync.read(await page.screenshot({ clip }).finally(restore));
}

export const RED = 0;
export const GREEN = 1;
export const BLUE = 2;

/** Whether a pixel has the orange of the selection's outline. */
export function isOutline(data: Buffer, pixel: number): boolean {
  const [red, green, blue] = data.subarray(4 * pixel, 4 * pixel + 3);
  return red > green + 60 && green > blue + 60;
}

/** How many pixels have one channel far above the others, and where their middle is. */
export function patchOf({ data, width }: PNG, channel: number): { count: number; x: number; y: number } {
  let [count, x, y] = [0, 0, 0];
  for (let pixel = 0; pixel < data.length / 4; pixel++) {
    const [own, ...others] = [0, 1, 2].map((step) => data[4 * pixel + ((channel + step) % 3)]);
    if (own > Math.max(...others) + 80 && !isOutline(data, pixel))
      [count, x, y] = [count + 1, x + (pixel % width), y + Math.floor(pixel / width)];
  }
  return { count, x: x / count, y: y / count };
}

export const patch = async (page: Page, channel: number) => patchOf(await picture(page), channel);

export function shows(page: Page, channel: number, expected = true): Promise<void> {
  return becomes(async () => (await patch(page, channel)).count > 200, expected);
}

/** The share of the pixels that differ plainly. */
export function difference(a: PNG, b: PNG): number {
  assert.deepEqual([a.width, a.height], [b.width, b.height]);
  let count = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    if ([0, 1, 2].some((channel) => Math.abs(a.data[at + channel] - b.data[at + channel]) > 8)) count++;
  }
  return count / (a.width * a.height);
}

export function looksLike(page: Page, expected: PNG, tolerance = 0): Promise<void> {
  return eventually(async () => assert.ok(difference(await picture(page), expected) <= tolerance));
}

/** Puts the editor's cursor before the first `words`, by the keyboard. */
export async function placeCursor(page: Page, words: string): Promise<void> {
  const source = await text(page);
  const lines = source.slice(0, source.indexOf(words)).split("\n");
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+Home");
  for (let line = 1; line < lines.length; line++) await page.keyboard.press("ArrowDown");
  for (let column = 0; column < lines[lines.length - 1].length; column++)
    await page.keyboard.press("ArrowRight");
}

export async function drop(page: Page, files: Record<string, string | Uint8Array>): Promise<void> {
  const entries = Object.entries(files).map(([name, bytes]) => ({ name, bytes: [...Buffer.from(bytes)] }));
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of entries) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, entries);
  await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
}

export async function download(page: Page, command: string): Promise<Buffer> {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name: "File", exact: true }).click();
  await page.getByRole("group", { name: "File", exact: true }).getByRole("button", { name: command }).click();
  return readFile(await (await started).path());
}

export const HEADER = "#Inventor V2.1 ascii\n";

/** A red ball, and a cube that is used twice: blue beside the ball, and green above that. */
export const SHAPES = `${HEADER}Separator {
  BaseColor { rgb 1 0 0 }
  Sphere { }
}
Separator {
  Translation { translation 3 0 0 }
  BaseColor { rgb 0 0 1 }
  DEF box Cube { }
}
Separator {
  Translation { translation 3 3 0 }
  BaseColor { rgb 0 1 0 }
  USE box
}
`;
