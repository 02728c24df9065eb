// The release archive, unpacked outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { IVLAB, serveFolder, SITE } from "./chromium";
import { load, profile, RED, SHAPES, shows, visit } from "./harness";
import { runsThePlayground, scratchFolder } from "./tool";

test("the archive's tool and its site both run the playground", async (t) => {
  const folder = scratchFolder(t);
  const archive = execFileSync("scripts/package.sh", [IVLAB, SITE, folder], { encoding: "utf8" }).trim();
  execFileSync("tar", ["-xzf", archive, "-C", folder]);
  const top = archive.replace(/\.tar\.gz$/, "");

  for (const name of ["LICENSE", "README.md", "docs/install.md", "assets/fonts/LICENSE"])
    assert.ok(existsSync(join(top, name)), name);
  const licences = readFileSync(join(top, "THIRD-PARTY-LICENSES.txt"), "utf8");
  for (const name of ["wgpu", "leptos", "@codemirror/view"]) assert.ok(licences.includes(`\n${name} `), name);

  await runsThePlayground(t, join(top, "ivlab"));
  const page = await visit(await profile(t), await serveFolder(join(top, "site")));
  await load(page, SHAPES);
  await shows(page, RED);
});
