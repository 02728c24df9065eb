// The browser's part in opening hosted files and in saving a picture.

import { download, readBody } from "./files";

/** How long a server may be silent, in milliseconds. */
const PATIENCE = 30_000;

/** No cookie, password or referrer goes with a request, not even to the page's own server. */
const ANONYMOUS: RequestInit = { credentials: "omit", referrerPolicy: "no-referrer" };

export interface Fetched {
  /** The address after any redirects. */
  url: string;
  bytes?: Uint8Array;
  /** Without bytes: an HTTP status, or what else went wrong. */
  failure?: `${number}` | "large" | "stalled" | "network";
}

export async function fetchHosted(url: string, limit: number): Promise<Fetched> {
  const watchdog = new AbortController();
  let timer: number | undefined;
  const wait = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => watchdog.abort(), PATIENCE);
  };
  const watched = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      wait();
      output.enqueue(chunk);
    },
  });
  try {
    wait();
    // A file that its author has just mended should not come from the cache unasked.
    const response = await fetch(url, { ...ANONYMOUS, cache: "no-cache", signal: watchdog.signal });
    if (!response.ok) return { url, failure: `${response.status}` };
    if (Number(response.headers.get("content-length")) > limit) return { url, failure: "large" };
    return { url: response.url || url, bytes: await readBody(response.body?.pipeThrough(watched), limit) };
  } catch (error) {
    if (error instanceof RangeError) return { url, failure: "large" };
    return { url, failure: watchdog.signal.aborted ? "stalled" : "network" };
  } finally {
    clearTimeout(timer);
    watchdog.abort();
  }
}

/** A refusal by CORS looks like a dead server, except to a request whose answer the page may not read. */
export function isReachable(url: string): Promise<boolean> {
  const signal = AbortSignal.timeout(PATIENCE);
  return fetch(url, { ...ANONYMOUS, method: "HEAD", mode: "no-cors", signal }).then(
    () => true,
    () => false,
  );
}

/**
 * Downloads what was drawn on the canvas in this task, with the labels that float over it. `scale` is the
 * number of the picture's pixels to one CSS pixel of the labels, which have been placed for the picture.
 */
export async function savePicture(
  name: string,
  canvas: HTMLCanvasElement,
  labels: Element,
  scale: number,
): Promise<void> {
  const copy = new OffscreenCanvas(canvas.width, canvas.height);
  const pen = copy.getContext("2d");
  if (!pen) throw new Error("The browser has no room for a picture of that size.");
  pen.drawImage(canvas, 0, 0);
  const frame = labels.getBoundingClientRect();
  pen.scale(scale, scale);
  pen.translate(-frame.x, -frame.y);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  for (const label of labels.children) {
    const [{ x, y, width, height }, style] = [label.getBoundingClientRect(), getComputedStyle(label)];
    if (width === 0) continue;
    pen.fillStyle = style.backgroundColor;
    pen.fillRect(x, y, width, height);
    pen.fillStyle = style.color;
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    pen.fillText(label.textContent ?? "", x + width / 2, y + height / 2);
  }
  download(name, new Uint8Array(await (await copy.convertToBlob()).arrayBuffer()));
}
