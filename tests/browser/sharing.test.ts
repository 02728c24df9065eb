// Links, the Share dialog, pictures, and scenes from strangers.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import type { Page } from "playwright-core";
import { PNG } from "pngjs";
import { prepareZXingModule, readBarcodes } from "zxing-wasm/reader";

import {
  BACKENDS,
  becomes,
  difference,
  drop,
  eventually,
  HEADER,
  HOME,
  isOutline,
  load,
  looksLike,
  open,
  patch,
  picture,
  profile,
  RED,
  SHAPES,
  text,
  visit,
} from "./harness";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function saved(page: Page, button: string): Promise<Buffer> {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name: button }).click();
  return readFileSync(await (await started).path());
}

const state = (page: Page) =>
  page.evaluate(() => {
    const { time, playing, files } = ivlab.status();
    return { time, playing, files, text: ivlab.text(), selection: ivlab.selection() };
  });

test("a link, and the file for a long one, carry files, camera, selection, time and view", async (t) => {
  const page = await open(t);
  const main = `${HEADER}# ${randomBytes(2400).toString("base64")}\nRotor { speed 0.02 } File { name part.iv }`;
  await drop(page, { "main.iv": main, "part.iv": SHAPES });
  await page.getByRole("slider", { name: "Time" }).fill("2.5");
  await page.getByRole("combobox", { name: "Speed" }).selectOption("0.5");
  for (const key of ["ArrowLeft", "ArrowUp", "g"]) await page.locator("#canvas").press(key);
  await page.locator("#canvas").click({ position: await patch(page, RED) });
  await becomes(async () => (await state(page)).selection?.file, "part.iv");
  const expected = await state(page);
  assert.deepEqual([expected.time, expected.playing, expected.text], [2.5, false, SHAPES]);

  await press(page, "Share");
  await page.getByText("some chat programs cut").waitFor();
  const link = await page.getByRole("textbox", { name: "Link to this scene" }).inputValue();
  await press(page, "QR code");
  await page.getByText("a QR code holds 2953 at most").waitFor();
  const archive = await saved(page, "Download a file instead");
  const seen = await picture(page);

  // This is the link as a mail program passes it on.
  const other = await visit(await profile(t), `${link.slice(0, 300)}%0D%0A%3E%20${link.slice(300)}).`);
  const check = async (): Promise<void> => {
    await becomes(() => state(other), expected);
    assert.equal(await other.getByRole("combobox", { name: "Speed" }).inputValue(), "0.5");
    await looksLike(other, seen);
  };
  await check();
  await load(other, `${HEADER}Cone {}`);
  await drop(other, { "main.zip": archive });
  await check();

  await press(page, "Side panel");
  await page.getByRole("tab", { name: "Graph" }).click();
  await other.goto(await page.evaluate(() => ivlab.shareUrl()));
  await other.getByRole("tab", { name: "Graph", selected: true }).waitFor();
});

test("the QR code scans from the screen, dark on light in the dark theme too", async (t) => {
  const wasm = readFileSync("node_modules/zxing-wasm/dist/reader/zxing_reader.wasm");
  prepareZXingModule({ overrides: { wasmBinary: Uint8Array.from(wasm).buffer } });
  const scan = async (page: Page) =>
    (await readBarcodes(await page.screenshot(), { formats: ["QRCode"], tryInvert: false }))[0]?.text;

  const page = await visit(await profile(t, "webgl2", { colorScheme: "dark" }), `${HOME}#example=boat.iv`);
  await page.getByRole("treeitem", { name: "Cabin" }).click();
  await press(page, "Share");
  await press(page, "QR code");
  let short = "";
  await eventually(async () => assert.match((short = await scan(page)), /#example=boat\.iv&view=v1\./));
  await press(page, "Whole scene in the link");
  await press(page, "QR code, full screen");
  await becomes(() => scan(page), await page.evaluate(() => ivlab.shareUrl()));

  const phone = await visit(await profile(t), short);
  assert.deepEqual(await state(phone), await state(page));
});

for (const backend of BACKENDS) {
  test(`a PNG has the picture as it is seen, without the selection, on ${backend}`, async (t) => {
    const page = await open(t, SHAPES, backend);
    const [plain, ball] = [await picture(page), await patch(page, RED)];
    await page.locator("#canvas").click({ position: ball });
    await page.keyboard.press("w");
    const outlined = async () => {
      const { data, width, height } = await picture(page);
      return Array.from({ length: width * height }).some((_, pixel) => isOutline(data, pixel));
    };
    await becomes(outlined, true);
    const save = async (size: string) => {
      await press(page, "Export");
      await page.getByRole("button", { name: "Picture (.png)" }).click();
      return PNG.sync.read(await saved(page, size));
    };

    const same = await save("As on screen");
    // A canvas at a fraction of a pixel is captured one pixel wider than it is.
    const cropped = new PNG({ width: same.width, height: same.height });
    assert.ok(plain.width - same.width <= 1 && plain.height - same.height <= 1);
    PNG.bitblt(plain, cropped, 0, 0, same.width, same.height);
    assert.ok(difference(same, cropped) < 0.02);
    assert.ok(!Array.from({ length: same.width * same.height }).some((_, at) => isOutline(same.data, at)));

    const { data, width, height } = await save("1920 × 1080");
    assert.deepEqual([width, height], [1920, 1080]);
    const scale = height / Math.min(same.width, same.height);
    const [x, y] = [(ball.x - same.width / 2) * scale + 960, (ball.y - same.height / 2) * scale + 540];
    const [red, green, blue, alpha] = data.subarray(4 * (Math.round(y) * width + Math.round(x)));
    assert.ok(red > 150 && green < 80 && blue < 80 && alpha === 255);
    await becomes(outlined, true);
  });
}

test("the gallery's pictures are fetched only when it opens", async (t) => {
  const context = await profile(t);
  const fetched: string[] = [];
  context.on("request", (request) => fetched.push(request.url()));
  const page = await visit(context);
  assert.ok(!fetched.some((url) => url.includes("thumbnails")));
  await press(page, "Examples");
  const boat = page.getByRole("button", { name: "Boat and grasper" }).locator("img");
  await becomes(() => boat.evaluate((image: HTMLImageElement) => image.naturalWidth), 336);
});

test("anchors lead nowhere, and names stay text in every view", async (t) => {
  const markup = "<img/src=x/onerror=alert(1)>";
  const name = `"><img src=x onerror=alert(1)>.iv`;
  const files = {
    [name]: `${HEADER}DEF ${markup} WWWAnchor { name "javascript:alert(1)" description "${markup}"
      BaseColor { rgb 1 0 0 } Sphere { } } Info { string "${markup}" } File { name "gone${markup}" }
      WWWInline { name "javascript:alert(1)" } File { name "part.wrl" }`,
    "part.wrl": `#VRML V2.0 utf8\nAnchor { url "javascript:alert(1)" description "${markup}"
      children Transform { translation 3 0 0 children Shape { geometry Box { } } } }`,
  };
  // The page's content security policy would hide a fault here.
  const page = await visit(await profile(t, "webgl2", { bypassCSP: true }));
  const events: string[] = [];
  page.on("dialog", (dialog) => void dialog.dismiss().then(() => events.push("dialog")));
  page.on("popup", () => events.push("popup"));
  await drop(page, files);
  await becomes(() => text(page), files[name]);
  await page.locator("#canvas").click({ position: await patch(page, RED), modifiers: ["ControlOrMeta"] });
  await page.locator("#canvas").click({ position: await patch(page, RED) });
  await press(page, "Side panel");
  const rows = page.getByRole("treeitem").filter({ hasText: "Anchor" });
  for (const tab of ["Inspect", "Matrices", "Steps", "Graph", "Bounds", "Scene"]) {
    await page.getByRole("tab", { name: tab, exact: true }).click();
    await rows.first().click();
    await page.getByRole("tabpanel", { name: tab }).waitFor();
    assert.equal(await page.locator("img[src=x], [onerror], [href*=javascript]").count(), 0, tab);
  }
  await page.getByRole("tab", { name }).waitFor();
  assert.deepEqual([events, page.url()], [[], HOME]);
});
