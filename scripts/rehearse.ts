// Does what a visitor does up to the first picture and the first keystrokes, on a page whose wasm records
// the functions that run.

import { readFileSync } from "node:fs";

import type { Page } from "playwright-core";

import { type Backend, launch, serveFolder } from "../tests/browser/chromium";

interface Instrumented {
  memory: WebAssembly.Memory;
  __wbindgen_malloc(size: number, align: number): number;
  __write_profile(address: number, size: number): number;
}

/** Large enough, in each way, for the paths that only large scenes take. */
function largeScene(): string {
  const points = Array.from({ length: 40_000 }, (_, i) => `${i % 200} ${i % 3} ${Math.floor(i / 200)}`);
  const part = "Separator { Transform { translation 1 2 3 } Material { diffuseColor 1 0 0 } USE pair }\n";
  return `#Inventor V2.1 ascii
    DEF pair Separator { Cube { } Material { transparency 0.5 } Cube { } }
    ShapeHints { creaseAngle 1 } Coordinate3 { point [ ${points.join(",\n")} ] }
    IndexedFaceSet { coordIndex [ ${"0, 200, 1, -1,\n".repeat(20_000)} 39999, 0, 1 ] }
    Rotor { } ${part.repeat(1500)} ${Array.from({ length: 300 }, mesh).join("")}`;
}

const mesh = (_: unknown, index: number): string => `DEF mesh${index} Separator {
  Transform { translation ${(index * 7) % 31} 0 0 rotation 1 1 0 2 scaleFactor 0.5 0.5 0.5 } Cone { height 1.5e-1 }
  Normal { vector [ 0 0 1, 0 0 1, 0 0 1 ] } Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 ${index} ] }
  IndexedFaceSet { coordIndex [ 0, 1, 2, -1 ] } }`;

const VRML = `#VRML V2.0 utf8
  DEF part Transform { translation 1 2 3 children [ Shape {
    appearance Appearance { material Material { diffuseColor 1 0 0 } } geometry Box { } } ] } USE part
  Shape { geometry IndexedFaceSet { normal Normal { vector [ 0 0 1 ] }
    coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 0 ] } coordIndex [ 0, 1, 2, -1 ] } }`;

async function profileOf(page: Page): Promise<Uint8Array> {
  const read = (): number[] => {
    const { wasm } = window as unknown as { wasm: Instrumented };
    const address = wasm.__wbindgen_malloc(1 << 20, 8);
    const length = wasm.__write_profile(address, 1 << 20);
    return [...new Uint8Array(wasm.memory.buffer, address, length)];
  };
  return Uint8Array.from(await page.evaluate(read));
}

/** One profile for each visit: a first one, a return, one through a link, and one by phone. */
export async function rehearse(site: string, backend: Backend): Promise<Uint8Array[]> {
  const [browser, home] = [await launch(backend), await serveFolder(site)];
  const context = await browser.newContext({ viewport: { width: 1100, height: 400 } });
  await context.addInitScript(
    `addEventListener("TrunkApplicationStarted", (event) => (wasm = event.detail.wasm))`,
  );
  // The editor's helps wait for the second half, so what they call belongs there.
  await context.route(/chunks\/assist-/, (route) => route.abort());
  const visit = async (url: string, size?: { width: number; height: number }): Promise<Page> => {
    const page = await context.newPage();
    if (size) await page.setViewportSize(size);
    await page.goto(url);
    await page.evaluate(() => ivlab.ready);
    await page.waitForTimeout(1200);
    return page;
  };

  const page = await visit(home);
  await page.evaluate((text) => ivlab.load(text), VRML);
  for (const text of [largeScene(), readFileSync("assets/examples/boat.iv", "utf8")]) {
    await page.evaluate((text) => ivlab.load(new TextEncoder().encode(text)), text);
    await page.evaluate((text) => ivlab.load(text), text);
    const at = text.indexOf("translation ") + "translation ".length;
    for (const typed of ["1", "{", '"']) {
      await page.evaluate(([at, typed]) => ivlab.edit(at, at, typed), [at, typed] as const);
      await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 20)));
      await page.evaluate((at) => ivlab.edit(at, at + 1, ""), at);
    }
    await page.evaluate(() => [ivlab.info(), ivlab.diagnostics(), ivlab.selection(), ivlab.status()]);
  }
  // A page that is closing may not fetch anything, so its last save must be in the first half.
  for (const type of ["pagehide", "visibilitychange"]) {
    await page.evaluate(() => ivlab.edit(ivlab.text().length, ivlab.text().length, " "));
    await page.evaluate((type) => dispatchEvent(new Event(type)), type);
  }
  await page.getByText("Saved in this browser").waitFor({ state: "attached", timeout: 120_000 });
  const profiles = [await profileOf(page)];
  const link = await page.evaluate(() => ivlab.shareUrl());
  await page.close();
  for (const url of [home, link]) profiles.push(await profileOf(await visit(url)));
  // A phone has a layout of its own.
  const phone = await visit(home, { width: 390, height: 600 });
  profiles.push(await profileOf(phone));
  await browser.close();
  return profiles;
}
