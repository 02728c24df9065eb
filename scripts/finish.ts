// Trunk's last step. The policy and the version depend on the files' final bytes, so the wasm is optimised
// and split first, and by this same process: Trunk would run two steps side by side.

import "./split";

import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";

import { addPolicy, addVersion } from "./site";

/** Takes the place of a worker that a built site may have left at the development server's address. */
const RETIRING = `oninstall = () => skipWaiting(); onactivate = () => registration.unregister();\n`;

const site = process.env.TRUNK_STAGING_DIR!;
addPolicy(site);
if (basename(process.env.TRUNK_DIST_DIR!) === "serve") writeFileSync(join(site, "sw.js"), RETIRING);
else addVersion(site);
