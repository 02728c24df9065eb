// Notes which scene was open when the page went down, so that the next start does not read it.
//
// A panic is noted when it happens, and a hang by a worker. A tab that runs out of memory can note
// nothing, so a scene is noted before it is first read, and the note is taken back after its first frame.

import { VERSION } from "../offline/page";
import { claim, isClaimed } from "./claims";
import { type Alarm, type Cause, setAlarm, under, withDatabase } from "./database";

const KEEP_FOR = 90 * 24 * 3600_000;
/** Where a page tells its tab's next one that it closed in good order, which a busy database may never hear. */
const CLOSED = "ivlab.closed";

type Closing = Pick<Alarm, "key" | "tab" | "time">;

const tab = `tab-${Math.random()}`;
let alarms: Alarm[] = [];
/** What stands for the open scene: its id, or a fingerprint of a link's files. */
let key = "";
let watchdog: Worker | undefined;
let isOn = false;
let isReading = false;
let stopped = false;

function raise(cause: Cause, detail = "", on = key): Alarm {
  const alarm = { key: on, cause, detail, tab, time: Date.now() };
  if (isOn) setAlarm(alarm);
  return alarm;
}

function endReading(): void {
  if (isReading) setAlarm([key, "reading"]);
  isReading = false;
}

/** Tells whether the page that raised an alarm meant to take it back as it closed. */
function isWithdrawn(alarm: Alarm): boolean {
  try {
    const closed = JSON.parse(sessionStorage.getItem(CLOSED) ?? "null") as Closing | null;
    if (alarm.cause === "reading") return alarm.tab === closed?.tab;
    return alarm.cause === "hang" && alarm.key === closed?.key && alarm.time <= closed.time;
  } catch {
    return false;
  }
}

/** The timers of a hidden tab are too slow to tell a hang by. */
function beat(): void {
  watchdog?.postMessage(stopped || document.hidden ? "" : key);
}

export function hasStopped(): boolean {
  return stopped;
}

export function noteCrash(reason: string): void {
  stopped = true;
  raise("panic", reason);
  beat();
}

/** Gives the key that was watched until now. */
export function watchScene(next: string): string {
  const before = key;
  if (next === before) return before;
  endReading();
  key = next;
  beat();
  return before;
}

/** What src/app/recovery.rs calls. */
export const guarding = {
  async startGuard(): Promise<void> {
    isOn = true;
    watchdog = new Worker(`jobs/${VERSION ?? "."}/watchdog.js`, { type: "module" });
    setInterval(beat, 500);
    addEventListener("visibilitychange", beat);
    // A page that gets to close is neither hanging nor out of memory.
    addEventListener("pagehide", () => {
      if (stopped) return;
      endReading();
      setAlarm([key, "hang"]);
      try {
        sessionStorage.setItem(CLOSED, JSON.stringify({ key, tab, time: Date.now() } satisfies Closing));
      } catch {
        // Where storage is denied there are no alarms.
      }
    });
    void claim(tab);
    const found = await withDatabase((database) => database.getAll("alarms")).catch(() => []);
    for (const alarm of found) {
      if (alarm.time < Date.now() - KEEP_FOR || isWithdrawn(alarm)) setAlarm([alarm.key, alarm.cause]);
      // Another tab that is still reading a scene has not failed at it.
      else if (alarm.cause !== "reading" || !(await isClaimed(alarm.tab))) alarms.push(alarm);
    }
  },

  watchScene,

  /** The causes and details of a scene's alarms, as JSON. */
  alarmsOf: (of: string): string =>
    JSON.stringify(alarms.filter((alarm) => alarm.key === of).map(({ cause, detail }) => [cause, detail])),

  beginReading(): void {
    isReading = isOn;
    raise("reading");
  },

  endReading,

  /** Keeps a scene from being read, until its alarms are cleared. */
  holdScene(id: string, why: string): void {
    alarms.push(raise("held", why, id));
  },

  clearAlarms(of: string): void {
    alarms = alarms.filter((alarm) => alarm.key !== of);
    if (isOn) setAlarm(under(of));
  },
};
