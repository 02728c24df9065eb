// Starts Chromium with either back end, and serves folders to it. The benchmarks use this too.

import { readFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, resolve } from "node:path";

import { type Browser, chromium } from "playwright-core";

import type { Scripting } from "../../web/script";

declare global {
  const ivlab: Scripting;
}

/** What is tested: the site and the tool that `./dev build` leaves. */
export const SITE = process.env.SITE ?? "dist";
export const IVLAB = resolve(process.env.IVLAB ?? "target/release/ivlab");

export type Backend = "webgpu" | "webgl2";
export const BACKENDS: Backend[] = ["webgpu", "webgl2"];

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const QUIET = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"];
const FLAGS = {
  // With no flags, Chromium on a machine without a GPU has WebGL2 and no WebGPU adapter.
  webgl2: [],
  webgpu: [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-webgpu-adapter=swiftshader",
    "--use-angle=swiftshader",
    "--enable-gpu",
    "--ignore-gpu-blocklist",
  ],
};

/** Starts a server on a free port of the loopback, and returns its origin. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).unref();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Serves a folder under a sub-path, and returns its address. */
export async function serveFolder(folder: string): Promise<string> {
  const origin = await serve((request, response) => {
    const [, file] = /^\/lab\/([^?]*)/.exec(request.url ?? "") ?? [];
    const path = join(folder, file === "" ? "index.html" : (file ?? "missing"));
    response.setHeader("access-control-allow-origin", "*");
    readFile(path).then(
      (body) =>
        response.setHeader("content-type", TYPES[extname(path)] ?? "application/octet-stream").end(body),
      () => response.writeHead(404).end(),
    );
  });
  return `${origin}/lab/`;
}

export function launch(backend: Backend): Promise<Browser> {
  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
  return chromium.launch({ executablePath, args: [...QUIET, ...FLAGS[backend]] });
}
