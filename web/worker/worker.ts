// Runs jobs in the second wasm module, src/worker/main.rs, away from the page's thread.

import type { NamedBytes } from "../core";
import type { Answer, Request } from "../jobs";

interface Job {
  add(name: string, bytes: Uint8Array): void;
  run(name: string, options: string): string | undefined;
}

interface Module {
  default(options: { module_or_path: Promise<Response> }): Promise<{ memory: WebAssembly.Memory }>;
  Job: new () => Job;
}

/** A wasm memory never shrinks, so a worker whose memory has grown past this is replaced. */
const MAX_IDLE_MEMORY = 128 * 2 ** 20;

async function load(): Promise<[Module, WebAssembly.Memory]> {
  const module = (await import(new URL("ivlab-jobs.js", import.meta.url).href)) as Module;
  const wasm = fetch(new URL("ivlab-jobs_bg.wasm", import.meta.url));
  return [module, (await module.default({ module_or_path: wasm })).memory];
}

const loaded = load();

async function answer(request: Request): Promise<Answer> {
  const [module, memory] = await loaded;
  const files: NamedBytes[] = [];
  const messages: string[] = [];
  const ivlabWorker = {
    giveFile: (name: string, bytes: Uint8Array) => files.push({ name, bytes: bytes.slice() }),
    giveMessage: (message: string) => messages.push(message),
  };
  Object.assign(globalThis, { ivlabWorker });
  const job = new module.Job();
  for (const { name, bytes } of request.files) job.add(name, bytes);
  const error = job.run(request.name, request.options);
  return { files, messages, error, spent: memory.buffer.byteLength > MAX_IDLE_MEMORY };
}

function failure(cause: unknown): Answer {
  const error =
    cause instanceof WebAssembly.RuntimeError || cause instanceof RangeError
      ? "That did not work: it ran out of memory, or met a fault in ivlab. The scene is unchanged."
      : `A part of ivlab could not be loaded. (${String(cause)})`;
  return { files: [], messages: [], error, spent: true };
}

onmessage = async ({ data }: MessageEvent<Request>): Promise<void> => {
  const result = await answer(data).catch(failure);
  postMessage(result, { transfer: result.files.map((file) => file.bytes.buffer) });
};
