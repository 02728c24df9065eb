// A browser drops the writes that still wait for the database when their page goes, and a busy disk can
// make them wait for seconds. So they are set aside in localStorage, which takes them at once, and whoever
// next reads the scenes hands them to the database. docs/saving.md describes the format.

import { type Entry, JOURNAL, type Scene, store, withDatabase } from "./database";

const PREFIX = "ivlab.aside.1.";

interface Aside {
  scene: Scene;
  entries: Entry[];
}

/** One character stands for each byte. */
function pack(_: string, value: unknown): unknown {
  if (value instanceof Blob) throw new RangeError("A large file does not fit in localStorage.");
  if (!(value instanceof Uint8Array)) return value;
  return Array.from(value, (byte) => String.fromCharCode(byte)).join("");
}

function unpack(key: string, value: unknown): unknown {
  const isBytes = (key === "bytes" || key === "original") && typeof value === "string";
  return isBytes ? Uint8Array.from(value, (letter) => letter.charCodeAt(0)) : value;
}

/** Tells whether there was room. */
export function setAside(scene: Scene, entries: Entry[]): boolean {
  try {
    localStorage.setItem(PREFIX + scene.id, JSON.stringify({ scene, entries }, pack));
    return true;
  } catch {
    return false;
  }
}

/** The scenes that have writes set aside. Where storage is denied there are none. */
export function scenesAside(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) =>
      key.startsWith(PREFIX) ? key.slice(PREFIX.length) : [],
    );
  } catch {
    return [];
  }
}

export function dropAside(id: string): void {
  if (scenesAside().includes(id)) localStorage.removeItem(PREFIX + id);
}

/** Hands the database what was set aside for a scene. It does no harm if some of that had arrived. */
export async function takeUpAside(id: string): Promise<void> {
  const json = scenesAside().includes(id) && localStorage.getItem(PREFIX + id);
  if (!json) return;
  const { scene, entries } = JSON.parse(json, unpack) as Aside;
  await withDatabase(async (database) => {
    const transaction = database.transaction(JOURNAL, "readwrite");
    const stored = await transaction.objectStore("scenes").get(id);
    // A scene that has gone on since may have used the same numbers.
    if (!stored || stored.updated <= scene.updated) await store(transaction, id, entries, scene);
  });
  // The scene's tab may be alive, and have added to it.
  if (localStorage.getItem(PREFIX + id) === json) dropAside(id);
}
