// Packs a built site into the zip archive that the command-line tool carries: pack-site.ts FOLDER ZIP.
// An archive that would come out the same is left alone, so that cargo does not link the tool again.

import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";

import { zipSync } from "fflate";

const [folder, archive] = process.argv.slice(2);
const names = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((name) => statSync(join(folder, name)).isFile())
  .sort();
const files = names.map((name) => [name.replaceAll(sep, "/"), readFileSync(join(folder, name))] as const);
const packed = zipSync(Object.fromEntries(files), { mtime: new Date(2000, 0, 1) });
if (!existsSync(archive) || !readFileSync(archive).equals(packed)) writeFileSync(archive, packed);
