// Files on their way in and out: pickers, drops, downloads and fetches.

import type { NamedBytes } from "./core";
import { type NamedFile, offer } from "./keep/disk";

/** The parts of File System Access that only some browsers have. */
interface Pickers {
  showOpenFilePicker?: (options: { multiple: boolean }) => Promise<FileSystemHandle[]>;
  showDirectoryPicker?: () => Promise<FileSystemHandle>;
}
type Item = DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemHandle | null> };

/** No one closes a picker in fewer milliseconds than this, so the browser has not shown it. */
const NEVER_SHOWN = 250;

/** Copies the bytes, which are a view of wasm memory. */
export function namedBytes(name: string, bytes: Uint8Array): NamedBytes {
  return { name, bytes: bytes.slice() };
}

function checkSize(size: number, limit: number): void {
  if (size > limit)
    throw new RangeError(`That is more than ${limit / 2 ** 20} MB, which is the most that ivlab opens.`);
}

async function read(files: NamedFile[], limit: number): Promise<NamedBytes[]> {
  const size = files.reduce((sum, { file }) => sum + file.size, 0);
  checkSize(size, limit);
  const contents = await Promise.all(
    files.map(async ({ name, file }) => ({ name, bytes: new Uint8Array(await file.arrayBuffer()) })),
  );
  offer(files);
  return contents;
}

async function walkHandle(handle: FileSystemHandle, folder = "", root = handle): Promise<NamedFile[]> {
  const name = folder + handle.name;
  if (handle instanceof FileSystemFileHandle)
    return [{ name, file: await handle.getFile(), handles: { handle, root } }];
  const found: NamedFile[][] = [];
  for await (const child of (handle as FileSystemDirectoryHandle).values())
    found.push(await walkHandle(child, `${name}/`, root));
  return found.flat();
}

/** Gives nothing where the browser has no such picker or may not show it, as in a frame of another site. */
async function pickHandles(folder: boolean): Promise<FileSystemHandle[] | undefined> {
  const [pickers, start] = [window as Pickers, performance.now()];
  try {
    if (!folder) return await pickers.showOpenFilePicker?.({ multiple: true });
    return pickers.showDirectoryPicker && [await pickers.showDirectoryPicker()];
  } catch (error) {
    return (error as Error).name === "AbortError" && performance.now() - start > NEVER_SHOWN ? [] : undefined;
  }
}

/** Resolves with no files if the user cancels. */
export async function pickFiles(folder: boolean, limit: number): Promise<NamedBytes[]> {
  const handles = await pickHandles(folder);
  if (handles) return read((await Promise.all(handles.map((handle) => walkHandle(handle)))).flat(), limit);
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    webkitdirectory: folder,
    hidden: true,
  });
  // Outside the page, nothing would keep the input from being collected while its picker is open.
  document.body.append(input);
  await new Promise((resolve) => {
    input.onchange = input.oncancel = resolve;
    input.click();
  });
  input.remove();
  const files = [...(input.files ?? [])].map((file) => ({
    name: file.webkitRelativePath || file.name,
    file,
  }));
  return read(files, limit);
}

async function walk(entry: FileSystemEntry): Promise<NamedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: NamedFile[][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(walk))));
  }
}

async function readDrop(transfer: DataTransfer, limit: number): Promise<NamedBytes[]> {
  const found = [...transfer.items].map(async (item: Item): Promise<NamedFile[]> => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    const handle = await item.getAsFileSystemHandle?.().catch(() => null);
    if (handle) return walkHandle(handle);
    if (entry?.isDirectory) return walk(entry);
    return file ? [{ name: file.name, file }] : [];
  });
  return read((await Promise.all(found)).flat(), limit);
}

/** Takes files that are dropped anywhere on the page, before the editor would paste them. */
export function watchDrops(limit: number, receive: (files: Promise<NamedBytes[]>) => void): void {
  const handle = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    const over = event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null);
    document.body.classList.toggle("dropping", over);
    if (event.type === "drop") receive(readDrop(event.dataTransfer, limit));
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, handle, true);
}

export function download(name: string, content: string | Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Sends no referrer, and no cookies to other sites. */
export async function fetchBytes(url: string, limit: number): Promise<Uint8Array> {
  const response = await fetch(url, { referrerPolicy: "no-referrer" });
  if (!response.ok) throw new Error(`The server answered ${response.status} ${response.statusText}.`);
  return readBody(response.body, limit);
}

/** Reads a stream to its end, or throws a `RangeError` as soon as it passes the limit. */
export async function readBody(
  body: ReadableStream<Uint8Array> | null | undefined,
  limit: number,
): Promise<Uint8Array> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      checkSize(size, limit);
      output.enqueue(chunk);
    },
  });
  const bytes = await new Response(body?.pipeThrough(bounded))
    .arrayBuffer()
    .finally(() => checkSize(size, limit));
  return new Uint8Array(bytes);
}
