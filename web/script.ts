// `window.ivlab`, the scripting interface that docs/scripting.md describes.

import type { Core } from "./core";
import type { Editor } from "./editor/editor";

export interface Ready {
  backend: "webgpu" | "webgl2" | null;
}

export interface Problem {
  severity: "error" | "warning";
  message: string;
  file: string;
  line: number;
  column: number;
}

export interface Selection {
  type: string;
  path: unknown;
  file: string;
  from: number;
  to: number;
  worldMatrix: number[];
}

export interface Status {
  frames: number;
  backlog: number;
  time: number;
  playing: boolean;
  memory: number;
  files: string[];
}

export interface Scripting {
  ready: Promise<Ready>;
  load(source: string | ArrayBuffer | ArrayBufferView, name?: string): Promise<void>;
  edit(from: number, to: number, insert?: string): Promise<void>;
  text(): string;
  info(): unknown;
  diagnostics(): Problem[];
  selection(): Selection | null;
  status(): Status;
  shareUrl(): Promise<string>;
}

type Start = (core: Core, backend?: Ready["backend"]) => void;

/** The interface exists before the wasm module does, so that a script can wait for `ready`. */
export function createScripting(editor: () => Editor): { api: Scripting; start: Start } {
  let core: Core | undefined;
  let announce: (ready: Ready) => void;
  const ready = new Promise<Ready>((resolve) => (announce = resolve));

  function started(): Core {
    if (!core) throw new Error("ivlab is still starting: await ivlab.ready first");
    return core;
  }

  const api: Scripting = {
    ready,
    async load(source: string | ArrayBuffer | ArrayBufferView, name = "scene.iv"): Promise<void> {
      await ready;
      await started().load(typeof source === "string" ? source : asBytes(source), name);
    },
    async edit(from: number, to: number, insert = ""): Promise<void> {
      if (!core) await ready;
      editor().edit(from, to, insert);
      await started().settle();
    },
    text: (): string => started().text(),
    info: (): unknown => JSON.parse(started().info()),
    diagnostics: (): Problem[] => JSON.parse(started().diagnostics()) as Problem[],
    selection: (): Selection | null => JSON.parse(started().selection()) as Selection | null,
    status: (): Status => JSON.parse(started().status()) as Status,
    async shareUrl(): Promise<string> {
      await ready;
      return started().shareUrl();
    },
  };

  function start(connected: Core, backend: Ready["backend"] = null): void {
    core = connected;
    announce({ backend });
  }

  return { api, start };
}

function asBytes(source: unknown): Uint8Array {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  throw new TypeError("ivlab.load takes a string, an ArrayBuffer or a typed array");
}
