// A smoke test in Firefox. Without a GPU it has WebGL2 only with a display, so on Linux it gets one of Xvfb.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test, type TestContext } from "node:test";

import { PNG } from "pngjs";
import puppeteer, { type Browser, type Page } from "puppeteer-core";

import { becomes, BLUE, GREEN, HOME, patchOf, SHAPES } from "./harness";

async function launch(t: TestContext): Promise<Browser> {
  const env = { ...process.env };
  const options = ["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"];
  const display = process.platform === "linux" ? spawn("Xvfb", options) : undefined;
  if (display) env.DISPLAY = `:${String(await once(display.stdout, "data")).trim()}`;
  const browser = puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
    headless: false,
    env,
    defaultViewport: { width: 1100, height: 560 },
    extraPrefsFirefox: { "webgl.force-enabled": true },
  });
  t.after(() => browser.then((browser) => browser.close()).finally(() => display?.kill()));
  return browser;
}

async function patch(page: Page, channel: number) {
  const clip = (await (await page.$("canvas"))!.boundingBox())!;
  const found = patchOf(PNG.sync.read(Buffer.from(await page.screenshot({ clip }))), channel);
  return { count: found.count, x: clip.x + found.x, y: clip.y + found.y };
}

const shows = (page: Page, channel: number, expected: boolean): Promise<void> =>
  becomes(async () => (await patch(page, channel)).count > 500, expected);

test("Firefox draws, follows typing, picks, shares and stores the site", { timeout: 180_000 }, async (t) => {
  const browser = await launch(t);
  const errors: unknown[] = [];
  const visit = async (url: string): Promise<Page> => {
    const page = await browser.newPage();
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(url);
    assert.deepEqual(await page.evaluate(() => ivlab.ready), { backend: "webgl2" });
    return page;
  };

  const page = await visit(`${HOME}?backend=webgl2`);
  await page.evaluate((scene) => ivlab.load(scene), SHAPES.replace("rgb 0 1 0", "rgb 0 0 0"));
  await shows(page, BLUE, true);
  await shows(page, GREEN, false);

  await page.click(".cm-content");
  await page.keyboard.press("PageDown");
  await page.keyboard.type("BaseColor { rgb 0 1 0 } Translation { translation 0 3 0 } Cone { }");
  await shows(page, GREEN, true);
  const { x, y } = await patch(page, GREEN);
  await page.mouse.click(x, y);
  await becomes(() => page.evaluate(() => ivlab.selection()?.type), "Cone");

  await page.click("button[aria-label=Share]");
  const link = await (await page.waitForSelector("input[readonly]"))!.evaluate((input) => input.value);
  const written = await page.evaluate(() => ivlab.text());
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
  const shared = await visit(link);
  assert.equal(await shared.evaluate(() => ivlab.text()), written);
  await shows(shared, GREEN, true);
  assert.deepEqual(errors, []);
});
