// The page's side of working offline: it starts the service worker, and hears of newer versions.

import { nameOf, VERSION_FILE } from "./names";

/** scripts/finish.ts writes it. The page has none while that script rehearses, or under `./dev serve`. */
export const VERSION = document.querySelector<HTMLMetaElement>("meta[name=ivlab-version]")?.content;

/** The time that the first picture and the first moves have to themselves, in milliseconds. */
const GRACE = 1500;
const HOUR = 3_600_000;

function serviceWorkers(): ServiceWorkerContainer | undefined {
  // A frame with no origin of its own may not even ask, and versions are kept apart by locks.
  return origin === "null" || !("locks" in navigator) ? undefined : navigator.serviceWorker;
}

/** Whether the page's files come from the browser's store. */
export const isStored = (): boolean => Boolean(serviceWorkers()?.controller);

/** Tells the service worker which version this page is, and keeps that version stored while the page is open. */
export function holdVersion(): void {
  const workers = serviceWorkers();
  workers?.addEventListener("message", ({ ports }) => ports[0]?.postMessage(VERSION));
  if (!workers || !VERSION) return;
  const name = nameOf(new URL(".", location.href).pathname, VERSION);
  navigator.locks.request(name, { mode: "shared" }, () => new Promise(() => {})).catch(() => undefined);
}

function idle(): Promise<void> {
  return new Promise((resolve) =>
    setTimeout(
      () =>
        "requestIdleCallback" in window
          ? requestIdleCallback(() => resolve(), { timeout: 10_000 })
          : resolve(),
      GRACE,
    ),
  );
}

async function register(workers: ServiceWorkerContainer, report: (isNewer: boolean) => void): Promise<void> {
  const compare = async (): Promise<void> => {
    const answer = workers.controller && (await fetch(VERSION_FILE));
    if (answer?.ok) report((await answer.text()) !== VERSION);
  };
  workers.addEventListener("controllerchange", () => void compare());
  await compare();
  await idle();
  await workers.register("sw.js", { updateViaCache: "none" });
  // An installed page may stay open for weeks, and a browser looks for a new version only on a visit.
  const look = (): void => {
    if (!document.hidden) workers.ready.then((registration) => registration.update()).catch(() => undefined);
  };
  addEventListener("online", look);
  document.addEventListener("visibilitychange", look);
  setInterval(look, HOUR);
}

/** Stores the site in the browser. `report` hears of each stored version, and whether it is another one. */
export function storeOffline(report: (isNewer: boolean) => void): void {
  const workers = serviceWorkers();
  const isGuest = self !== top || document.querySelector("meta[name=ivlab-view]") !== null;
  // Where the browser refuses, as in some private windows, the page works from the network.
  if (VERSION && !isGuest && workers) register(workers, report).catch(() => undefined);
}
