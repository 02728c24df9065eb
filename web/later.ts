// The second half of the page's wasm, which scripts/split.ts cuts off in a release build. It is
// fetched soon after the first picture or at the user's first move, or on the spot if it is needed sooner.

import { isStored } from "./offline/page";

let address = "";
let primary: WebAssembly.Exports = {};
let linked = false;
let arrival: Promise<unknown> | undefined;
/** The second half, where the browser has the site stored. */
let stored: WebAssembly.Module | undefined;
let reading: Promise<unknown> | undefined;

const EMPTY_SECTION = [0, 1, 0];

/** The bytes of a module, without a return to the event loop, since wasm is waiting on the stack. */
function fetchNow(url: string): Uint8Array<ArrayBuffer> {
  const request = new XMLHttpRequest();
  // The fetch in the background cannot go on while this one blocks, so neither the browser's cache nor its
  // compiler may take the two for one and wait. Hence another address, and an empty section at the end.
  request.open("GET", `${url}?now`, false);
  // A blocking request cannot ask for bytes, but in this character set each byte is one character.
  request.overrideMimeType("application/octet-stream; charset=x-user-defined");
  request.send();
  if (request.status !== 200) throw new Error(`${url} could not be fetched (status ${request.status})`);
  const text = request.responseText;
  const bytes = new Uint8Array(text.length + EMPTY_SECTION.length);
  bytes.set(EMPTY_SECTION, text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Supplies the functions that stand in the first module's table until the second overwrites them. */
export function standInForLater(
  imports: WebAssembly.Imports,
  url: string,
  fail: (why: string) => void,
): void {
  address = url;
  // Chromium sends a blocking request past the service worker, so offline this is the only way to the file.
  if (isStored())
    reading = WebAssembly.compileStreaming(fetch(url)).then(
      (module) => (stored = module),
      () => {},
    );
  const standIn = (index: number, args: unknown[]): unknown => {
    try {
      if (!linked) new WebAssembly.Instance(stored ?? new WebAssembly.Module(fetchNow(address)), { primary });
    } catch (error) {
      fail(String(error));
      throw error;
    }
    linked = true;
    // wasm-split adds its table after the module's own.
    const table = Object.values(primary)
      .filter((value) => value instanceof WebAssembly.Table)
      .at(-1);
    return (table?.get(index) as (...args: unknown[]) => unknown)(...args);
  };
  const get =
    (_: unknown, index: string): unknown =>
    (...args: unknown[]) =>
      standIn(Number(index), args);
  imports.placeholder = new Proxy<WebAssembly.ModuleImports>({}, { get });
}

/** Fetches the second half in the background, unless it is there or on its way. */
export function prefetchLater(): Promise<unknown> {
  if (linked || address === "") return Promise.resolve();
  // After a failure here, the first call tries again.
  const link = (): Promise<unknown> =>
    stored
      ? WebAssembly.instantiate(stored, { primary })
      : WebAssembly.instantiateStreaming(fetch(address), { primary });
  return (arrival ??= link().then(
    () => (linked = true),
    () => {},
  ));
}

/** The first half waits for this before it runs. */
export async function readStoredLater(): Promise<void> {
  await reading;
}

export function linkLater(exports: WebAssembly.Exports): void {
  primary = exports;
  for (const type of ["pointermove", "pointerdown", "keydown", "dragenter"]) {
    addEventListener(type, () => void prefetchLater(), { capture: true, once: true });
  }
}
