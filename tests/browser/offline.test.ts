// Working offline, installing and updating. Only these tests allow service workers.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test, type TestContext } from "node:test";

import type { Page } from "playwright-core";

import { addVersion } from "../../scripts/site";
import { serveFolder, SITE } from "./chromium";
import { becomes, load, profile, RED, reload, SHAPES, shows, text, visit } from "./harness";

const BOAT = "assets/examples/boat.iv";
const boat = fs.readFileSync(BOAT, "utf8");
const PATCH = `#Inventor V2.1 ascii
  BaseColor { rgb 1 0 0 } Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0, 1 1 0 ] }
  NurbsSurface { numUControlPoints 2 numVControlPoints 2 uKnotVector [ 0 0 1 1 ] vKnotVector [ 0 0 1 1 ] }`;
const scratch = fs.mkdtempSync(join(tmpdir(), "ivlab-"));
after(() => fs.rmSync(scratch, { recursive: true }));

/** Another build of the site, whose boat ends in a comment. */
function release(name: string): string {
  const site = join(scratch, name);
  fs.cpSync(SITE, site, { recursive: true });
  const [jobs] = fs.readdirSync(join(site, "jobs"));
  fs.renameSync(join(site, "jobs"), `${site}-jobs`);
  fs.renameSync(join(`${site}-jobs`, jobs), join(site, "jobs"));
  fs.rmSync(join(site, "sw.js"));
  const page = join(site, "index.html");
  fs.writeFileSync(page, fs.readFileSync(page, "utf8").replace(/<meta name="ivlab-version".*/, ""));
  fs.appendFileSync(join(site, BOAT), `# ${name}\n`);
  addVersion(site);
  return site;
}

/** A visit to a server whose folder can be swapped, or taken away. */
async function firstVisit(t: TestContext) {
  const link = join(fs.mkdtempSync(join(scratch, "host-")), "site");
  const deploy = (site?: string): void => {
    fs.rmSync(link, { force: true });
    if (site) fs.symlinkSync(resolve(site), link);
  };
  deploy(SITE);
  const [home, context] = [await serveFolder(link), await profile(t, "webgl2", { serviceWorkers: "allow" })];
  const page = await visit(context, home);
  await page.getByRole("button", { name: "Layout" }).click();
  await page.getByText("works offline").waitFor({ timeout: 60_000 });
  await page.keyboard.press("Escape");
  return { home, context, page, deploy };
}

/** Has the browser look for a new version, and tells how that one's installation ends. */
const lookForUpdate = (page: Page): Promise<string> =>
  page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const worker = registration.installing ?? registration.waiting ?? registration.active!;
    while (!["activated", "redundant"].includes(worker.state))
      await new Promise((resolve) => (worker.onstatechange = resolve));
    return worker.state;
  });

const fetched = (page: Page, path: string): Promise<string> =>
  page.evaluate(async (path) => (await fetch(path)).text(), path);

async function exportStl(page: Page): Promise<void> {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await page.getByRole("button", { name: "(.stl)" }).click();
  assert.ok(fs.statSync(await (await started).path()).size > 1000);
}

test("after one visit all of ivlab works offline, and it can be installed", async (t) => {
  const { home, context, page: first, deploy } = await firstVisit(t);
  const { url, data, errors } = await (await context.newCDPSession(first)).send("Page.getAppManifest");
  const manifest = JSON.parse(data ?? "") as { start_url: string; icons: { src: string; sizes: string }[] };
  assert.deepEqual([errors, new URL(manifest.start_url, url).href], [[], home]);
  await load(first, PATCH);
  const link = await first.evaluate(() => ivlab.shareUrl());
  await first.close();
  deploy();
  await context.setOffline(true);

  const page = await visit(context, `${home}index.html?backend=webgl2#example=boat.iv`);
  assert.equal(await text(page), boat);
  await exportStl(page);
  await load(page, `#Inventor V2.1 ascii\nBaseColor { rgb 1 0 0 } Text3 { string "ivlab" }`);
  await shows(page, RED);
  for (const { src, sizes } of manifest.icons) {
    const measure = async (src: string): Promise<string> => {
      const { width, height } = await createImageBitmap(await (await fetch(src)).blob());
      return `${width}x${height}`;
    };
    assert.equal(await page.evaluate(measure, new URL(src, url).href), sizes);
  }

  // This scene needs the second half of the wasm before its first picture.
  await shows(await visit(context, link), RED);
});

test("an update keeps the work, and a tab that stays open keeps its whole version", async (t) => {
  const { home, context, page, deploy } = await firstVisit(t);
  const other = await visit(context, home);

  // A deploy that has replaced only some files yet.
  const torn = release("torn");
  fs.writeFileSync(join(torn, BOAT), "of yet another version");
  deploy(torn);
  assert.equal(await lookForUpdate(page), "redundant");
  await reload(page);
  assert.equal(await fetched(page, BOAT), boat);

  deploy(release("second"));
  await load(page, SHAPES);
  assert.equal(await lookForUpdate(page), "activated");
  const update = page.getByRole("button", { name: "Update", exact: true });
  const reloaded = page.waitForEvent("load");
  await update.evaluate((button: HTMLElement) => {
    void ivlab.edit(ivlab.text().length, ivlab.text().length, "# typed just now");
    button.click();
  });
  await reloaded;
  await page.evaluate(() => ivlab.ready);
  assert.equal(await text(page), `${SHAPES}# typed just now`);
  assert.equal(await fetched(page, BOAT), `${boat}# second\n`);
  assert.equal(await update.count(), 0);

  deploy(release("third"));
  assert.equal(await lookForUpdate(page), "activated");
  deploy();
  await other.getByRole("button", { name: "Not now" }).click();
  assert.equal(await fetched(other, BOAT), boat);
  assert.equal(await fetched(page, BOAT), `${boat}# second\n`);
  await exportStl(other);

  // Versions that no tab uses any more are dropped, but for the last.
  await other.close();
  await reload(page);
  deploy(release("fourth"));
  await lookForUpdate(page);
  await becomes(() => page.evaluate(async () => (await caches.keys()).length), 2);
});
