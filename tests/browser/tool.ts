// Runs `ivlab view` as a user does, in a folder outside the checkout.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";

import { profile, RED, SHAPES, shows, text, visit } from "./harness";

export function scratchFolder(test: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), "ivlab-"));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function view(
  test: TestContext,
  tool: string,
  cwd: string,
  args: string[],
  input = "",
): Promise<{ address: string; server: ChildProcess }> {
  const server = spawn(tool, ["view", "--no-open", "--port", "0", ...args], { cwd });
  test.after(() => server.kill());
  server.stdin.end(input);
  for await (const address of createInterface(server.stdout)) return { address, server };
  throw new Error((await server.stderr.toArray()).join(""));
}

/** Checks that a tool carries the whole playground, with what the page fetches later. */
export async function runsThePlayground(test: TestContext, tool: string): Promise<void> {
  const folder = scratchFolder(test);
  writeFileSync(join(folder, "shapes.iv"), SHAPES);
  const { address } = await view(test, tool, folder, ["shapes.iv"]);
  const page = await visit(await profile(test), address);
  assert.equal(await text(page), SHAPES);
  await shows(page, RED);
  // An import runs in the second wasm module, and a text needs a font.
  await page.evaluate(() =>
    ivlab.load(new TextEncoder().encode("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"), "a.obj"),
  );
  assert.match(await text(page), /IndexedFaceSet/);
  await page.evaluate(() => ivlab.load('#Inventor V2.1 ascii\nText3 { string "A" }'));
  assert.ok((await page.evaluate(() => ivlab.info() as { triangles: number })).triangles > 0);
}
