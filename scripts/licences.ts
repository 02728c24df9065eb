// Prints the licences of the libraries that go into the tool and the page: licences.ts RUST_TARGET...

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

interface Library {
  name: string;
  version: string;
  license: string | null;
  folder: string;
}

interface CargoMetadata {
  packages: (Library & { id: string; manifest_path: string })[];
  resolve: {
    root: string;
    nodes: { id: string; deps: { pkg: string; dep_kinds: { kind: string | null }[] }[] }[];
  };
}

function crates(targets: string[]): Library[] {
  const platforms = targets.map((target) => `--filter-platform=${target}`);
  const options = ["metadata", "--locked", "--format-version=1", "--all-features", ...platforms];
  const json = execFileSync("cargo", options, { maxBuffer: 2 ** 28, encoding: "utf8" });
  const { packages, resolve } = JSON.parse(json) as CargoMetadata;
  const used = new Set([resolve.root]);
  // Iterating over a set also reaches what is added on the way. Tests and build scripts have a `kind`.
  for (const id of used)
    for (const { pkg, dep_kinds } of resolve.nodes.find((node) => node.id === id)?.deps ?? [])
      if (dep_kinds.some(({ kind }) => kind === null)) used.add(pkg);
  return packages
    .filter(({ id }) => used.has(id) && id !== resolve.root)
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

function npmPackages(): Library[] {
  const lock = JSON.parse(readFileSync("package-lock.json", "utf8")) as {
    packages: Record<string, Library & { dev?: boolean }>;
  };
  return Object.entries(lock.packages)
    .filter(([folder, { dev }]) => folder !== "" && !dev)
    .map(([folder, entry]) => ({ ...entry, folder, name: folder.replace(/.*node_modules\//, "") }));
}

const libraries = [...crates(process.argv.slice(2)), ...npmPackages()];
const users = new Map<string, string[]>();
for (const { name, folder } of libraries) {
  for (const file of readdirSync(folder, { withFileTypes: true })) {
    if (!file.isFile() || !/^((un)?licen[cs]e|copying|notice)/i.test(file.name)) continue;
    const text = readFileSync(join(folder, file.name), "utf8").trim();
    users.set(text, [...(users.get(text) ?? []), name]);
  }
}

console.log("ivlab is built with these libraries. The licence texts that they come with follow the list.\n");
for (const { name, version, license } of libraries)
  console.log(`${name} ${version}: ${license ?? "see below"}`);
for (const [text, names] of users) console.log(`\n${"=".repeat(80)}\n${names.join(", ")}\n\n${text}`);
