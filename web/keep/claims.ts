// Which tab works on which scene. A claim ends with its tab, however that goes.

/** How to end each of this tab's claims. */
const claims = new Map<string, () => void>();

// Pages served over plain HTTP from another machine have no locks, so their tabs ask each other.
const hasLocks = "locks" in navigator;

function lock(name: string): Promise<(() => void) | undefined> {
  return new Promise((resolve) => {
    // The page before a reload may hold the lock a moment longer.
    const options = { signal: AbortSignal.timeout(500) };
    const hold = (): Promise<void> => new Promise((release) => resolve(release));
    navigator.locks.request(name, options, hold).catch(() => resolve(undefined));
  });
}

function isAnswered(name: string): Promise<boolean> {
  const channel = new BroadcastChannel(name);
  channel.postMessage("taken?");
  return new Promise<boolean>((resolve) => {
    channel.onmessage = () => resolve(true);
    setTimeout(resolve, 300, false);
  }).finally(() => channel.close());
}

function answer(name: string): () => void {
  const channel = new BroadcastChannel(name);
  channel.onmessage = ({ data }) => data === "taken?" && channel.postMessage("taken");
  return () => channel.close();
}

/** Says false if another tab holds the claim. */
export async function claim(id: string): Promise<boolean> {
  if (claims.has(id)) return true;
  const name = `ivlab.${id}`;
  const release = hasLocks ? await lock(name) : (await isAnswered(name)) ? undefined : answer(name);
  if (release) claims.set(id, release);
  return release !== undefined;
}

export function release(id: string): void {
  claims.get(id)?.();
  claims.delete(id);
}

/** Whether any tab, this one included, holds the claim. */
export async function isClaimed(id: string): Promise<boolean> {
  if (claims.has(id)) return true;
  if (!hasLocks) return isAnswered(`ivlab.${id}`);
  const { held = [] } = await navigator.locks.query();
  return held.some((lock) => lock.name === `ivlab.${id}`);
}
