// Small services of the browser.

/** A browser first copies the string that it encodes. A copy of this many units needs no fresh memory. */
const SLICE = 65_536;

/** Writes as much of the text as fits, in UTF-8, and returns the size of the whole. */
export function encodeInto(text: string, buffer: Uint8Array): number {
  const encoder = new TextEncoder();
  let size = 0;
  for (let from = 0, to: number; from < text.length; from = to) {
    to = from + SLICE;
    if ((text.codePointAt(to - 1) ?? 0) > 0xffff) to++;
    const slice = text.slice(from, to);
    const { read, written } = encoder.encodeInto(slice, buffer.subarray(size));
    size += written + (read < slice.length ? encoder.encode(slice.slice(read)).length : 0);
  }
  return size;
}

/** Lets the browser paint and take input. A timer would be clamped, and a hidden tab has no frames. */
export function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

export function now(): number {
  return performance.now();
}

/** Reports an element's size in CSS pixels: now, when it changes, and when the screen's density does. */
export function watchSize(element: Element, report: (width: number, height: number) => void): void {
  const measure = (): void => report(element.clientWidth, element.clientHeight);
  const watchDensity = (): void => {
    measure();
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, {
      once: true,
    });
  };
  new ResizeObserver(measure).observe(element);
  watchDensity();
}

/** The present value of a CSS colour variable, as 0xRRGGBB. */
export function themeColor(name: string): number {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(${name})`;
  const channels = getComputedStyle(probe).color.match(/\d+/g) ?? [];
  probe.remove();
  return channels.slice(0, 3).reduce((packed, channel) => packed * 256 + Number(channel), 0);
}

export function setStyle(element: HTMLElement, declarations: string): void {
  element.style.cssText = declarations;
}

/** A frame that is not allowed the full screen, and an iPhone, stay as they are. */
export function toggleFullScreen(): void {
  if (document.fullscreenElement) void document.exitFullscreen();
  else if (document.fullscreenEnabled) document.documentElement.requestFullscreen().catch(() => undefined);
}

export function scrollIntoView(id: string): void {
  document.getElementById(id)?.scrollIntoView({ block: "nearest" });
}

export function copyText(text: string): Promise<void> {
  return navigator.clipboard.writeText(text);
}

export function readPreference(key: string): string | null {
  return localStorage.getItem(`ivlab.${key}`);
}

export function writePreference(key: string, value: string): void {
  localStorage.setItem(`ivlab.${key}`, value);
}

export function describeTime(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** The left, top, right and bottom of an element in the window. */
export function edgesOf(element: Element): Float64Array {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return Float64Array.of(left, top, right, bottom);
}
