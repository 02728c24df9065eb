// Reports what a visitor downloads before the first picture, and fails if that is over the budget.
// Examples, fonts and jobs lie in folders of their own and load on demand, so only the top level counts.
// The service worker there is fetched once the page is idle.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";

const BUDGET = 1_300_000;
const site = process.argv[2] ?? "dist";
const row = (name, size) => console.log(`${(size / 1000).toFixed(1).padStart(9)} kB  ${name}`);

let total = 0;
const top = readdirSync(site, { withFileTypes: true }).filter(
  (entry) => entry.isFile() && entry.name !== "sw.js",
);
// esbuild gives this name to the code that the main script shares with those that load later.
const shared = readdirSync(join(site, "chunks")).filter((name) => name.startsWith("chunk-"));
for (const name of [...top.map((entry) => entry.name), ...shared.map((name) => `chunks/${name}`)]) {
  const size = brotliCompressSync(readFileSync(join(site, name))).length;
  row(name, size);
  total += size;
}
row(`with Brotli before the first picture, of at most ${BUDGET / 1000} kB`, total);
process.exitCode = total > BUDGET ? 1 : 0;
