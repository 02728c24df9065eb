// Scenes from other servers, and the page as an embed in another origin's.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Frame, Page } from "playwright-core";
import { PNG } from "pngjs";

import {
  becomes,
  GREEN,
  HEADER,
  HOME,
  load,
  profile,
  RED,
  reload,
  serve,
  SHAPES,
  shows,
  text,
  visit,
} from "./harness";

const green = new PNG({ width: 1, height: 1 });
green.data.set([0, 255, 0, 255]);

const strangers: (string | undefined)[] = [];
const stranger = await serve((request, response) => {
  strangers.push(request.url);
  response.end();
});

const MAIN = `${HEADER}File { name "parts/arm.iv" }\nWWWInline { name "${stranger}/far.iv" }\n`;
const pages: Record<string, string | Buffer> = {
  "/course/main.iv": MAIN,
  "/course/parts/arm.iv": `${HEADER}Separator { File { name "../../common/ball.iv" } }
    Translation { translation 3 0 0 } Texture2 { filename "green.png" } Cube { }`,
  "/course/parts/green.png": PNG.sync.write(green),
  "/common/ball.iv": `${HEADER}BaseColor { rgb 1 0 0 } Sphere { }`,
  "/common/balls.md": "# Balls\n## One\n```step\nscene: ball.iv\n```\n## Two\nThe same again.",
  "/course/tile.obj": "mtllib parts/tile.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n",
  "/course/parts/tile.mtl": "newmtl a\nmap_Kd green.png\n",
  "/preview.iv": "<!DOCTYPE html><title>preview.iv</title>",
  "/private.iv": SHAPES,
};
const host = await serve((request, response) => {
  const body = pages[request.url ?? ""];
  if (request.url !== "/private.iv") response.setHeader("access-control-allow-origin", "*");
  if (request.url?.endsWith(".html")) response.setHeader("content-type", "text/html");
  response.writeHead(body === undefined ? 404 : 200).end(body);
});

test("?src= opens a scene with the files beside it, and an edit makes it the reader's own", async (t) => {
  const page = await visit(await profile(t), `${HOME}?src=${host}/course/main.iv`);
  assert.deepEqual(await page.evaluate(() => ivlab.status().files), [
    "course/main.iv",
    "common/ball.iv",
    "course/parts/arm.iv",
    "course/parts/green.png",
  ]);
  await shows(page, RED);
  await shows(page, GREEN);
  await page.getByRole("group", { name: "Files on the network" }).getByText(stranger).waitFor();
  assert.deepEqual(strangers, []);

  await page.evaluate((end) => ivlab.edit(end, end, "# mine"), MAIN.length);
  assert.equal(page.url(), HOME);
  await reload(page);
  assert.equal(await text(page), `${MAIN}# mine`);
});

test("?src= imports a model with its materials and textures", async (t) => {
  const page = await visit(await profile(t), `${HOME}?src=${host}/course/tile.obj`);
  await shows(page, GREEN);
  assert.deepEqual(await page.evaluate(() => ivlab.status().files), ["tile.iv", "tile-1.png"]);
});

test("?src= opens a lesson with its scenes, and a short link names its step", async (t) => {
  const page = await visit(await profile(t), `${HOME}?src=${host}/common/balls.md`);
  assert.equal(await text(page), pages["/common/ball.iv"]);
  await page.getByRole("button", { name: "Next", exact: true }).click();
  await page.getByText("The same again.").waitFor();
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Short link" }).click();
  const link = page.getByRole("textbox", { name: "Link to this scene" });
  await becomes(async () => (await link.inputValue()).includes("/common/balls.md#view="), true);
  const other = await visit(await profile(t), await link.inputValue());
  await other.getByText("The same again.").waitFor();
});

test("?src= tells each failure apart, and sends no cookie even to its own server", async (t) => {
  const context = await profile(t);
  await context.addCookies([{ name: "login", value: "1", url: HOME }]);
  const page = await context.newPage();
  const causes = { "private.iv": "(CORS)", "gone.iv": "no such file (404)", "preview.iv": "a web page" };
  for (const [file, cause] of Object.entries(causes)) {
    await page.goto(`${HOME}?src=${host}/${file}`);
    await page
      .getByRole("alert")
      .filter({ hasText: `${host}/${file}` })
      .getByText(cause)
      .waitFor();
    assert.ok(page.url().endsWith(file));
  }
  const sent = context.waitForEvent(
    "request",
    (request) => request.url() === `${HOME}assets/examples/car.iv`,
  );
  await page.goto(`${HOME}?src=assets/examples/car.iv`);
  const { cookie, referer } = await (await sent).allHeaders();
  assert.deepEqual([cookie, referer], [undefined, undefined]);
  await page.getByRole("tab", { name: "car.iv" }).waitFor();
});

/** All that a page of ivlab's origin has stored. */
async function stored(page: Page): Promise<string> {
  return JSON.stringify(await page.context().storageState({ indexedDB: true }));
}

test("embeds on another origin leave their host and the visitor's scenes alone", async (t) => {
  const context = await profile(t);
  const own = await visit(context);
  await load(own, SHAPES);
  await own.getByRole("treeitem", { name: "Sphere" }).click();
  await own.getByRole("button", { name: "Side panel", exact: true }).click();
  await own.getByRole("tab", { name: "Graph" }).click();
  await own.getByRole("button", { name: "Layout" }).click();
  await own.getByRole("button", { name: "Presentation mode" }).click();
  await own.getByRole("button", { name: "Share" }).click();
  await own.getByRole("button", { name: "Embed" }).click();
  await own.getByRole("group", { name: "Panes to show" }).getByRole("button", { name: "Text" }).click();
  const code = await own.getByRole("textbox", { name: "HTML for a web page" }).inputValue();
  await own.evaluate(() => ivlab.edit(0, 0, "# private\n"));
  await own.getByText("Saved in this browser").waitFor({ state: "attached" });
  await own.close();

  // The second has no origin of its own, so the browser denies it all storage.
  pages["/course.html"] = `<input autofocus><div style="height: 600px"></div>${code}
    <iframe sandbox="allow-scripts" width="100%" height="300" src="${HOME}?embed=canvas"></iframe>
    <iframe width="100%" height="400" src="${HOME}?embed&src=${host}/common/ball.iv"></iframe>`;
  const page = await context.newPage();
  const before = await stored(page);
  await page.goto(`${host}/course.html`);
  const frameAt = async (index: number): Promise<Frame> => {
    const frame = await (await page.locator("iframe").nth(index).elementHandle())?.contentFrame();
    assert.ok(frame);
    await frame.waitForFunction(() => "ivlab" in window, undefined, { polling: 50 });
    await frame.evaluate(() => ivlab.ready);
    return frame;
  };
  const [shared, denied, hosted] = [await frameAt(0), await frameAt(1), await frameAt(2)];
  await shared.locator(".graph .node.chosen").waitFor();
  assert.deepEqual(await page.evaluate(() => [scrollY, document.activeElement?.tagName]), [0, "INPUT"]);
  const panes = (frame: Frame) =>
    frame.locator(".pane:not([hidden])").evaluateAll((panes) => panes.map((pane) => pane.ariaLabel));
  assert.deepEqual(await Promise.all([shared, denied, hosted].map(panes)), [
    ["Picture", "Side panel"],
    ["Picture"],
    ["Text", "Picture"],
  ]);
  assert.equal(await shared.evaluate(() => ivlab.text()), SHAPES);
  assert.equal(await shared.locator(".presenting").count(), 0);
  assert.equal(await denied.getByRole("alert").count(), 0);
  assert.match(await denied.evaluate(() => ivlab.text()), /lamp/);

  // The wheel scrolls the host until the canvas has been clicked, and then zooms.
  await hosted.locator("#canvas").hover();
  const bottom = await page.evaluate(() => scrollY);
  await page.mouse.wheel(0, -40);
  await becomes(() => page.evaluate(() => scrollY), bottom - 40);
  await hosted.locator("#canvas").click();
  const isTaken = (canvas: Element) => !canvas.dispatchEvent(new WheelEvent("wheel", { cancelable: true }));
  assert.ok(await hosted.locator("#canvas").evaluate(isTaken));

  await hosted.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+End");
  await page.keyboard.type(" # edited");
  const opened = context.waitForEvent("page");
  await hosted.getByRole("link", { name: "Open in ivlab" }).click();
  const full = await opened;
  await full.getByRole("button", { name: "My scenes" }).waitFor();
  await full.evaluate(() => ivlab.ready);
  assert.equal(await text(full), `${pages["/common/ball.iv"]} # edited`);
  await full.close();
  await page.goto("about:blank");
  assert.equal(await stored(page), before);
});
