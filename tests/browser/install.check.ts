// Both ways to install from a git URL, tried on the last commit. Each is a release build, so this runs
// only under `./dev test --install`.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { SHAPES } from "./harness";
import { runsThePlayground, scratchFolder } from "./tool";

const REPOSITORY = pathToFileURL(".").href;
const run = (cwd: string, program: string, ...args: string[]): unknown =>
  execFileSync(program, args, { cwd, stdio: ["ignore", 2, 2] });

test("`cargo install --git` gives the file commands, and says how to get the playground", (t) => {
  const root = scratchFolder(t);
  // Only the dependencies may be shared: cargo would take the checkout's own library for the commit's.
  run(".", "cargo", "clean", "--release", "--package", "ivlab");
  run(root, "cargo", "install", "--locked", "--git", REPOSITORY, "--root", root);
  const ivlab = (...args: string[]) =>
    spawnSync(join(root, "bin/ivlab"), args, { cwd: root, input: SHAPES, encoding: "utf8", timeout: 20_000 });
  assert.match(ivlab("info", "-").stdout, /^instances +3$/m);
  const { status, stderr } = ivlab("view", "-", "--no-open", "--port", "0");
  assert.equal(status, 1);
  assert.match(stderr, /\.\/dev install/);
});

test("`./dev install` in a clone gives a tool that runs the playground without the clone", async (t) => {
  const root = scratchFolder(t);
  run(root, "git", "clone", "--quiet", REPOSITORY, "clone");
  run(root, "clone/dev", "install", "--root", "installed");
  rmSync(join(root, "clone"), { recursive: true });
  await runsThePlayground(t, join(root, "installed/bin/ivlab"));
});
