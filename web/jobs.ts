// Hands heavy work to the worker in jobs/, which is fetched on first use.

import type { NamedBytes } from "./core";
import { VERSION } from "./offline/page";

export interface Request {
  name: string;
  /** As JSON. */
  options: string;
  files: NamedBytes[];
}

export interface Answer {
  files: NamedBytes[];
  messages: string[];
  error: string | undefined;
  /** Whether the worker must not be used again. */
  spent: boolean;
}

let worker: Worker | undefined;
let latest: Promise<unknown> = Promise.resolve();

async function send(request: Request): Promise<Answer> {
  const current = (worker ??= new Worker(`jobs/${VERSION ?? "."}/worker.js`, { type: "module" }));
  const answer = await new Promise<Answer>((resolve) => {
    const error = "A part of ivlab could not be loaded. Check the connection, and try again.";
    current.onmessage = ({ data }: MessageEvent<Answer>) => resolve(data);
    current.onerror = () => resolve({ files: [], messages: [], error, spent: true });
    current.postMessage(
      request,
      request.files.map((file) => file.bytes.buffer),
    );
  });
  if (answer.spent) {
    current.terminate();
    worker = undefined;
  }
  if (answer.error !== undefined) throw new Error(answer.error);
  return answer;
}

/** Jobs run one at a time, in order. The files' buffers pass to the worker. */
export function runJob(name: string, options: string, files: NamedBytes[]): Promise<Answer> {
  const answer = latest.then(() => send({ name, options, files }));
  latest = answer.catch(() => undefined);
  return answer;
}
