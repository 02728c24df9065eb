// The saved scenes as a collection: listing, reading, copying, thinning and deleting them.

import { dropAside, scenesAside, takeUpAside } from "./aside";
import { isClaimed } from "./claims";
import {
  between,
  type Content,
  type Edit,
  EXTRAS,
  JOURNAL,
  type Link,
  type Point,
  type Scene,
  sizeOf,
  type StoredFile,
  under,
  weightOf,
  withDatabase,
} from "./database";

const THUMBNAIL = { width: 192, height: 128 };

export interface Reading {
  /** The scene's own, and that of its snapshot, for when a write in between has failed. */
  manifests: [latest: string, atSnapshot: string];
  files: StoredFile<Uint8Array>[];
  edits: Edit[];
  /** Where the journal ends. Without a snapshot or after a gap, it cannot go on from there. */
  end: Point;
  canContinue: boolean;
  /** The highest number in use. */
  serial: number;
  links: Map<string, Link>;
}

/** Version 1 had one place for a file that was opened and not changed. */
function isOnlyOpened(scene: Scene): boolean {
  return scene.opened ?? scene.id === "opened";
}

/** All scenes as JSON, the latest first. */
export async function listScenes(): Promise<string> {
  // A scene whose last changes cannot be stored says so when it is opened.
  await Promise.allSettled(scenesAside().map(takeUpAside));
  return withDatabase(async (database) => {
    const scenes = (await database.getAll("scenes")).sort((a, b) => b.updated - a.updated);
    // Edits can be stored where the larger snapshot before them was refused.
    const held = [...(await database.getAllKeys("snapshots")), ...(await database.getAllKeys("files"))];
    const ids = new Set(held.map(([id]) => id));
    const titled = scenes
      .filter(({ id }) => ids.has(id))
      .map(async (scene) => ({
        ...scene,
        opened: isOnlyOpened(scene),
        title: await database.get("titles", scene.id),
      }));
    return JSON.stringify(await Promise.all(titled));
  });
}

/** As JSON, the oldest first. */
export function listVersions(id: string): Promise<string> {
  return withDatabase(async (database) => JSON.stringify(await database.getAll("versions", under(id))));
}

/** The snapshot and the edits that make a version, or with no `serial` the scene as it is now. */
async function gather(
  id: string,
  serial?: number,
): Promise<Omit<Reading, "files" | "links"> & { files: StoredFile[] }> {
  await takeUpAside(id).catch((cause: Error) => {
    throw new Error(
      `Its last changes are kept, but cannot be stored yet. Delete another scene. (${cause.name})`,
    );
  });
  return withDatabase(async (database) => {
    const transaction = database.transaction(JOURNAL);
    const scene = await transaction.objectStore("scenes").get(id);
    const version = await transaction.objectStore("versions").get([id, serial ?? -1]);
    if (!scene || (serial !== undefined && !version)) throw new Error("It has been deleted.");
    const last = serial ?? Infinity;
    const latest = await transaction.objectStore("snapshots").openCursor(between(id, 0, last), "prev");
    const snapshot = latest?.value ?? {
      manifest: scene.manifest,
      files: await transaction.objectStore("files").getAll(under(id)),
    };
    const base = latest?.key[1] ?? 0;
    const keys = await transaction.objectStore("edits").getAllKeys(between(id, base, last));
    const all = await transaction.objectStore("edits").getAll(between(id, base, last));
    // What follows a write that failed does not fit the text before it.
    const edits = all.filter((_, index) => keys[index]?.[1] === base + 1 + index);
    const manifest = (version ?? scene).manifest;
    const editsSize = edits.reduce((sum, edit) => sum + weightOf(edit), 0);
    const baseSize = sizeOf(snapshot);
    return {
      manifests: [manifest, snapshot.manifest],
      files: snapshot.files,
      edits,
      end: { serial: base + edits.length, base, time: scene.updated, baseSize, editsSize, manifest },
      canContinue: latest !== null && edits.length === all.length,
      serial: keys.at(-1)?.[1] ?? base,
    };
  });
}

async function bytesOf(content: Content): Promise<Uint8Array> {
  return content instanceof Blob ? new Uint8Array(await content.arrayBuffer()) : content;
}

export async function readScene(id: string, serial?: number): Promise<Reading> {
  const found = await gather(id, serial);
  const files = found.files.map(async ({ bytes, original, ...file }) => ({
    ...file,
    bytes: await bytesOf(bytes),
    original: original && (await bytesOf(original)),
  }));
  const links = await withDatabase((database) => database.get("links", id));
  return { ...found, files: await Promise.all(files), links: links ?? new Map<string, Link>() };
}

export async function renameScene(id: string, title: string): Promise<void> {
  await withDatabase((database) => database.put("titles", title, id));
}

/** The copy has no history, and no file on disk. */
export async function duplicateScene(id: string, copy: string, title: string): Promise<void> {
  const { manifests, files, edits } = await gather(id);
  await withDatabase(async (database) => {
    const thumbnail = await database.get("thumbnails", id);
    const transaction = database.transaction([...JOURNAL, ...EXTRAS], "readwrite");
    await Promise.all([
      transaction.objectStore("snapshots").put({ manifest: manifests[1], files }, [copy, 1]),
      ...edits.map((edit, index) => transaction.objectStore("edits").put(edit, [copy, 2 + index])),
      transaction.objectStore("scenes").put({ id: copy, updated: Date.now(), manifest: manifests[0] }),
      transaction.objectStore("titles").put(title, copy),
      thumbnail && transaction.objectStore("thumbnails").put(thumbnail, copy),
      transaction.done,
    ]);
  });
}

export async function deleteScene(id: string): Promise<void> {
  if (await isClaimed(id)) throw new Error("That scene is open in another tab.");
  dropAside(id);
  await withDatabase(async (database) => {
    const transaction = database.transaction([...JOURNAL, ...EXTRAS], "readwrite");
    const stores = [...transaction.objectStoreNames].map((name) => transaction.objectStore(name));
    await Promise.all([
      ...stores.flatMap((store) => [store.delete(id), store.delete(under(id))]),
      transaction.done,
    ]);
  });
}

/** Of the files that were only looked at, those stay that a tab has open. */
export async function forgetOpened(): Promise<void> {
  const scenes = await withDatabase((database) => database.getAll("scenes"));
  const [, ...earlier] = scenes.filter(isOnlyOpened).sort((a, b) => b.updated - a.updated);
  for (const { id } of earlier) {
    if ((await isClaimed(id)) || scenesAside().includes(id)) continue;
    // Its tab may have changed and left it since the list was read.
    const scene = await withDatabase((database) => database.get("scenes", id));
    if (scene && isOnlyOpened(scene)) await deleteScene(id);
  }
}

/** Deletes the versions that `choose` leaves out, and the snapshots and edits that only they needed. */
export function thinHistory(
  id: string,
  choose: (versions: string) => Uint32Array | undefined,
): Promise<void> {
  return withDatabase(async (database) => {
    const transaction = database.transaction(JOURNAL, "readwrite");
    const versions = await transaction.objectStore("versions").getAll(under(id));
    const bases = (await transaction.objectStore("snapshots").getAllKeys(under(id))).map((key) => key[1]);
    const kept = choose(JSON.stringify(versions));
    if (!kept) return;
    const requests = versions
      .filter(({ serial }) => !kept.includes(serial))
      .map(({ serial }) => transaction.objectStore("versions").delete([id, serial]));
    for (const [index, next] of bases.slice(1).entries()) {
      const base = bases[index] ?? 0;
      const last = kept.findLast((serial) => serial >= base && serial < next);
      if (last === undefined) requests.push(transaction.objectStore("snapshots").delete([id, base]));
      requests.push(transaction.objectStore("edits").delete(between(id, (last ?? base) + 1, next)));
    }
    await Promise.all([...requests, transaction.done]);
  });
}

/** To be called in the task that drew a frame, after which a canvas cannot be read. */
export async function writeThumbnail(id: string, canvas: HTMLCanvasElement): Promise<void> {
  const small = Object.assign(document.createElement("canvas"), THUMBNAIL);
  const scale = Math.max(small.width / canvas.width, small.height / canvas.height);
  const [width, height] = [canvas.width * scale, canvas.height * scale];
  const context = small.getContext("2d");
  if (!context) return;
  context.imageSmoothingQuality = "high";
  context.drawImage(canvas, (small.width - width) / 2, (small.height - height) / 2, width, height);
  const picture = small.toDataURL("image/jpeg", 0.85);
  // A scene does without its thumbnail if there is no room for one.
  await withDatabase((database) => database.put("thumbnails", picture, id)).catch(() => {});
}

export function readThumbnail(id: string): Promise<string | undefined> {
  return withDatabase((database) => database.get("thumbnails", id));
}

/** Asks the browser not to clear the scenes when it runs short of space, and tells whether it agrees. */
export async function askToPersist(): Promise<boolean> {
  return "storage" in navigator && navigator.storage.persist().catch(() => false);
}

/** The scene that this tab had before it was reloaded. */
export function lastScene(): string | null {
  return sessionStorage.getItem("ivlab.scene");
}
