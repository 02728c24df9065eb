// Saved scenes, in IndexedDB. A scene is one record, whose manifest src/exchange/manifest.rs defines,
// and one record for each file, so that an edit rewrites only the file that it touched.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

import type { NamedBytes } from "./core";

interface Scene {
  id: string;
  updated: number;
  manifest: string;
}

interface Schema extends DBSchema {
  scenes: { key: string; value: Scene };
  files: { key: [id: string, name: string]; value: NamedBytes };
}

// Pages served over plain HTTP from another machine have no locks.
const hasLocks = "locks" in navigator;

let database: IDBPDatabase<Schema> | undefined;
let releaseClaim: (() => void) | undefined;

async function open(): Promise<IDBPDatabase<Schema>> {
  database ??= await openDB<Schema>("ivlab", 1, {
    upgrade(created) {
      created.createObjectStore("scenes", { keyPath: "id" });
      created.createObjectStore("files");
    },
  });
  return database;
}

/** An array sorts after every string, so this spans all the names under one id. */
function filesOf(id: string): IDBKeyRange {
  return IDBKeyRange.bound([id], [id, []]);
}

/** Copies the bytes, which are a view of wasm memory. */
export function namedBytes(name: string, bytes: Uint8Array): NamedBytes {
  return { name, bytes: bytes.slice() };
}

/** All scenes as JSON, the latest first. */
export async function listScenes(): Promise<string> {
  const scenes = await (await open()).getAll("scenes");
  return JSON.stringify(scenes.sort((a, b) => b.updated - a.updated));
}

export async function readScene(id: string): Promise<NamedBytes[]> {
  return (await open()).getAll("files", filesOf(id));
}

/** Writes some of a scene's files, or with `whole` replaces them all. It happens entirely or not at all. */
export async function writeScene(
  id: string,
  manifest: string,
  files: NamedBytes[],
  whole: boolean,
): Promise<void> {
  // A page that is closing runs no later task, so nothing is awaited before the commit.
  const transaction = (database ?? (await open())).transaction(["scenes", "files"], "readwrite");
  const store = transaction.objectStore("files");
  const writes = [
    whole && store.delete(filesOf(id)),
    ...files.map((file) => store.put(file, [id, file.name])),
    transaction.objectStore("scenes").put({ id, updated: Date.now(), manifest }),
  ];
  transaction.commit();
  await Promise.all([...writes, transaction.done]);
}

export async function deleteScene(id: string): Promise<void> {
  const locks = hasLocks ? (await navigator.locks.query()).held : [];
  if (locks?.some((lock) => lock.name === `ivlab.${id}`))
    throw new Error("That scene is open in another tab.");
  const transaction = (await open()).transaction(["scenes", "files"], "readwrite");
  await Promise.all([
    transaction.objectStore("scenes").delete(id),
    transaction.objectStore("files").delete(filesOf(id)),
    transaction.done,
  ]);
}

/** Lets go of this tab's scene, and notes which one a reload should open. */
export function releaseScene(next: string): void {
  releaseClaim?.();
  sessionStorage.setItem("ivlab.scene", next);
}

/** Makes a scene this tab's own, and says false if another tab is working on it. */
export async function claimScene(id: string): Promise<boolean> {
  releaseScene(id);
  if (!hasLocks) return true;
  return new Promise((resolve) => {
    // The page before a reload may hold the lock a moment longer.
    const options = { signal: AbortSignal.timeout(500) };
    const hold = (): Promise<void> => {
      resolve(true);
      return new Promise((release) => (releaseClaim = release));
    };
    navigator.locks.request(`ivlab.${id}`, options, hold).catch(() => resolve(false));
  });
}

/** The scene that this tab had before it was reloaded. */
export function claimedScene(): string | null {
  return sessionStorage.getItem("ivlab.scene");
}
