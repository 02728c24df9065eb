// Gives a built site its content security policy, its version and its service worker.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { buildSync } from "esbuild";

const hash = (content: string | Buffer): string =>
  `sha256-${createHash("sha256").update(content).digest("base64")}`;

/** A policy covers only what follows it, so these tags come first, after the character set. */
function addTag(site: string, tag: (page: string) => string, prepare = (page: string) => page): void {
  const path = join(site, "index.html");
  const page = prepare(readFileSync(path, "utf8"));
  const charset = /<meta charset[^>]*>/.exec(page)?.[0];
  if (!charset) throw new Error("index.html no longer names its character set");
  writeFileSync(path, page.replace(charset, `${charset}\n    ${tag(page)}`));
}

export function addPolicy(site: string): void {
  const policy = (page: string): string => {
    const scripts = [...page.matchAll(/<script\b[^>]*>([^]*?)<\/script>/g)].map(([, script]) => script);
    const hashes = scripts.filter(Boolean).map((script) => `'${hash(script)}'`);
    const directives = [
      "default-src 'none'",
      `script-src 'self' 'wasm-unsafe-eval' ${hashes.join(" ")}`,
      "style-src 'self'",
      "img-src 'self' data: blob:",
      // A scene may lie on any server, and so may the files that it includes.
      "connect-src 'self' http: https:",
      "worker-src 'self'",
      "manifest-src 'self'",
      "base-uri 'none'",
      "form-action 'none'",
    ];
    return `<meta http-equiv="Content-Security-Policy" content="${directives.join("; ")}" />`;
  };
  // Trunk's server fills in its reloading script on each request, which would change the script's hash.
  const fillIn = (page: string): string =>
    page
      .replace("'{{__TRUNK_ADDRESS__}}'", "location.host")
      .replace("{{__TRUNK_WS_BASE__}}", "/")
      .replace("{{__TRUNK_WS_PROTOCOL__}}", "");
  addTag(site, policy, fillIn);
}

/** Each file's address, with the hash of its content. Some servers hide names that start with a dot. */
function listFiles(site: string): Record<string, string> {
  const paths = readdirSync(site, { recursive: true, encoding: "utf8" }).sort();
  const files = paths.filter(
    (path) => !/(^|\/)\.|\.py$|README/.test(path) && statSync(join(site, path)).isFile(),
  );
  const address = (path: string): string => (path === "index.html" ? "." : encodeURI(path));
  return Object.fromEntries(files.map((path) => [address(path), hash(readFileSync(join(site, path)))]));
}

export function addVersion(site: string): void {
  const version = createHash("sha256")
    .update(JSON.stringify(listFiles(site)))
    .digest("hex")
    .slice(0, 12);
  addTag(site, () => `<meta name="ivlab-version" content="${version}" />`);

  // With the version in their address, the jobs cannot meet a page of another, even without a service worker.
  renameSync(join(site, "jobs"), join(site, version));
  mkdirSync(join(site, "jobs"));
  renameSync(join(site, version), join(site, "jobs", version));

  buildSync({
    entryPoints: ["web/service-worker/sw.ts"],
    outfile: join(site, "sw.js"),
    define: { SITE: JSON.stringify({ version, files: listFiles(site) }) },
    bundle: true,
    minify: true,
    target: "es2022",
  });
}
