// Opening and downloading files, and workspaces of several.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { unzipSync, zipSync } from "fflate";
import type { Page } from "playwright-core";
import { PNG } from "pngjs";

import {
  becomes,
  BLUE,
  download,
  drop,
  GREEN,
  HEADER,
  load,
  open,
  patch,
  placeCursor,
  profile,
  RED,
  reload,
  serve,
  SHAPES,
  shows,
  text,
  visit,
} from "./harness";

const files = (page: Page) => page.evaluate(() => ivlab.status().files);
const MAIN = `${HEADER}File { name "parts/ball.iv" }\nTranslation { translation 3 0 0 }\nTexture2 { filename "green.png" }\nCube {}\n`;
const BALL = `${HEADER}Separator { BaseColor { rgb 1 0 0 } Sphere {} }\n`;
const GREEN_PNG = PNG.sync.write(
  Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.from([0, 255, 0, 255]) }),
);

test("line ends and undecodable bytes survive opening, editing and saving", async (t) => {
  const page = await open(t);
  for (const end of ["\r\n", "\r", "\n"]) {
    const bytes = (...lines: string[]) => Buffer.from(lines.map((line) => line + end).join(""), "latin1");
    const original = bytes(HEADER.trim(), "# café", "Cube {}");
    await drop(page, { [`ends-${end.charCodeAt(0)}-${end.length}.iv`]: original });
    await becomes(async () => (await text(page)).endsWith(`Cube {}${end}`), true);
    const problems = await page.evaluate(() =>
      ivlab.diagnostics().map(({ severity, line }) => [severity, line]),
    );
    assert.deepEqual(problems, [["warning", 2]]);
    assert.deepEqual(await download(page, "Download this file"), original);

    const editor = page.getByRole("textbox", { name: "Scene text" });
    for (const key of ["ControlOrMeta+Home", "ArrowDown", "End", "!", "Enter", "Enter", "Backspace"])
      await editor.press(key);
    await editor.evaluate((content) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "# one\n# two");
      content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    });
    const edited = bytes(HEADER.trim(), "# café!", "# one", "# two", "Cube {}");
    assert.deepEqual(await download(page, "Download this file"), edited);
  }
});

test("a binary file opens as text that can be edited, whatever its name", async (t) => {
  const page = await open(t);
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Open files" }).click();
  // An input outside the page can be collected before the picker is answered.
  assert.ok(await (await chooser).element().evaluate((input) => input.isConnected));
  const buffer = readFileSync("tests/browser/fixtures/red-box.bin");
  await (await chooser).setFiles({ name: "box.txt", mimeType: "text/plain", buffer });
  await becomes(() => files(page), ["box.txt"]);
  assert.match(await text(page), /DEF box Cube \{\s+width 4\s+\}/);
  await shows(page, RED);
  await placeCursor(page, "1 0 0");
  for (let key = 0; key < 5; key++) await page.keyboard.press("Delete");
  await page.keyboard.type("0 0 1");
  await shows(page, BLUE);
});

test("a file that cannot be read leaves the open scene alone", async (t) => {
  const page = await open(t, SHAPES);
  await drop(page, { "cut.zip": zipSync({ "a.iv": Buffer.from(BALL) }).slice(0, 40) });
  await page.getByRole("alert").getByText("The zip archive cannot be used").waitFor();
  await drop(page, { "cut.iv.gz": new Uint8Array([0x1f, 0x8b, 8, 0]) });
  await page.getByRole("alert").getByText("cut.iv.gz cannot be opened").waitFor();
  assert.equal(await text(page), SHAPES);
});

test("a zip archive is a workspace, which selection, links, autosave and download all carry", async (t) => {
  const page = await open(t);
  const content = {
    "main.iv": Buffer.from(MAIN),
    "green.png": GREEN_PNG,
    "parts/ball.iv": Buffer.from(BALL),
  };
  await drop(page, { "scene.zip": zipSync({ scene: content }) });
  await becomes(() => files(page), Object.keys(content));
  await shows(page, GREEN);

  await page.locator("canvas").click({ position: await patch(page, RED) });
  await page.getByRole("tab", { name: "parts/ball.iv", selected: true }).waitFor();
  await page.getByRole("treeitem", { name: "Sphere", selected: true }).waitFor();
  assert.equal(await text(page), BALL);
  await page.evaluate((at) => ivlab.edit(at, at + 5, "0 0 1"), BALL.indexOf("1 0 0"));
  content["parts/ball.iv"] = Buffer.from(BALL.replace("1 0 0", "0 0 1"));

  const other = await visit(await profile(t), await page.evaluate(() => ivlab.shareUrl()));
  await page.getByText("Saved in this browser").waitFor();
  await reload(page);
  for (const each of [page, other]) {
    await shows(each, BLUE);
    const unpacked = Object.entries(unzipSync(await download(each, "Download all files")));
    assert.deepEqual(
      Object.fromEntries(unpacked.map(([name, bytes]) => [name, Buffer.from(bytes)])),
      content,
    );
  }
});

test("a dropped folder is a workspace, and each file keeps its own history", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "ivlab-"));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "parts"));
  writeFileSync(join(folder, "main.iv"), MAIN);
  writeFileSync(join(folder, "parts/ball.iv"), BALL);
  const page = await open(t);
  const input = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await input.send("Input.dispatchDragEvent", { type, x: 700, y: 300, data });
  }
  await becomes(() => files(page), ["main.iv", "parts/ball.iv"]);

  await page.evaluate(() => ivlab.edit(21, 21, "# main\n"));
  await page.getByRole("tab", { name: "parts/ball.iv" }).click();
  await page.evaluate(() => ivlab.edit(21, 21, "# ball\n"));
  await page.getByRole("tab", { name: "main.iv" }).click();
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+z");
  assert.equal(await text(page), MAIN);
  await page.getByRole("tab", { name: "parts/ball.iv" }).click();
  assert.match(await text(page), /# ball/);
});

test("missing files are named, and can be dropped in", async (t) => {
  const page = await open(t, MAIN);
  const request = page.getByRole("group", { name: "Missing files" });
  await request.getByText("parts/ball.iv").waitFor();
  await drop(page, { "ball.iv": BALL });
  await shows(page, RED);
  await drop(page, { "green.png": GREEN_PNG });
  await shows(page, GREEN);
  await request.waitFor({ state: "detached" });
  assert.deepEqual(await files(page), ["scene.iv", "green.png", "parts/ball.iv"]);
  assert.equal(await text(page), MAIN);
});

test("nothing is fetched from the network until the user agrees", async (t) => {
  const requests: (string | undefined)[] = [];
  const origin = await serve((request, response) => {
    requests.push(request.url);
    // The ball lies far outside the first view, which must follow it.
    const ball = BALL.replace("Sphere", "Translation { translation 100 0 0 } Sphere");
    response.setHeader("access-control-allow-origin", "*").end(ball);
  });
  const page = await open(t);
  await load(page, `#VRML V1.0 ascii\nWWWInline { name "${origin}/ball.iv" }`);
  const question = page.getByRole("group", { name: "Files on the network" });
  await question.getByText(`${origin}/ball.iv`).waitFor();
  await shows(page, RED, false);
  assert.deepEqual(requests, []);
  await question.getByRole("button", { name: "Fetch" }).click();
  await shows(page, RED);
  assert.deepEqual(requests, ["/ball.iv"]);
});

test("a load waits for the font that its text needs", async (t) => {
  const page = await open(t);
  const triangles = await page.evaluate(async (scene) => {
    await ivlab.load(scene);
    return (ivlab.info() as { triangles: number }).triangles;
  }, `${HEADER}BaseColor { rgb 1 0 0 } Text3 { string "HI" }`);
  assert.ok(triangles > 0);
  await shows(page, RED);
  assert.deepEqual(await files(page), ["scene.iv"]);
});
