// Saving back to the files that were opened, in browsers that give out handles to them.

import { type Link, withDatabase } from "./database";

interface Permitted {
  requestPermission?(options: { mode: "readwrite" }): Promise<PermissionState>;
}

let scene = "";
/** By the files' names in the workspace. */
let links = new Map<string, Link>();
/** The files of the last drop or pick, by their paths. */
let offered = new Map<string, Link>();
let report: (linked: string[], changed: string[]) => void = () => {};
/** How many edits there have been, which tells whether one came during a write. */
let edits = 0;

function announce(): void {
  const names = [...links.keys()];
  report(
    names,
    names.filter((name) => links.get(name)?.changed),
  );
}

function store(): void {
  announce();
  const [id, current] = [scene, links];
  // Without this record, saving back works until the page closes.
  withDatabase((database) => database.put("links", current, id)).catch(() => {});
}

/** With handles, it can be saved back. */
export interface NamedFile {
  name: string;
  file: File;
  handles?: Pick<Link, "handle" | "root">;
}

export function offer(files: NamedFile[]): void {
  offered = new Map();
  for (const { name, file, handles } of files)
    if (handles)
      offered.set(name, { ...handles, modified: file.lastModified, size: file.size, changed: false });
}

export function enter(id: string, stored = new Map<string, Link>()): void {
  [scene, links] = [id, stored];
  announce();
}

export function noteChange(name: string): void {
  edits++;
  const link = links.get(name);
  if (!link || link.changed) return;
  link.changed = true;
  store();
}

/** A file that was renamed or removed has nothing to do with the one on disk any more. */
export function keepOnly(names: string[]): void {
  const gone = [...links.keys()].filter((name) => !names.includes(name));
  for (const name of gone) links.delete(name);
  if (gone.length > 0) store();
}

/** What src/app/disk.rs calls. */
export const files = {
  watchLinks(listener: typeof report): void {
    report = listener;
  },

  isOffered: (path: string): boolean => offered.has(path),

  /** Ties a file of the workspace to one of the last drop or pick, or with no path to none. */
  linkFile(name: string, path?: string): void {
    const link = offered.get(path ?? "");
    if (link) links.set(name, link);
    if (link || links.delete(name)) store();
  },

  /** Gets leave to write a file, and tells whether another program has changed it. */
  async hasChangedOnDisk(name: string): Promise<boolean> {
    const link = links.get(name);
    if (!link) throw new Error("Another scene has been opened.");
    const state = await (link.root as Permitted).requestPermission?.({ mode: "readwrite" });
    if (state === "denied" || state === "prompt") throw new Error("The browser has no leave to write it.");
    const { lastModified, size } = await link.handle.getFile();
    return lastModified !== link.modified || size !== link.size;
  },

  /** The browser writes a copy, and puts that in the file's place only when it is whole. */
  async writeToDisk(name: string, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
    const [link, content, before] = [links.get(name), new Blob([bytes]), edits];
    if (!link) throw new Error("Another scene has been opened.");
    await content.stream().pipeTo(await link.handle.createWritable());
    const { lastModified, size } = await link.handle.getFile();
    Object.assign(link, { modified: lastModified, size, changed: edits !== before });
    store();
  },
};
