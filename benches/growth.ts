// Shows how time and memory grow with a scene's size, and that memory does not with its edits.

import { statSync } from "node:fs";
import { join } from "node:path";

import { serveFolder } from "../tests/browser/chromium";
import { coinLoad, FOLDER, infoTime, makeScene } from "./native";
import { measureEditing, measureLoad } from "./page";
import { figure, printHead, printRow } from "./table";

export async function measureGrowth(site: string, scenes: string[], seed: string): Promise<void> {
  printHead([
    "Scene",
    "Scale",
    "Text, MB",
    "Coin3D",
    "`info`",
    "First load",
    "Longest task",
    "Wasm, MB",
    "Budget",
  ]);
  for (const scene of scenes) {
    for (const scale of ["0.1", "1", "5"]) {
      const file = makeScene(scene, seed, scale, false);
      const text = statSync(join(FOLDER, file)).size / 1e6;
      const [coin, info] = [coinLoad(file, 1), infoTime(file)];
      const { load, longest, memory } = await measureLoad(site, "webgpu", (await serveFolder(FOLDER)) + file);
      const beside = (time: number): string => `${figure(time)} (${figure(coin / time)}×)`;
      const sizes = [longest, memory / 1e6, 4 * text + 64].map(figure);
      printRow([scene, scale, figure(text), figure(coin), beside(info), beside(load), ...sizes]);
    }
  }
  console.log();
}

export async function measureMemory(
  site: string,
  scenes: string[],
  seed: string,
  scale: string,
): Promise<void> {
  const counts = [100, 1000, 10_000];
  printHead(["Scene", ...counts.map((count) => `Wasm after ${count} edits, MB`)]);
  for (const scene of scenes) {
    const address = (await serveFolder(FOLDER)) + makeScene(scene, seed, scale, false);
    const sizes = await measureEditing(site, "webgpu", address, counts);
    printRow([scene, ...sizes.map((size) => (size / 1e6).toFixed(1))]);
  }
  console.log();
}
