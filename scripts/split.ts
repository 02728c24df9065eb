// The first part of finish.ts, in a release build: optimises the page's wasm and, for `./dev build`, moves the code
// that a first picture does not need into a second module, which web/later.ts loads.
//
// The first module keeps what ran in a rehearsal in Chromium, and the common parts of the core. A wrong
// guess costs time and nothing else, since a call to code that is not there yet fetches it on the spot.

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

import { transformSync } from "esbuild";

import { BACKENDS } from "../tests/browser/chromium";
import { rehearse } from "./rehearse";

/** Kept even where the rehearsal did not come, since other scenes and other GPUs will. */
const CORE =
  /ivlab::(schema|syntax|scene|geometry|traverse|render|document)::|ivlab_page::autosave::|wgpu_hal::|wgpu::backend::|glow::/;
/** Not kept on the core's account: what few scenes use, and the libraries that the rehearsal covers. */
const RARE = [
  /\b(image|image_extras|png|gif|zune_\w+|spade|ttf_parser|naga|wgpu_core)::/,
  /ivlab::(geometry::(nurbs|text)|traverse::shapes::(nurbs|text)|scene::(engines|link::protos))/,
  /ivlab::geometry::(spatial|linkage|revise|extrusion)|ivlab::traverse::shapes::(listing|survey|profiles)/,
  /ivlab_page::(teach|canvas|model|lesson)::|vrml::generated|earcut::/,
  /core::slice::sort|alloc::collections|flt2dec|serde|flate2|miniz_oxide/,
  /ivlab::syntax::slips::(case|colors|habits|marks|names)/,
  /ivlab::syntax::(binary|format|write|portable)|ivlab::(edit|teach)::|core::fmt::Debug/,
];

/** The tools have copies of their own of these, so one is kept only where the core calls it. */
const GENERIC = /Fragment::(walk|each_of)|Follower|^(core|alloc|hashbrown)::/;

const FEATURES = [
  "simd",
  "bulk-memory",
  "nontrapping-float-to-int",
  "sign-ext",
  "reference-types",
  "multivalue",
  "mutable-globals",
].map((feature) => `--enable-${feature}`);
const run = (program: string, ...args: string[]): string =>
  execFileSync(program, [...FEATURES, ...args], { maxBuffer: 2 ** 28 }).toString();

/** The core's functions and all that they call, in Binaryen's spelling. */
function coreFunctions(module: string): Set<string> {
  const graph = run("wasm-opt", module, "--print-call-graph", "--quiet");
  const callees = new Map<string, string[]>();
  for (const [, name] of graph.matchAll(/^ {2}"(.+)" \[style="filled", fillcolor="white"\]/gm))
    callees.set(name, []);
  for (const [, from, to] of graph.matchAll(/^ {2}"(.+)" -> "(.+)"; \/\/ call/gm))
    callees.get(from)?.push(to);
  const isCommon = (name: string): boolean => {
    const spelled = name.replace(/\\([0-9a-f]{2})/g, (_, code: string) =>
      String.fromCharCode(parseInt(code, 16)),
    );
    return callees.has(name) && !RARE.some((pattern) => pattern.test(spelled));
  };
  const isRoot = (name: string): boolean => CORE.test(name) && !GENERIC.test(name) && isCommon(name);
  const kept = new Set([...callees.keys()].filter(isRoot));
  // Iterating over a set also reaches what is added on the way.
  for (const name of kept)
    callees
      .get(name)
      ?.filter(isCommon)
      .forEach((callee) => kept.add(callee));
  return kept;
}

/** Makes wasm-bindgen's loader take its imports through web/later.ts, and hand it the instance. */
function hook(script: string, address: string): void {
  let text = readFileSync(script, "utf8");
  for (const [old, added] of [
    ["const imports = __wbg_get_imports();", ` ivlabHost.standInForLater(imports, "${address}");`],
    ["await __wbg_load(await module_or_path, imports);", " await ivlabHost.readStoredLater();"],
    ["wasm = instance.exports;", " ivlabHost.linkLater(wasm);"],
  ]) {
    if (!text.includes(old)) throw new Error(`wasm-bindgen's loader no longer holds: ${old}`);
    text = text.replaceAll(old, old + added);
  }
  writeFileSync(script, transformSync(text, { minify: true, format: "esm" }).code);
}

/** Splits the module in place, and gives the path of its second half. */
async function split(site: string, first: string): Promise<string> {
  const scratch = mkdtempSync(join(tmpdir(), "ivlab-"));
  cpSync(site, scratch, { recursive: true });
  run("wasm-split", first, "--instrument", "-o", join(scratch, basename(first)));
  const profiles = [];
  for (const backend of BACKENDS) profiles.push(...(await rehearse(scratch, backend)));
  const files = profiles.map((profile, index) => {
    writeFileSync(join(scratch, `${index}.profile`), profile);
    return join(scratch, `${index}.profile`);
  });
  const [profile, kept] = [join(scratch, "profile"), join(scratch, "kept")];
  run("wasm-split", "--merge-profiles", ...files, "-o", profile);
  writeFileSync(kept, [...coreFunctions(first)].join("\n"));

  // The hash in the name keeps a browser from pairing the halves of two builds.
  const address = `later/${basename(first)}`;
  mkdirSync(join(site, "later"));
  run(
    "wasm-split",
    first,
    `--profile=${profile}`,
    `--keep-funcs=@${kept}`,
    "-o1",
    first,
    "-o2",
    join(site, address),
  );
  hook(first.replace("_bg.wasm", ".js"), address);
  rmSync(scratch, { recursive: true });
  return join(site, address);
}

if (process.env.TRUNK_PROFILE === "release") {
  const site = process.env.TRUNK_STAGING_DIR!;
  const modules = [
    join(
      site,
      readdirSync(site).find((name) => /^ivlab-page.*\.wasm$/.test(name))!,
    ),
  ];
  if (process.env.IVLAB_SPLIT) {
    if (process.env.CHROMIUM && !spawnSync("wasm-split", ["--version"]).error)
      modules.push(await split(site, modules[0]));
    else console.warn("Without Chromium and Binaryen's wasm-split, the page stays in one larger piece.");
  }
  // A browser speeds a function up only for its next call, so one that is called in a loop must not be
  // inlined into a caller that runs once.
  const inlining = "--one-caller-inline-max-function-size=40";
  for (const module of modules) run("wasm-opt", module, "-O3", inlining, "-o", module);
}
