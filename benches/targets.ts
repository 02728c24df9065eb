// Prints each figure that has a target, against that target.

import { type Backend, serveFolder } from "../tests/browser/chromium";
import { coinLoad, FOLDER, infoTime, makeBinary, makeScene } from "./native";
import { measureLoad, measurePage } from "./page";
import { figure, printHead, printRow } from "./table";
import { measureThree } from "./three";

interface Options {
  seed: string;
  scale: string;
  scenes: string[];
  backends: Backend[];
  withThree: boolean;
}

/** How many times as quick as three.js's an orbit frame must be. */
const ORBIT_TARGETS: Record<string, number> = { nodes: 10, instances: 10, parts: 2 };

/** Prints one measure, with each baseline over it and the least that this ratio may be. */
function row(scene: string, what: string, value: number, ...against: [string, number?, number?][]): void {
  const ratios = against.flatMap(([name, baseline, target]) => {
    if (baseline === undefined) return [];
    const verdict =
      target === undefined ? "" : ` (target ${target}${baseline / value < target ? ", MISSED" : ""})`;
    return `${figure(baseline / value)}× ${name}${verdict}`;
  });
  printRow([scene, what, figure(value), ratios.join("; ")]);
}

export async function measureTargets(site: string, options: Options): Promise<void> {
  printHead(["Scene", "Measure", "Figure", "Ratio"]);
  for (const scene of options.scenes) await measureScene(site, scene, options);
  console.log();
}

async function measureScene(site: string, scene: string, options: Options): Promise<void> {
  const make = (vrml97: boolean): string => makeScene(scene, options.seed, options.scale, vrml97);
  const [file, binary] = [make(false), makeBinary(make(false))];
  const scenes = await serveFolder(FOLDER);
  const [coin, coinBinary] = [coinLoad(file), coinLoad(binary)];
  const isStill = scene !== "animated";
  const target = (times: number): number | undefined => (isStill ? times : undefined);
  row(scene, "Coin3D: read and triangulate", coin);
  row(scene, "`ivlab info`", infoTime(file), ["Coin3D", coin, target(5)]);
  row(scene, "`ivlab info`, binary", infoTime(binary), ["Coin3D on binary", coinBinary, target(1)]);
  if (isStill) row(scene, "`ivlab info`, VRML97", infoTime(make(true)), ["Coin3D", coin, 5]);

  const three = isStill && options.withThree ? await measureThree(scenes + make(true)) : undefined;
  if (three) row(scene, "three.js: to first frame", three.load);
  if (three) row(scene, "three.js: orbit frame", three.orbit);

  for (const backend of options.backends) {
    const page = await measurePage(site, backend, scenes + file);
    const line = (
      what: string,
      value: number | undefined,
      ...against: [string, number?, number?][]
    ): void => {
      if (value !== undefined) row(scene, `${backend}: ${what}`, value, ...against);
    };
    line("first load", page.load, ["Coin3D", coin, target(3)], ["three.js", three?.load, 20]);
    if (isStill)
      line("first load, VRML97", (await measureLoad(site, backend, scenes + make(true))).load, [
        "Coin3D",
        coin,
        3,
      ]);
    line("change a number", page.number, ["Coin3D", coin, target(40)]);
    line("change a coordinate", page.coordinate, ["Coin3D", coin, 10]);
    line("unbalanced brace or quote", page.unbalanced, ["Coin3D", coin]);
    line("node at the top", page.top, ["Coin3D", coin]);
    line("orbit frame", page.orbit, ["three.js", three?.orbit, ORBIT_TARGETS[scene]]);
    line("animation frame", page.animation, ["Coin3D", coin, 20]);
    line("pick and select", page.pick, ["Coin3D", coin, target(40)]);
    line("scroll the tree", page.scrollTree, ["Coin3D", coin, target(40)]);
    line("scroll the text", page.scrollText, ["Coin3D", coin, target(40)]);
    line("frames while idle", page.idleFrames);
    line("wasm memory, MB", page.memory / 1e6, ["within budget", (4 * page.length) / 1e6 + 64, 1]);
  }
}
