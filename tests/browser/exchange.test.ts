// The Export menu, and dropped files of other formats.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { unzipSync } from "fflate";
import type { Page } from "playwright-core";

import {
  becomes,
  BLUE,
  drop,
  GREEN,
  HEADER,
  load,
  looksLike,
  open,
  picture,
  RED,
  SHAPES,
  shows,
  text,
} from "./harness";

const files = (page: Page) => page.evaluate(() => ivlab.status().files);
const info = (page: Page) => page.evaluate(() => ivlab.info() as { triangles: number });

async function choose(page: Page, format: string): Promise<void> {
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await page.getByRole("group", { name: "Export" }).getByRole("button", { name: format }).click();
}

async function exported(page: Page, format: string): Promise<[name: string, bytes: Buffer]> {
  const started = page.waitForEvent("download");
  await choose(page, format);
  const download = await started;
  return [download.suggestedFilename(), await readFile(await download.path())];
}

test("the converters load on first use, and an exported glTF opens with the same picture", async (t) => {
  const camera =
    "PerspectiveCamera { position 1.5 1.5 12 focalDistance 12 }\nTexture2 { image 2 1 1 255 150 }\n";
  const page = await open(t, SHAPES.replace(HEADER, HEADER + camera));
  await shows(page, GREEN);
  const before = await picture(page);
  const fetched = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  const addresses = [...fetched, ...page.workers().map((worker) => worker.url())];
  assert.deepEqual(
    addresses.filter((address) => address.includes("/jobs/") && !address.endsWith("/watchdog.js")),
    [],
  );

  const [name, bytes] = await exported(page, "glTF");
  assert.equal(name, "scene.glb");
  await drop(page, { "copy.bin": bytes });
  await becomes(() => files(page), ["copy.iv", "copy-1.png"]);
  await looksLike(page, before, 0.001);
});

test("OBJ leaves as an archive, says what it drops, and comes back with its colours", async (t) => {
  const page = await open(t, `${SHAPES}PointLight { }\nText3 { string "a" }\n`);
  const [name, bytes] = await exported(page, "OBJ");
  assert.deepEqual([name, ...Object.keys(unzipSync(bytes))], ["scene.zip", "scene.obj", "scene.mtl"]);
  await page.getByText("Exported scene.zip. The OBJ file leaves out lights.").waitFor();
  const { triangles } = await info(page);
  await page.evaluate((bytes) => ivlab.load(new Uint8Array(bytes), "scene.zip"), [...bytes]);
  assert.match(await text(page), /DEF box Separator/);
  assert.equal((await info(page)).triangles, triangles);
  await load(page, SHAPES);
  await drop(page, unzipSync((await exported(page, "OBJ"))[1]));
  await becomes(async () => (await text(page)).includes("IndexedFaceSet"), true);
  for (const channel of [RED, GREEN, BLUE]) await shows(page, channel);
});

test("a failed import or export says why, and leaves the scene as it is", async (t) => {
  const page = await open(t, `${HEADER}Separator { }`);
  await drop(page, { "bad.obj": "v 0 0 0\nv 1 x 0\n" });
  await page.getByRole("alert").getByText("bad.obj cannot be read as OBJ: line 2").waitFor();
  await choose(page, "STL");
  await page.getByRole("alert").getByText("Nothing is exported: the scene draws nothing").waitFor();
  assert.equal(await text(page), `${HEADER}Separator { }`);
});
