// Autosave, and what must never overwrite the user's work.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { test, type TestContext } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";

import type { Page } from "playwright-core";

import {
  becomes,
  download,
  drop,
  HEADER,
  HOME,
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
import { append, holdDatabase, myScenes, openSaved, saved, storedKeys } from "./keeping";

test("work survives a reload, even straight after a keystroke", async (t) => {
  const page = await open(t, SHAPES);
  await append(page, "# one");
  await saved(page);
  await append(page, " two");
  await reload(page);
  assert.equal(await text(page), `${SHAPES}# one two`);
});

test("what waits for a busy database outlives its page, and so does a scene that is new", async (t) => {
  const page = await open(t, SHAPES);
  await append(page, "# one");
  await saved(page);
  const release = await holdDatabase(page.context());
  await page.bringToFront();
  const first = await append(page, " two");
  await load(page, `${HEADER}Cone {} # é\n`);
  const second = await append(page, "# three");
  await page.goto("about:blank");
  await release();

  await page.goto(HOME);
  await page.evaluate(() => ivlab.ready);
  assert.equal(await text(page), second);
  await openSaved(page, 1);
  await becomes(() => text(page), first);
  assert.doesNotMatch(await page.evaluate(() => Object.keys(localStorage).join()), /aside/);
});

test("a link, an example and an opened file leave the user's work alone", async (t) => {
  const page = await open(t, `${HEADER}Cone {}\n`);
  const link = await page.evaluate(() => ivlab.shareUrl());
  await load(page, SHAPES);
  const own = await append(page, "# mine");

  await page.goto(link);
  await becomes(() => text(page).catch(() => ""), `${HEADER}Cone {}\n`);
  await page.goto(HOME);
  await page.evaluate(() => ivlab.ready);
  assert.equal(await text(page), own);

  await page.goto(link);
  await becomes(() => text(page), `${HEADER}Cone {}\n`);
  const changedLink = await append(page, "# theirs");
  assert.equal(new URL(page.url()).hash, "");
  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("button", { name: "Robot arm" }).click();
  await page.getByRole("tab", { name: "robot-arm.iv" }).waitFor();
  await load(page, `${HEADER}Cube {}`);
  await openSaved(page, 0);
  await becomes(() => text(page), changedLink);
  await openSaved(page, 1);
  await becomes(() => text(page), own);
});

test("two tabs on one scene do not overwrite each other", async (t) => {
  const first = await open(t, SHAPES);
  await append(first, "# both");
  await saved(first);
  const second = await visit(first.context());
  await append(second, " second");
  await saved(second);
  await append(first, " first");
  await reload(first);
  await reload(second);
  assert.deepEqual(
    [await text(first), await text(second)],
    [`${SHAPES}# both first`, `${SHAPES}# both second`],
  );
});

test("a cut link says so", async (t) => {
  const page = await open(t, SHAPES);
  const link = await page.evaluate(() => ivlab.shareUrl());
  const other = await visit(await profile(t), link.slice(0, -20));
  await other.getByRole("alert").getByText("This link was cut short").waitFor();
});

test("a duplicated tab works on a copy, also where the browser has no locks", async (t) => {
  for (const setUp of ["", "delete Navigator.prototype.locks"]) {
    const context = await profile(t);
    await context.addInitScript(setUp);
    const first = await visit(context);
    await load(first, SHAPES);
    await append(first, "# both");
    await saved(first);
    // A window that a page opens gets a copy of its session storage, as a duplicated tab does.
    const [second] = await Promise.all([
      context.waitForEvent("page"),
      first.evaluate("void open(location.href)"),
    ]);
    await second.getByText("open in another tab").waitFor();
    const expected = [await append(first, " first"), await append(second, " second")];
    assert.deepEqual(expected, [`${SHAPES}# both first`, `${SHAPES}# both second`]);
    for (const page of [first, second]) await reload(page);
    assert.deepEqual([await text(first), await text(second)], expected);
  }
});

const warning = (page: Page) => page.getByRole("alert").filter({ hasText: "Your changes cannot be saved" });

test("a full storage is told of until there is room again, and then nothing is missing", async (t) => {
  const page = await (await profile(t)).newPage();
  const [tools, origin] = [await page.context().newCDPSession(page), new URL(HOME).origin];
  await tools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 150_000 });
  await page.goto(HOME);
  await load(page, SHAPES);
  await page.evaluate(
    (noise) => ivlab.edit(21, 21, noise),
    randomBytes(300_000)
      .toString("base64")
      .replace(/.{100}/g, "# $&\n"),
  );
  await warning(page).getByText("Its storage is full").waitFor();
  const expected = await append(page, "# more");
  await page.getByText("Not saved", { exact: true }).waitFor({ state: "attached" });

  await tools.send("Storage.overrideQuotaForOrigin", { origin });
  await warning(page).waitFor({ state: "detached" });
  await reload(page);
  assert.equal(await text(page), expected);
});

test("where storage is denied, the page warns before it lets go of changes", async (t) => {
  const context = await profile(t);
  await context.addInitScript(`for (const name of ["indexedDB", "localStorage", "sessionStorage"])
    Object.defineProperty(window, name, { get() { throw new DOMException("Access is denied.", "SecurityError"); } })`);
  const page = await visit(context);
  await load(page, SHAPES);
  const expected = await append(page, "# mine");
  await warning(page).getByText("Access is denied").waitFor();

  const questions: string[] = [];
  page.on("dialog", (question) => void question.dismiss().then(() => questions.push(question.type())));
  await drop(page, { "other.iv": HEADER });
  await becomes(async () => questions, ["confirm"]);
  await page.close({ runBeforeUnload: true });
  await becomes(async () => questions, ["confirm", "beforeunload"]);
  assert.equal(await text(page), expected);

  const started = page.waitForEvent("download");
  await warning(page).getByRole("button", { name: "Download" }).click();
  assert.equal(readFileSync(await (await started).path(), "utf8"), expected);
  await load(page, HEADER);
  assert.equal(questions.length, 2);
});

test("clearing the site's data under an open scene does not lose it", async (t) => {
  const page = await open(t, SHAPES);
  await append(page, "# one");
  await saved(page);
  const tools = await page.context().newCDPSession(page);
  await tools.send("Storage.clearDataForOrigin", { origin: new URL(HOME).origin, storageTypes: "indexeddb" });
  const expected = await append(page, " two");
  await saved(page);
  await reload(page);
  assert.equal(await text(page), expected);
});

test("typing in a large compressed file stores the keys, and not the file again", async (t) => {
  const page = await open(t);
  const scene = SHAPES + `# ${"é".repeat(100)}\n`.repeat(6000);
  const packed = gzipSync(scene);
  await page.evaluate((bytes) => ivlab.load(Uint8Array.from(bytes), "large.iv.gz"), [...packed]);
  await becomes(async () => (await storedKeys(page, "snapshots")).length, 1);
  await reload(page);
  assert.deepEqual(await download(page, "Download this file"), packed);
  await append(page, "# abc");
  await saved(page);
  await reload(page);
  assert.deepEqual(
    [(await storedKeys(page, "snapshots")).length, (await storedKeys(page, "edits")).length],
    [1, 5],
  );
  assert.equal(gunzipSync(await download(page, "Download this file")).toString(), `${scene}# abc`);
});

/** A page that finds in the browser what a frozen script has written there. */
async function inherit(t: TestContext, fixture: string): Promise<Page> {
  const page = await (await profile(t)).newPage();
  await page.route(HOME, (route) => route.fulfill({ contentType: "text/html", body: "" }), { times: 1 });
  await page.goto(HOME);
  await page.evaluate(readFileSync(`tests/browser/fixtures/${fixture}`, "utf8"));
  await reload(page);
  return page;
}

test("a workspace saved by version 1 still opens, and takes changes", async (t) => {
  const page = await inherit(t, "saved-v1.js");
  const part = "#Inventor V2.1 ascii\r\nBaseColor { rgb 1 0 0 } Cube {}\r\n";
  assert.equal(await text(page), part);
  await append(page, "# new");
  await reload(page);
  assert.equal(await text(page), `${part}# new`);
  assert.deepEqual(await page.evaluate(() => ivlab.status().files), ["main.iv", "part.iv"]);
  await shows(page, RED);
});

test("writes that were set aside in version 1 still arrive", async (t) => {
  const page = await inherit(t, "aside-v1.js");
  assert.equal(await text(page), `${HEADER}# é\nCone {}\n`);
});

test("a journal and a history saved by version 2 still open", async (t) => {
  const page = await inherit(t, "saved-v2.js");
  assert.deepEqual(
    await download(page, "Download this file"),
    Buffer.from(`\ufeff${HEADER}# 😀!\nCone {}\n`),
  );
  const dialog = await myScenes(page);
  await dialog.getByRole("button", { name: "History of Homework" }).click();
  await dialog.getByRole("button", { name: "Before a large deletion" }).click();
  await dialog.getByRole("button", { name: "Open as a copy" }).click();
  await becomes(() => text(page), `${HEADER}# 😀!\nCube {}\n`);
});
