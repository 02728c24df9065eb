// One scene's way into the database. Each edit is sent off by itself, at once, and whatever the
// database refuses is kept and sent again.

import { dropAside, setAside } from "./aside";
import {
  type Edit,
  type Entry,
  JOURNAL,
  type Point,
  type Scene,
  sizeOf,
  type Snapshot,
  store,
  type Version,
  weightOf,
  withDatabase,
} from "./database";

/** The milliseconds of work after which there is a new version. */
const VERSION_EVERY = 120_000;
/** Removing this many characters, at once or key by key, is a large deletion. */
const LARGE_DELETION = 80;
const RETRY_AFTER = 3000;
/** The milliseconds that a write may wait for the database before it is set aside too. */
const PATIENCE = 100;
/** Up to this many bytes, a copy of the scene is too quick to be felt. */
export const SMALL = 2 ** 20;

/** A link or an example is stored only once it has changed, and an opened file until the next one is. */
export type Kind = "borrowed" | "opened" | "own";

export class Journal {
  /** Where it ends, or nothing while there is no snapshot that edits could follow. */
  end: Point | undefined;
  /** Why the last write failed, until all is written. */
  failure: string | undefined;
  /** Whether it holds changes that the user has not secured in another way. */
  isPrecious = false;
  /** Whether versions or snapshots were added since the history was last thinned. */
  hasGrown = false;
  /** Whether it is the scene in the editor. */
  isOpen = true;
  private serial = 0;
  private updated = Date.now();
  private manifest = "";
  private unsent: Entry[] = [];
  /** What was sent, and is not confirmed. */
  private readonly writes = new Map<Promise<void>, Entry[]>();
  private retry: number | undefined;
  private patience: number | undefined;
  private isAside = false;
  private listedAt = 0;
  private versionAt = 0;
  /** The deletions that have followed each other, or the replacements that a drag makes. */
  private run: { start: Point; removed: number } | undefined;

  constructor(
    readonly id: string,
    public kind: Kind,
    private readonly report: (journal: Journal) => void,
  ) {}

  /** Goes on with a stored scene. */
  resume(end: Point, serial: number, canContinue: boolean): void {
    [this.serial, this.updated, this.manifest] = [serial, end.time, end.manifest];
    if (canContinue) this.end = end;
    // A snapshot is about to take the place of what could be read up to the gap.
    else if (end.base > 0) this.addVersion(end, "restore");
  }

  /** Starts anew, since its snapshot is gone or out of date. */
  restart(): void {
    [this.end, this.run, this.unsent] = [undefined, undefined, []];
  }

  get isWriting(): boolean {
    return this.writes.size > 0;
  }

  get isWritten(): boolean {
    return this.writes.size === 0 && (this.unsent.length === 0 || this.kind === "borrowed");
  }

  /** Whether so many edits have piled up that a new snapshot is worth its cost. */
  get isLong(): boolean {
    const { serial = 0, base = 0, editsSize = 0, baseSize = 0 } = this.end ?? {};
    return serial - base > 1000 + Math.min(baseSize / 4000, 4000) || editsSize > 2 ** 20 + baseSize;
  }

  /** With a reason, the files are a change by the user, and what they replace becomes a version. */
  addSnapshot(snapshot: Snapshot, reason?: Version["reason"]): void {
    if (reason) {
      if (this.end) this.addVersion(this.end, this.kind === "own" ? reason : "opened");
      this.adopt();
    }
    const [serial, { manifest }] = [++this.serial, snapshot];
    // While nothing can be written, only the latest state waits, so that memory stays bounded.
    if (this.failure !== undefined) this.unsent = [];
    this.unsent.push({ store: "snapshots", serial, value: snapshot });
    this.end = {
      serial,
      base: serial,
      time: this.updated,
      baseSize: sizeOf(snapshot),
      editsSize: 0,
      manifest,
    };
    [this.manifest, this.run, this.hasGrown] = [manifest, undefined, true];
    this.send();
  }

  addEdit(edit: Edit): void {
    const [before, now] = [this.end, Date.now()];
    if (!before) {
      [this.isPrecious, this.failure] = [true, "ivlab stopped before it had a copy of the scene."];
      return this.report(this);
    }
    if (now - this.versionAt > VERSION_EVERY)
      this.addVersion(before, this.kind === "own" ? "time" : "opened");
    this.watchDeletions(edit, before, now);
    this.adopt();
    const serial = ++this.serial;
    this.unsent.push({ store: "edits", serial, value: edit });
    const editsSize = before.editsSize + weightOf(edit);
    this.end = { ...before, serial, time: now, editsSize, manifest: this.manifest };
    this.send(now - this.listedAt > 1000);
  }

  setManifest(manifest: string): void {
    this.manifest = manifest;
    this.send();
  }

  /** Resolves when the writes so far have ended, well or badly. */
  async settle(): Promise<void> {
    await Promise.all(this.writes.keys());
  }

  /** Sets aside the changes that are still on their way, and tells whether the page could go without a loss. */
  secure(): boolean {
    if (!this.isPrecious) return true;
    if (this.failure !== undefined) return false;
    if (!this.isWriting) return true;
    this.isAside = true;
    return setAside(this.scene, [...this.writes.values()].flat());
  }

  private adopt(): void {
    if (this.kind !== "own") this.listedAt = 0;
    [this.kind, this.isPrecious, this.updated] = ["own", true, Date.now()];
  }

  private addVersion(point: Point, reason: Version["reason"]): void {
    this.unsent.push({ store: "versions", serial: point.serial, value: { ...point, reason } });
    [this.versionAt, this.hasGrown] = [Date.now(), true];
  }

  private watchDeletions({ from, to, insert }: Edit, before: Point, now: number): void {
    const removed = to - from;
    const isLarge = removed >= LARGE_DELETION;
    if (insert !== "" && !isLarge) return void (this.run = undefined);
    // A slider rewrites its block many times a second, and the text before the first time is what counts.
    const goesOn = now - before.time < 1000 && insert.length > removed / 2;
    if (!this.run || (isLarge && !goesOn)) this.run = { start: before, removed: 0 };
    if (this.run.removed < LARGE_DELETION && this.run.removed + removed >= LARGE_DELETION)
      this.addVersion(this.run.start, "deletion");
    this.run.removed += removed;
  }

  private get scene(): Scene {
    return { id: this.id, updated: this.updated, manifest: this.manifest, opened: this.kind === "opened" };
  }

  private send(lists = true): void {
    if (this.kind === "borrowed") return;
    if (this.retry !== undefined) return this.report(this);
    const entries = this.unsent.splice(0);
    const isListed = lists || entries.some(({ store }) => store === "snapshots");
    if (isListed) this.listedAt = Date.now();
    const scene = isListed ? this.scene : undefined;
    const write: Promise<void> = withDatabase((database) =>
      store(database.transaction(JOURNAL, "readwrite", { durability: "relaxed" }), this.id, entries, scene),
    ).then(
      () => {
        this.writes.delete(write);
        if (this.isWritten && this.end) this.failure = undefined;
        if (!this.isWriting) this.stopWaiting();
        this.report(this);
      },
      (error: Error) => {
        this.writes.delete(write);
        this.unsent = [...entries, ...this.unsent];
        this.failure = error.name === "QuotaExceededError" ? "Its storage is full." : error.message;
        this.stopWaiting();
        this.retry ??= setTimeout(() => {
          this.retry = undefined;
          if (this.isPrecious || (this.isOpen && this.kind === "own")) this.send();
        }, RETRY_AFTER);
        this.report(this);
      },
    );
    this.writes.set(write, entries);
    // A tab that is killed gets no notice.
    this.patience ??= setTimeout(() => {
      this.patience = undefined;
      this.secure();
    }, PATIENCE);
  }

  private stopWaiting(): void {
    clearTimeout(this.patience);
    if (this.isAside) dropAside(this.id);
    [this.patience, this.isAside] = [undefined, false];
  }
}
