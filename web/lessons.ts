// The lessons that came by link or as files, in IndexedDB, each as the list of its files.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

import type { NamedBytes } from "./core";

interface Schema extends DBSchema {
  lessons: { key: string; value: NamedBytes[] };
}

let database: IDBPDatabase<Schema> | undefined;

async function open(): Promise<IDBPDatabase<Schema>> {
  database ??= await openDB<Schema>("ivlab-lessons", 1, {
    upgrade: (created) => void created.createObjectStore("lessons"),
  });
  return database;
}

export async function keepLesson(key: string, files: NamedBytes[]): Promise<void> {
  await (await open()).put("lessons", files, key);
}

/** No files, if this browser does not have the lesson. */
export async function keptLesson(key: string): Promise<NamedBytes[]> {
  return (await (await open()).get("lessons", key)) ?? [];
}

export async function dropLesson(key: string): Promise<void> {
  await (await open()).delete("lessons", key);
}
