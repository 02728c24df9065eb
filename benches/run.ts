// Measures ivlab beside Coin3D and three.js in one run.
//
//   ./dev bench [targets] [features] [growth] [memory] [--seed N] [--scale X] [--scenes mesh,nodes] [--backends webgl2] [--no-three]

import { parseArgs } from "node:util";

import { type Backend, BACKENDS, serveFolder } from "../tests/browser/chromium";
import { measureFeatures } from "./features";
import { measureGrowth, measureMemory } from "./growth";
import { measureTargets } from "./targets";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: String(Math.floor(Math.random() * 1000)) },
    scale: { type: "string", default: "1" },
    scenes: { type: "string", default: "mesh,parts,nodes,instances,animated" },
    backends: { type: "string", default: BACKENDS.join() },
    "no-three": { type: "boolean", default: false },
  },
});

const site = await serveFolder(process.env.SITE ?? "dist");
const { seed, scale } = options;
const [scenes, backends] = [
  options.scenes.split(","),
  options.backends.split(",").filter(Boolean) as Backend[],
];
const parts: Record<string, () => Promise<void>> = {
  targets: () => measureTargets(site, { seed, scale, scenes, backends, withThree: !options["no-three"] }),
  features: () => measureFeatures(site, seed, scale),
  growth: () => measureGrowth(site, scenes, seed),
  memory: () => measureMemory(site, scenes, seed, scale),
};

console.log(`Seed ${seed}, scale ${scale}. Times are in milliseconds.\n`);
for (const part of positionals.length > 0 ? positionals : ["targets", "features"]) {
  if (!(part in parts)) throw new Error(`The parts are ${Object.keys(parts).join(", ")}, and not ${part}.`);
  await parts[part]();
}
