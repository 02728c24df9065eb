// Trunk's last step in a release build: moves the code that a first picture does not need into a
// second module, in the folder later/, and optimises both. web/later.ts loads that module.
//
// A function goes there if its name matches LATER, or if only such functions call it. A wrong guess
// costs time and nothing else, since a call to code that is not there yet fetches it on the spot.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const LATER = [
  // Libraries for other formats, and the parts of the core that few scenes use.
  /\b(image|image_extras|png|gif|weezl|zune_\w+|fdeflate|spade|robust|ttf_parser|rawzip)::|deflate::/,
  /ivlab::(geometry::(image|nurbs|text)|traverse::shapes::(nurbs|text))/,
  /ivlab::(syntax::(binary|format|write|portable)|scene::engines)/,
  // Tools and their panels.
  /ivlab_page::(assist::|ui::inspector)/,
  /ivlab::(edit::(?!navigate|assist::fixes::(fix_title|remedy|quoted))|teach::(?!level)|exchange::archive)/,
  // What wgpu does for programs unlike this one, or when something has gone wrong.
  /wgpu\w*::.*(compute|ray_tracing|bundle|quer(y|ies)|indirect|[bt]las|mesh_|transition_resources)/i,
  /(naga|wgpu\w*)::.* as core::(fmt::|error::)|codespan|naga::.*[eE]rror/,
];

const FEATURES = [
  "simd",
  "bulk-memory",
  "nontrapping-float-to-int",
  "sign-ext",
  "reference-types",
  "multivalue",
  "mutable-globals",
].map((feature) => `--enable-${feature}`);
const run = (program, ...args) =>
  execFileSync(program, [...FEATURES, ...args], { maxBuffer: 2 ** 28 }).toString();

/** Each function, in Binaryen's spelling, with its callers. */
function callers(module) {
  const graph = run("wasm-opt", module, "--print-call-graph", "--quiet");
  const functions = new Map();
  for (const [, name] of graph.matchAll(/^ {2}"(.+)" \[style="filled", fillcolor="white"\]/gm))
    functions.set(name, []);
  for (const [, from, to] of graph.matchAll(/^ {2}"(.+)" -> "(.+)"; \/\/ call/gm))
    if (from !== to) functions.get(to)?.push(from);
  return functions;
}

function chooseLater(module) {
  const functions = callers(module);
  const spelled = (name) =>
    name.replace(/\\([0-9a-f]{2})/g, (_, code) => String.fromCharCode(parseInt(code, 16)));
  const later = new Set(
    [...functions.keys()].filter((name) => LATER.some((pattern) => pattern.test(spelled(name)))),
  );
  for (let size = 0; size < later.size;) {
    size = later.size;
    for (const [name, from] of functions)
      if (from.length > 0 && from.every((caller) => later.has(caller))) later.add(name);
  }
  return later;
}

/** Makes wasm-bindgen's loader take its imports through web/later.ts, and hand it the instance. */
function hook(script, address) {
  let text = readFileSync(script, "utf8");
  for (const [old, added] of [
    ["const imports = __wbg_get_imports();", ` ivlabHost.standInForLater(imports, "${address}");`],
    ["wasm = instance.exports;", " ivlabHost.linkLater(wasm);"],
  ]) {
    if (!text.includes(old)) throw new Error(`wasm-bindgen's loader no longer holds: ${old}`);
    text = text.replaceAll(old, old + added);
  }
  writeFileSync(script, text);
}

if (process.env.TRUNK_PROFILE === "release") {
  const site = process.env.TRUNK_STAGING_DIR;
  const first = join(
    site,
    readdirSync(site).find((name) => /^ivlab-page.*\.wasm$/.test(name)),
  );
  const modules = [first];
  if (spawnSync("wasm-split", ["--version"]).error) {
    console.warn("Binaryen's wasm-split is not installed, so the page stays in one larger piece.");
  } else {
    mkdirSync(join(site, "later"));
    // The hash in the name keeps a browser from pairing the halves of two builds.
    const address = `later/${basename(first)}`;
    const [second, list] = [join(site, address), join(site, "later/functions")];
    writeFileSync(list, [...chooseLater(first)].join("\n"));
    run("wasm-split", first, `--split-funcs=@${list}`, "-o1", first, "-o2", second);
    rmSync(list);
    hook(first.replace("_bg.wasm", ".js"), address);
    modules.push(second);
  }
  // A browser speeds a function up only for its next call, so one that is called in a loop must not be
  // inlined into a caller that runs once.
  const inlining = "--one-caller-inline-max-function-size=40";
  for (const module of modules) run("wasm-opt", module, "-O3", inlining, "-o", module);
}
