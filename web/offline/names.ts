// What the page and the service worker agree on.

/**
 * The name of a version's cache, and of the lock that each of its pages holds. Caches and locks belong to the
 * whole origin, which may have ivlab in several folders.
 */
export function nameOf(folder: string, version: string): string {
  return `ivlab ${folder} ${version}`;
}

/** No server has this file: the service worker answers with its own version. */
export const VERSION_FILE = "stored-version";
