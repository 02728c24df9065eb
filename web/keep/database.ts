// The saved scenes' place in IndexedDB. docs/saving.md describes the format. It is written here and not
// in Rust, since typing must be saved before the core sees it, and after the core has stopped.

import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";

export interface Scene {
  id: string;
  updated: number;
  /** As src/exchange/manifest.rs defines it. */
  manifest: string;
  /** Whether it is a file that was opened and never changed. */
  opened?: boolean;
}

/** Browsers write a large blob without holding up the page. */
export type Content = Uint8Array<ArrayBuffer> | Blob;

export interface StoredFile<Bytes = Content> {
  name: string;
  /** With an encoding, the text in UTF-8. Without one, the file as it is on disk. */
  bytes: Bytes;
  encoding?: string;
  /** The compressed or binary file that the text came from, until it is edited. */
  original?: Bytes;
}

export interface Snapshot {
  manifest: string;
  files: StoredFile[];
}

export interface Edit {
  file: string;
  from: number;
  to: number;
  insert: string;
}

/** A place in a scene's journal. src/exchange/history.rs describes the members. */
export interface Point {
  serial: number;
  base: number;
  time: number;
  baseSize: number;
  editsSize: number;
  manifest: string;
}

export interface Version extends Point {
  reason: "opened" | "time" | "deletion" | "files" | "restore";
}

/** A record of a scene's journal. */
export type Entry = { serial: number } & (
  | { store: "snapshots"; value: Snapshot }
  | { store: "edits"; value: Edit }
  | { store: "versions"; value: Version }
);

/** A file on disk, as it was when it was last read or written. */
export interface Link {
  handle: FileSystemFileHandle;
  /** What the user picked or dropped. Leave to write to a folder holds for all its files. */
  root: FileSystemHandle;
  modified: number;
  size: number;
  /** Whether the text has changed since. */
  changed: boolean;
}

export type Cause = "reading" | "hang" | "panic" | "held";

/** A sign that a scene may have brought the page down. */
export interface Alarm {
  key: string;
  cause: Cause;
  detail: string;
  tab: string;
  time: number;
}

type Numbered = [id: string, serial: number];

export interface Schema extends DBSchema {
  scenes: { key: string; value: Scene };
  /** Version 1 kept the files here. They move to a snapshot when their scene is next opened. */
  files: { key: [id: string, name: string]; value: StoredFile };
  snapshots: { key: Numbered; value: Snapshot };
  edits: { key: Numbered; value: Edit };
  versions: { key: Numbered; value: Version };
  titles: { key: string; value: string };
  thumbnails: { key: string; value: string };
  links: { key: string; value: Map<string, Link> };
  alarms: { key: [key: string, cause: Cause]; value: Alarm };
}

export const JOURNAL = ["scenes", "files", "snapshots", "edits", "versions"] as const;
export const EXTRAS = ["titles", "thumbnails", "links"] as const;

export type Database = IDBPDatabase<Schema>;

let connection: Database | undefined;
let opening: Promise<Database> | undefined;
let whenWiped = (): void => {};

/** Reports that the browser has cleared the database under the page. */
export function watchWipes(report: () => void): void {
  whenWiped = report;
}

function connect(): Promise<Database> {
  return new Promise((resolve, reject) => {
    const request = openDB<Schema>("ivlab", 2, {
      upgrade(database, oldVersion) {
        if (oldVersion < 1) {
          database.createObjectStore("scenes", { keyPath: "id" });
          database.createObjectStore("files");
        }
        for (const name of ["snapshots", "edits", "versions", "alarms", ...EXTRAS] as const)
          database.createObjectStore(name);
      },
      // The request goes on waiting, and the connection is there as soon as that tab has gone.
      blocked: () => reject(new Error("An older ivlab is open in another tab. Close or reload that tab.")),
      blocking() {
        connection?.close();
        connection = opening = undefined;
      },
      terminated() {
        connection = opening = undefined;
        whenWiped();
      },
    });
    request.then(
      (database) => resolve((connection = database)),
      (error: Error) => {
        opening = undefined;
        reject(error);
      },
    );
  });
}

/** Once the database is open, `work` starts at once: a page that is closing or hanging runs no later task. */
export async function withDatabase<T>(work: (database: Database) => Promise<T>): Promise<T> {
  return work(connection ?? (await (opening ??= connect())));
}

/** Writes entries of a journal, with the scene's own record if that is given, and ends the transaction. */
export async function store(
  transaction: IDBPTransaction<Schema, typeof JOURNAL, "readwrite">,
  id: string,
  entries: Entry[],
  scene?: Scene,
): Promise<void> {
  // The transaction's own error names the cause, where a request only says that it was aborted.
  const done = transaction.done;
  const watch = (request: Promise<unknown>): void => void request.catch(() => {});
  try {
    for (const { store, serial, value } of entries) {
      watch(transaction.objectStore(store).put(value, [id, serial]));
      if (store === "snapshots") watch(transaction.objectStore("files").delete(under(id)));
    }
    if (scene) watch(transaction.objectStore("scenes").put(scene));
    // Without this, the commit would wait for the page's next task, which a hang never reaches.
    transaction.commit();
  } catch (error) {
    watch(done);
    transaction.abort();
    throw error;
  }
  await done;
}

/** An array sorts after every string and number, so this spans all the keys that start with `id`. */
export function under(id: string): IDBKeyRange {
  return IDBKeyRange.bound([id], [id, []]);
}

export function between(id: string, first: number, last: number): IDBKeyRange {
  return IDBKeyRange.bound([id, first], [id, last]);
}

export function sizeOf({ files }: Snapshot): number {
  const size = (content?: Content): number =>
    content instanceof Blob ? content.size : (content?.length ?? 0);
  return files.reduce((sum, file) => sum + size(file.bytes) + size(file.original), 0);
}

/** About the bytes that an edit takes in the database. */
export function weightOf(edit: Edit): number {
  return edit.insert.length + 100;
}

/** Raises an alarm, or clears those under a key. Where storage is denied, there is nothing to be done. */
export function setAlarm(change: Alarm | [key: string, cause: Cause] | IDBKeyRange): void {
  withDatabase(async (database) => {
    const transaction = database.transaction("alarms", "readwrite", { durability: "relaxed" });
    const { store } = transaction;
    const request = "cause" in change ? store.put(change, [change.key, change.cause]) : store.delete(change);
    transaction.commit();
    await Promise.all([request, transaction.done]);
  }).catch(() => {});
}
