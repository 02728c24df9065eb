// Makes the scenes, and times the two native programs. Scenes are named by their file in FOLDER.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const FOLDER = "target/bench";
const RUNS = 5;

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

function reference(program: string, ...args: string[]): Buffer {
  return execFileSync(join("benches/reference", program), args, { maxBuffer: 2 ** 30 });
}

export function makeScene(kind: string, seed: string, scale: string, vrml97: boolean): string {
  const file = `${kind}-${seed}-${scale}.${vrml97 ? "wrl" : "iv"}`;
  mkdirSync(FOLDER, { recursive: true });
  if (!existsSync(join(FOLDER, file))) {
    const args = [kind, "--seed", seed, "--scale", scale, ...(vrml97 ? ["--vrml97"] : [])];
    writeFileSync(join(FOLDER, file), reference("make-scene", ...args));
  }
  return file;
}

export function makeBinary(file: string): string {
  const binary = file.replace(".iv", "-binary.iv");
  if (!existsSync(join(FOLDER, binary))) {
    reference("coinref", "write", join(FOLDER, file), "--binary", "-o", join(FOLDER, binary));
  }
  return binary;
}

/** As Coin3D's own process measures it, without its start. */
export function coinLoad(file: string, runs = RUNS): number {
  const once = (): number => {
    const times = JSON.parse(reference("coinref", "time", join(FOLDER, file)).toString());
    return times.read_ms + times.triangulate_ms;
  };
  return median(Array.from({ length: runs }, once));
}

export const infoTime = (file: string): number => toolTime(["info", join(FOLDER, file)]);

/** The whole process, which must end with one of the `statuses`. */
export function toolTime(args: string[], runs = RUNS, statuses = [0]): number {
  const once = (): number => {
    const start = performance.now();
    const { status, stderr } = spawnSync("target/release/ivlab", args, {
      stdio: ["ignore", "ignore", "pipe"],
    });
    if (!statuses.includes(status ?? -1)) throw new Error(stderr.toString());
    return performance.now() - start;
  };
  return median(Array.from({ length: runs }, once));
}
