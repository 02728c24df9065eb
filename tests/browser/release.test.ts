// The page as it is published: its second half, its stack and its memory.

import assert from "node:assert/strict";
import { test } from "node:test";

import { addStyle, BACKENDS, HOME, load, patch, profile, RED, visit } from "./harness";

const HEADER = "#Inventor V2.1 ascii\nMaterial { diffuseColor 1 0 0 }\n";
const PATCH = `Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0, 1 1 0 ] }
  NurbsSurface { numUControlPoints 2 numVControlPoints 2 uKnotVector [ 0 0 1 1 ] vKnotVector [ 0 0 1 1 ] }`;

for (const backend of BACKENDS) {
  test(`${backend}: the first picture needs only the first half, and a scene can ask for the rest`, async (t) => {
    const context = await profile(t, backend);
    // The fetch in the background never ends, so only a blocking one can bring the second half.
    let blocking = 0;
    await context.route("**/later/*", (route) => {
      if (route.request().resourceType() !== "xhr") return;
      blocking++;
      return route.continue();
    });

    const page = await visit(context, `${HOME}?backend=${backend}`);
    await load(page, `${HEADER}Cone { }`);
    await page.evaluate((at) => ivlab.edit(at, at, "Sphere { } "), HEADER.length);
    assert.ok((await patch(page, RED)).count > 1000);
    assert.equal(blocking, 0);

    await load(page, HEADER + PATCH);
    assert.ok((await patch(page, RED)).count > 1000);
    assert.equal(blocking, 1);
  });
}

test("the deepest nesting that is read fits the browser's stack", { timeout: 30_000 }, async (t) => {
  const page = await visit(await profile(t));
  const inventor = `${HEADER}${"Separator { ".repeat(1099)}Cube { }${" }".repeat(1099)}`;
  const vrml = `#VRML V2.0 utf8\n${"Transform { children [ ".repeat(1098)}Shape { geometry Box { } }${" ] }".repeat(1098)}`;
  for (const scene of [vrml, inventor]) {
    await load(page, scene);
    const box = (await page.locator("canvas").boundingBox())!;
    await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
    assert.ok((await page.evaluate(() => ivlab.selection()?.worldMatrix))?.length === 16);
    assert.deepEqual(await page.evaluate(() => ivlab.diagnostics()), []);
  }
});

test("memory stays flat over 10,000 edits", async (t) => {
  const page = await visit(await profile(t));
  const scene = `${HEADER}Material { diffuseColor 1 1 1 } Scale { scaleFactor 1 1 1 } Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] } FaceSet { }`;
  // Ten thousand full frames would take a software rasteriser many minutes.
  await addStyle(page, "canvas { width: 16px !important; height: 16px !important }");
  await load(page, scene);
  const type = async ([places, count]: readonly [number[], number]) => {
    for (let round = 0; round < count; round++) {
      const at = places[round % places.length];
      await ivlab.edit(at, at + 1, String(1 + (round % 7)));
    }
    return ivlab.status().memory;
  };
  const places = ["Color ", "Factor ", "0 0 0, "].map((word) => scene.indexOf(word) + word.length);
  const before = await page.evaluate(type, [places, 100] as const);
  assert.equal(await page.evaluate(type, [places, 10_000] as const), before);
});

test("a long text arrives whole, wherever its wide characters fall", async (t) => {
  const page = await visit(await profile(t));
  for (const lead of ["", "é"]) {
    const scene = `${HEADER}# ${lead}${"😀".repeat(100_000)}\nCube { }\n`;
    await load(page, scene);
    assert.ok((await page.evaluate(() => ivlab.text())) === scene);
  }
});
