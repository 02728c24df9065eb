// "My scenes" with its history, and saving back to the files that were opened.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test, type TestContext } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";

import type { Page } from "playwright-core";

import {
  addStyle,
  becomes,
  HEADER,
  load,
  open,
  profile,
  RED,
  reload,
  SHAPES,
  shows,
  text,
  visit,
} from "./harness";
import { append, myScenes, saved, storedKeys } from "./keeping";

test("scenes have thumbnails, and can be renamed, duplicated and deleted", async (t) => {
  const page = await open(t, SHAPES);
  const own = await append(page, "# mine");
  const dialog = await myScenes(page);
  const titles = () => dialog.locator("strong").allTextContents();
  const reddest = await dialog.locator("img").evaluate(async (image: HTMLImageElement) => {
    await image.decode();
    const context = new OffscreenCanvas(48, 32).getContext("2d")!;
    context.drawImage(image, 0, 0, 48, 32);
    const { data } = context.getImageData(0, 0, 48, 32);
    return Math.max(...Array.from({ length: 48 * 32 }, (_, pixel) => data[4 * pixel] - data[4 * pixel + 1]));
  });
  assert.ok(reddest > 100);

  await dialog.getByRole("button", { name: "Rename scene.iv" }).click();
  await dialog.getByRole("textbox").fill("<b>Ball</b>");
  await dialog.getByRole("textbox").press("Enter");
  await dialog.getByRole("button", { name: "Duplicate <b>Ball</b>" }).click();
  await becomes(titles, ["Copy of <b>Ball</b>", "<b>Ball</b>"]);
  await dialog.getByRole("button", { name: /^Copy of/ }).click();
  await dialog.waitFor({ state: "detached" });
  assert.equal(await append(page, " too"), `${own} too`);

  await myScenes(page);
  page.once("dialog", (question) => question.accept());
  await dialog.getByRole("button", { name: "Delete <b>Ball</b>" }).click();
  await becomes(titles, ["Copy of <b>Ball</b>"]);
  assert.equal((await storedKeys(page, "snapshots")).length, 1);
  await reload(page);
  assert.equal(await text(page), `${own} too`);
});

test("the text before a large deletion is previewed and restored, and the present one stays", async (t) => {
  const page = await open(t, SHAPES);
  const whole = await append(page, "# precious");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("# oops");
  await reload(page);

  const restore = async (version: string, marked: string, expected: string): Promise<void> => {
    const dialog = await myScenes(page);
    await dialog.getByRole("button", { name: "History of scene.iv" }).click();
    await dialog.getByRole("button", { name: version }).click();
    await dialog.locator("mark").getByText(marked).waitFor();
    await dialog.getByRole("button", { name: "Restore", exact: true }).click();
    await dialog.waitFor({ state: "detached" });
    assert.equal(await text(page), expected);
  };
  await restore("Before a large deletion", "# precious", whole);
  await shows(page, RED);
  await restore("Before a restore", "# oops", "# oops");
  await restore("As it was opened", "Sphere", SHAPES);
  await append(page, "# on");
  await reload(page);
  assert.equal(await text(page), `${SHAPES}# on`);
});

test("a long session's journal and history stay bounded", async (t) => {
  const page = await open(t, HEADER);
  await addStyle(page, "canvas { width: 16px !important; height: 16px !important }");
  const expected = await page.evaluate(async (at) => {
    for (let step = 0; step < 3300; step++) {
      const isCut = step % 50 === 49;
      const done = ivlab.edit(at, isCut ? at + 90 : at, isCut ? "" : "# \n");
      if (isCut) await done;
    }
    return ivlab.text();
  }, HEADER.length);
  await becomes(async () => (await storedKeys(page, "versions")).length <= 16, true);
  assert.ok((await storedKeys(page, "edits")).length < 2400);
  await reload(page);
  assert.equal(await text(page), expected);
});

/** The browser's private file system stands in for the disk, and a picker offers its folder `work`. */
const DISK = `
  window.work = navigator.storage?.getDirectory().then((root) => root.getDirectoryHandle("work", { create: true }));
  window.showDirectoryPicker = () => work;
  window.readDisk = async (name) =>
    [...new Uint8Array(await (await (await (await work).getFileHandle(name)).getFile()).arrayBuffer())];
  window.writeDisk = async (name, bytes) => {
    const file = await (await work).getFileHandle(name, { create: true });
    await new Blob([Uint8Array.from(bytes)]).stream().pipeTo(await file.createWritable());
  };`;

const readDisk = async (page: Page, name: string) =>
  Buffer.from(await page.evaluate<number[]>(`readDisk("${name}")`));
const writeDisk = (page: Page, name: string, bytes: Uint8Array) =>
  page.evaluate(`writeDisk("${name}", [${bytes.join()}])`);

async function openFolder(t: TestContext, files: Record<string, Buffer>, opened: string): Promise<Page> {
  const context = await profile(t);
  await context.addInitScript(DISK);
  const page = await visit(context);
  for (const [name, bytes] of Object.entries(files)) await writeDisk(page, name, bytes);
  await page.getByRole("button", { name: "File", exact: true }).click();
  await page.getByRole("button", { name: "Open a folder" }).click();
  await page.getByRole("tab", { name: opened, selected: true }).waitFor();
  return page;
}

test("Ctrl+S writes files back as they were encoded, and asks if one has changed on disk", async (t) => {
  const main = '\ufeff#Inventor V2.1 ascii\r\nFile { name "part.iv.gz" }\r\n';
  const part = Buffer.from(`${HEADER}# café\nCube { }\n`, "latin1");
  const page = await openFolder(
    t,
    { "main.iv": Buffer.from(main, "utf16le"), "part.iv.gz": gzipSync(part) },
    "main.iv",
  );
  const marked = () => page.getByRole("tab", { name: "•" }).count();
  await append(page, "# é\n");
  await page.getByRole("tab", { name: "part.iv.gz" }).click();
  await append(page, "# one");
  await becomes(marked, 2);
  await page.keyboard.press("ControlOrMeta+s");
  await becomes(marked, 0);
  assert.deepEqual(await readDisk(page, "main.iv"), Buffer.from(`${main}# é\r\n`, "utf16le"));
  assert.deepEqual(
    gunzipSync(await readDisk(page, "part.iv.gz")),
    Buffer.concat([part, Buffer.from("# one")]),
  );

  await append(page, " two");
  await saved(page);
  await reload(page);
  await becomes(marked, 1);
  await writeDisk(page, "part.iv.gz", Buffer.from("theirs"));
  for (const agrees of [false, true]) {
    assert.equal((await readDisk(page, "part.iv.gz")).toString(), "theirs");
    const [asked, pressed] = [page.waitForEvent("dialog"), page.keyboard.press("ControlOrMeta+s")];
    const question = await asked;
    assert.match(question.message(), /part.iv.gz has changed on disk/);
    await (agrees ? question.accept() : question.dismiss());
    await pressed;
  }
  await becomes(marked, 0);
  assert.match(gunzipSync(await readDisk(page, "part.iv.gz")).toString("latin1"), /café\n.*\n# one two$/);
});

test("a binary or imported original is never overwritten with text", async (t) => {
  const originals = {
    "box.iv": readFileSync("tests/browser/fixtures/red-box.bin"),
    "face.obj": Buffer.from("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
  };
  for (const [name, bytes] of Object.entries(originals)) {
    const page = await openFolder(t, { [name]: bytes }, name.replace(".obj", ".iv"));
    const edited = await append(page, "# mine");
    const download = page.waitForEvent("download");
    await page.keyboard.press("ControlOrMeta+s");
    assert.equal(readFileSync(await (await download).path(), "utf8"), edited);
    assert.deepEqual(await readDisk(page, name), bytes);
  }
});

test("of the files that were only looked at, the last is kept", async (t) => {
  const page = await open(t, `${HEADER}Cone { }`);
  await becomes(async () => (await storedKeys(page, "scenes")).length, 1);
  const [first] = await storedKeys(page, "scenes");
  await load(page, SHAPES);
  await becomes(async () => (await storedKeys(page, "scenes")).map((id) => id === first), [false]);
  await reload(page);
  assert.equal(await text(page), SHAPES);
});
