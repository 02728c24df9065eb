// The open scene's journal, and what the user is told about it. src/app/autosave.rs is the other half.

import { claim, release } from "./claims";
import { type Content, type Edit, type StoredFile, type Version, watchWipes } from "./database";
import * as disk from "./disk";
import * as guard from "./guard";
import { Journal, type Kind, SMALL } from "./journal";
import { askToPersist, forgetOpened, type Reading, thinHistory } from "./shelf";

/** The milliseconds without a change after which the history is put in order. */
const PAUSE = 4000;

interface Services {
  /** Calls `writeSnapshot` with the files as they are. */
  snapshot(): void;
  /** Chooses the versions to keep. */
  thin(versions: string): Uint32Array | undefined;
  report(failure: string | undefined): void;
}

let core: Services | undefined;
let journal: Journal | undefined;
/** Those with writes that have not succeeded yet. A scene that was left goes on trying. */
const unfinished = new Set<Journal>();
let shownFailure: string | undefined;
let tidying: number | undefined;
let hasAsked = false;

/** Why changes are not saved, if there are such. */
function failure(): string | undefined {
  return [...unfinished].find(
    (each) => each.failure !== undefined && (each.isPrecious || each.isOpen) && each.kind === "own",
  )?.failure;
}

export function isSaving(): boolean {
  return journal !== undefined && failure() === undefined;
}

function track(changed: Journal): void {
  if (changed.isWritten && changed.failure === undefined) unfinished.delete(changed);
  else if (changed.isOpen || changed.isPrecious) unfinished.add(changed);
  if (!changed.isOpen && !unfinished.has(changed) && changed.id !== journal?.id) release(changed.id);
  if (shownFailure === failure()) return;
  shownFailure = failure();
  if (guard.hasStopped()) dispatchEvent(new Event("ivlab-saving"));
  else core?.report(shownFailure);
}

function snapshot(): void {
  if (!guard.hasStopped()) core?.snapshot();
}

function tidyLater(): void {
  clearTimeout(tidying);
  tidying = setTimeout(() => {
    if (journal?.isLong) snapshot();
    thin();
  }, PAUSE);
}

function thin(): void {
  if (!core || !journal?.hasGrown || journal.kind !== "own" || guard.hasStopped()) return;
  journal.hasGrown = false;
  // What cannot be thinned now is thinned the next time.
  thinHistory(journal.id, (versions) => core?.thin(versions)).catch(() => {});
}

function changed(current: Journal): void {
  guard.watchScene(current.id);
  unfinished.add(current);
  tidyLater();
  // Firefox puts the question to the user, over the line that they are typing. "My scenes" asks there.
  if (!hasAsked && !navigator.userAgent.includes("Firefox")) void askToPersist();
  hasAsked = true;
}

/** To be called before the core hears of the edit, which may be the last thing that it does. */
export function recordEdit(edit: Edit): void {
  if (!journal) return;
  if (!journal.end) snapshot();
  else if (journal.isLong && journal.end.baseSize < SMALL) {
    snapshot();
    thin();
  }
  journal.addEdit(edit);
  changed(journal);
  disk.noteChange(edit.file);
}

/** The core has refused the last edit, so the journal has to start again from the text as it is. */
export function revokeEdit(): void {
  snapshot();
}

/** Copies bytes, which are a view of wasm memory. */
function copyOf(bytes: Uint8Array<ArrayBuffer>): Content {
  return bytes.length < SMALL ? bytes.slice() : new Blob([bytes]);
}

/** What src/app/autosave.rs calls. */
export const saving = {
  startSaving(snapshotNow: Services["snapshot"], thin: Services["thin"], report: Services["report"]): void {
    core = { snapshot: snapshotNow, thin, report };
    watchWipes(() => {
      journal?.restart();
      snapshot();
    });
    const secure = (): boolean => [...unfinished].filter((each) => !each.secure()).length === 0;
    addEventListener("beforeunload", (event) => secure() || event.preventDefault());
    // Phones close a page without asking.
    addEventListener("pagehide", secure);
  },

  enterScene(id: string, kind: Kind, stored?: Reading): void {
    const left = journal;
    // A version that is restored goes on in the journal of its scene.
    if (left?.id === id) return;
    thin();
    journal = new Journal(id, kind, track);
    if (stored) journal.resume(stored.end, stored.serial, stored.canContinue);
    void claim(id).then(() => journal?.id !== id && !stored && release(id));
    disk.enter(id, stored?.links);
    if (left) {
      left.isOpen = false;
      if (!left.isPrecious) unfinished.delete(left);
      track(left);
    }
    try {
      sessionStorage.setItem("ivlab.scene", id);
    } catch {
      // Where storage is denied, the first change says so.
    }
  },

  forgetSnapshot: (): void => journal?.restart(),

  needsSnapshot: (): boolean => journal !== undefined && !journal.end,

  storedFile(
    name: string,
    bytes: Uint8Array<ArrayBuffer>,
    encoding: string | undefined,
    original: Uint8Array<ArrayBuffer>,
  ): StoredFile {
    return {
      name,
      bytes: copyOf(bytes),
      encoding,
      original: original.length > 0 ? copyOf(original) : undefined,
    };
  },

  writeSnapshot(manifest: string, files: StoredFile[], reason?: Version["reason"]): void {
    if (!journal) return;
    journal.addSnapshot({ manifest, files }, reason);
    if (reason) changed(journal);
    disk.keepOnly(files.map((file) => file.name));
    if (reason === "restore") for (const { name } of files) disk.noteChange(name);
    if (journal.kind === "opened")
      void journal
        .settle()
        .then(forgetOpened)
        .catch(() => {});
  },

  /** Resolves with whether everything so far is stored. */
  async writeManifest(manifest: string): Promise<boolean> {
    const current = journal;
    current?.setManifest(manifest);
    await current?.settle();
    return current?.failure === undefined;
  },

  /** Waits for the writes of all scenes, and tells whether every change is stored. */
  async finishSaving(): Promise<boolean> {
    while (failure() === undefined && [...unfinished].some((each) => each.isWriting))
      await Promise.all([...unfinished].map((each) => each.settle()));
    return failure() === undefined;
  },

  /** Whether leaving the scene would lose changes. */
  isAtRisk: (): boolean => journal?.isPrecious === true && journal.failure !== undefined,

  /** The user has the changes in a file, or has given them up. */
  dismissRisk(): void {
    if (journal) journal.isPrecious = false;
  },
};
