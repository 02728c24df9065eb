// A killed tab, a panic, a hang and a lost GPU lose nothing, and do not happen again at the next start.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import type { Page } from "playwright-core";

import {
  BACKENDS,
  becomes,
  HEADER,
  HOME,
  load,
  looksLike,
  open,
  picture,
  profile,
  RED,
  reload,
  serve,
  SHAPES,
  shows,
  text,
  visit,
} from "./harness";
import { append, holdDatabase, intercept, kill, saved, storedKeys } from "./keeping";

/** Reading this scene fetches a font, which is where the tests make the core fail. */
const FATAL = `${HEADER}BaseColor { rgb 1 0 0 } Sphere { } Text3 { string "A" }`;
const ON_FONT = `if (args[0].includes("fonts/"))`;

const held = (page: Page) => page.getByRole("alert").filter({ hasText: "open as text only" });
const triangles = (page: Page) => page.evaluate(() => (ivlab.info() as { triangles: number }).triangles);

/** Takes the font out of a scene that is held, and has it read. */
async function mend(page: Page): Promise<void> {
  assert.equal(await text(page), FATAL);
  assert.equal(await triangles(page), 0);
  await page.evaluate(([from, to]) => ivlab.edit(from, to, "Con"), [FATAL.indexOf("Text3"), FATAL.length]);
  await append(page, "e {}");
  await reload(page);
  await held(page).getByRole("button", { name: "Try again" }).click();
  await shows(page, RED);
  await reload(page);
  await shows(page, RED);
  assert.equal(await held(page).count(), 0);
}

test("a tab that is killed in the midst of typing keeps what was typed", async (t) => {
  const page = await open(t, SHAPES);
  await append(page, "# ");
  const typed = "the quick brown fox ".repeat(1000);
  let count = 0;
  // The key that is on its way when the tab dies may never be answered, so nothing waits for this.
  void (async () => {
    for (const key of typed) await page.keyboard.type(key).then(() => count++);
  })().catch(() => {});
  await becomes(async () => count >= 60, true);
  const atLeast = count;
  await kill(page);

  const next = await visit(page.context());
  const kept = (await text(next)).slice(`${SHAPES}# `.length);
  assert.ok(typed.startsWith(kept) && kept.length >= atLeast, `${kept.length} of ${atLeast} keys are kept`);
  await shows(next, RED);
});

test("the key that causes a panic is kept, and so is what is typed after it", async (t) => {
  const context = await profile(t);
  // The core is asked a question while it holds the document, which is a real panic.
  await intercept(context, "encodeInto", `if (args[0] === "!") ivlab.info()`);
  const page = await visit(context, `${HOME}#example=boat.iv`);
  const start = await text(page);
  const expected = await append(page, "! and on");
  assert.equal(expected, `${start}! and on`);
  const note = page.getByRole("alert").filter({ hasText: "ivlab has stopped" });
  const download = page.waitForEvent("download");
  await note.getByRole("button", { name: "Download the text" }).click();
  assert.equal(await readFile(await (await download).path(), "utf8"), expected);

  await reload(page);
  assert.equal(await text(page), expected);
  await held(page).getByText("already").waitFor();
});

test("a lesson stays closed for as long as its scene is held", async (t) => {
  const context = await profile(t);
  await intercept(context, "encodeInto", `if (args[0] === "!") ivlab.info()`);
  const page = await visit(context, `${HOME}#lesson=primitives`);
  const lesson = page.getByRole("region", { name: "Lesson", exact: true });
  await lesson.waitFor();
  await append(page, "!");
  await reload(page);
  await held(page).waitFor();
  assert.equal(await lesson.count(), 0);
  await held(page).getByRole("button", { name: "Try again" }).click();
  await lesson.waitFor();
});

test("a link or a hosted file that stopped the core opens as text the next time", async (t) => {
  const link = await (await open(t, FATAL)).evaluate(() => ivlab.shareUrl());
  const origin = await serve((_, response) =>
    response.setHeader("access-control-allow-origin", "*").end(FATAL),
  );
  const hosted = `${HOME}?src=${origin}/fatal.iv`;
  const fail = `throw new Error("No fonts today")`;
  const cases = [
    [link, "fetchBytes", `${ON_FONT} ${fail}`],
    [hosted, "fetchBytes", `${ON_FONT} ${fail}`],
    // This fails earlier, as the hosted file is searched for the files that it names.
    [
      hosted,
      "watchScene",
      `if (window.isSearching) ${fail}; window.isSearching = args[0].startsWith("http")`,
    ],
  ];
  for (const [url, imported, statements] of cases) {
    const context = await profile(t);
    // The harness fails a test on an error that no one handles.
    await context.addInitScript(`addEventListener("error", (event) => event.preventDefault())`);
    await intercept(context, imported, statements);
    const page = await context.newPage();
    await page.goto(url);
    await page.getByText("ivlab has stopped").waitFor();
    await reload(page);
    await held(page).getByText("No fonts today").waitFor();
    const download = page.waitForEvent("download");
    await held(page).getByRole("button", { name: "Download" }).click();
    assert.equal(await readFile(await (await download).path(), "utf8"), FATAL);
    await mend(page);
  }
});

test("an edit that hangs the page is kept, and is not read again", async (t) => {
  const context = await profile(t);
  await intercept(context, "fetchBytes", `${ON_FONT} for (;;);`);
  const page = await visit(context);
  await load(page, HEADER);
  await append(page, "B");
  await saved(page);
  const watcher = await context.newPage();
  await watcher.goto(`${HOME}assets/examples/index.json`).catch(() => {});
  await page.bringToFront();
  const at = HEADER.length + 1;
  page.evaluate(([at, rest]) => ivlab.edit(at, at, rest), [at, FATAL.slice(at)] as const).catch(() => {});
  await becomes(async () => JSON.stringify(await storedKeys(watcher, "alarms")).includes("hang"), true);
  await kill(page);

  const next = await visit(context);
  await held(next).getByText("stopped responding").waitFor();
  await mend(next);
});

test("a saved scene whose tab dies while reading it opens as text the next time", async (t) => {
  const page = await open(t, FATAL.slice(0, -1));
  await append(page, "}");
  await saved(page);
  // The font never comes, so the first frame is not reached and the page does not hang either.
  await page.route("**/fonts/*", () => {});
  await Promise.all([page.waitForRequest("**/fonts/*"), page.reload()]);
  await becomes(async () => JSON.stringify(await storedKeys(page, "alarms")).includes("reading"), true);
  await kill(page);

  const next = await visit(page.context());
  await held(next).getByText("lack of memory").waitFor();
  assert.equal(await text(next), FATAL);
});

/** Keeps hold of the WebGPU devices, and can withhold further ones. */
const DEVICES = `if (window.GPUAdapter) {
  const real = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (...args) {
    if (window.withheld) throw new DOMException("No device", "OperationError");
    return (window.device = await real.apply(this, args));
  };
}`;

async function lose(page: Page): Promise<void> {
  const canvas = await page.locator("canvas").elementHandle();
  await page.evaluate(`{
    const context = document.querySelector("canvas").getContext("webgl2");
    if (context) context.getExtension("WEBGL_lose_context").loseContext();
    else device.destroy();
  }`);
  await becomes(() => canvas!.evaluate((old) => old.isConnected), false);
}

const usesWebGl = (page: Page) =>
  page.evaluate(() => !!document.querySelector("canvas")!.getContext("webgl2"));

for (const backend of BACKENDS) {
  test(`${backend}: a lost GPU comes back with the same picture, again and again`, async (t) => {
    const context = await profile(t, backend);
    await context.addInitScript(DEVICES);
    const page = await visit(context);
    assert.deepEqual(await page.evaluate(() => ivlab.ready), { backend });
    await load(page, SHAPES);
    await shows(page, RED);
    const before = await picture(page);
    for (let round = 0; round < 2; round++) {
      await lose(page);
      await looksLike(page, before);
      assert.equal(await usesWebGl(page), backend === "webgl2");
    }
    await page.evaluate("window.withheld = true");
    await lose(page);
    await looksLike(page, before, 0.01);
    assert.equal(await usesWebGl(page), true);
    await page.locator("canvas").click();
    await page.locator("canvas").press("ArrowLeft");
    await becomes(async () => (await picture(page)).data.equals(before.data), false);
  });
}

test("with no GPU, the text, the tree and scripts work, and the canvas says why", async (t) => {
  const context = await profile(t);
  await context.addInitScript(`HTMLCanvasElement.prototype.getContext = () => null`);
  const page = await visit(context);
  assert.deepEqual(await page.evaluate(() => ivlab.ready), { backend: null });
  await page.getByRole("alert").getByText("offers neither WebGPU nor WebGL2").waitFor();
  await load(page, `${HEADER}Cube { }\n`);
  await append(page, "Cube { }");
  assert.equal(await triangles(page), 24);
  await page.getByRole("treeitem", { name: "Cube" }).first().click();
  await becomes(() => page.evaluate(() => ivlab.selection()?.from), HEADER.length);
});

test("a tab that is killed while the database is busy keeps what was typed", async (t) => {
  const page = await open(t, SHAPES);
  await append(page, "# one");
  await saved(page);
  await holdDatabase(page.context());
  await page.bringToFront();
  const typed = await append(page, " two!");
  const context = page.context();
  const witness = context.pages()[1];
  await becomes(
    () => witness.evaluate(() => Object.values(localStorage).join().includes('"insert":"!"')),
    true,
  );
  await kill(page);
  assert.equal(await text(await visit(context)), typed);
});
