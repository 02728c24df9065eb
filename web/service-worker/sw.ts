// The service worker. It stores each version of the site whole, and answers each page from the version that
// the page started with. So a new version can take over at once, while older tabs work on.

import { nameOf, VERSION_FILE } from "../offline/names";

declare const self: ServiceWorkerGlobalScope;
/** scripts/finish.ts supplies these: the version, and each file's address with the hash of its content. */
declare const SITE: { version: string; files: Record<string, string> };

const { version, files } = SITE;
const HOME = new URL(".", self.location.href);
const PREFIX = nameOf(HOME.pathname, "");
const OWN = nameOf(HOME.pathname, version);
const LISTED = new Map(Object.entries(files).map(([path, hash]) => [new URL(path, HOME).href, hash]));

/** Without the query, and with one spelling for the page. */
function addressOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname === `${HOME.href}index.html` ? HOME.href : origin + pathname;
}

/** A file of another version fails its hash, so a deploy in mid-install stores nothing. */
async function download([url, integrity]: [string, string]): Promise<[string, Response]> {
  const get = async (cache: RequestCache): Promise<Response> => {
    const response = await fetch(url, { integrity, cache, priority: "low" });
    // A copy forgets any redirect on the way, for which a browser would refuse it as a page.
    return new Response(await response.blob(), { headers: response.headers });
  };
  // The browser's own cache has most files from the visit, but may have old ones too.
  return [url, await get("force-cache").catch(() => get("reload"))];
}

async function install(): Promise<void> {
  const downloads = await Promise.all([...LISTED].map(download));
  const cache = await caches.open(OWN);
  await Promise.all(downloads.map(([url, response]) => cache.put(url, response)));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const inUse = ((await navigator.locks.query()).held ?? []).map(({ name }) => name);
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== OWN);
  // The last version stays too, since one of its pages may be starting and hold no lock yet.
  const unused = others.slice(0, -1).filter((name) => !inUse.includes(name));
  await Promise.all(unused.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** Asks a page for its version. The page's lock would not do, since Chromium gives that another client's id. */
async function versionOf(clientId: string): Promise<string> {
  const client = await self.clients.get(clientId);
  if (client?.type !== "window" || addressOf(client.url) !== HOME.href) return version;
  const { port1, port2 } = new MessageChannel();
  client.postMessage("version", [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }: MessageEvent<string>) => resolve(data)));
}

async function answer({ request, clientId }: FetchEvent, url: string): Promise<Response> {
  if (url === HOME.href + VERSION_FILE) return new Response(version);
  const find = (cacheName?: string): Promise<Response | undefined> =>
    caches.match(url, { cacheName, ignoreVary: true });
  if (request.mode === "navigate") return (await find(OWN)) ?? fetch(request);
  // All files but the assets have a hash in their address, so any version that has one has the right one.
  if (!url.startsWith(`${HOME.href}assets/`)) return (await find(OWN)) ?? (await find()) ?? fetch(request);

  const wanted = await versionOf(clientId);
  const stored = await find(nameOf(HOME.pathname, wanted));
  if (stored) return stored;
  // The page's version was replaced before it could be stored, and the server's file is not its own.
  const isForeign = wanted !== version && LISTED.has(url);
  return isForeign ? new Response(null, { status: 410, statusText: "(update ivlab)" }) : fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const url = addressOf(event.request.url);
  if (event.request.method === "GET" && url.startsWith(HOME.href)) event.respondWith(answer(event, url));
});
