// Runs the files of browser tests one after another. A file that fails has failed. One that stalls is named
// and run once more.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

const FOLDER = "tests/browser";
const PATIENCE_SECONDS = 420;

function passes(file: string, tries: number): boolean {
  const options = { stdio: "inherit", timeout: 1000 * PATIENCE_SECONDS, killSignal: "SIGKILL" } as const;
  const args = ["--import", "tsx", "--test-reporter=spec", join(FOLDER, file)];
  const { status, error } = spawnSync(process.execPath, args, options);
  if (!error) return status === 0;
  console.error(`${file} did not end: ${error.message}`);
  return tries > 1 && passes(file, tries - 1);
}

const failed = readdirSync(FOLDER).filter((file) => file.endsWith(".test.ts") && !passes(file, 2));
if (failed.length > 0) console.error(`Failed: ${failed.join(", ")}`);
process.exitCode = failed.length > 0 ? 1 : 0;
