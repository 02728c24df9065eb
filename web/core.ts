// The Rust side of the page, as src/app/bridge.rs exports it. Offsets count UTF-16 units, and
// structured answers are JSON.

import type { Assistant } from "./editor/assist/assistant";

export interface NamedBytes {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export interface Core extends Assistant {
  load(source: string | Uint8Array, name: string): Promise<void>;
  /** Resolves once a frame with every edit so far is submitted. */
  settle(): Promise<void>;
  text(): string;
  /** Says false if the text would grow past its limit. */
  edit(from: number, to: number, insert: string): boolean;
  cursor(offset: number): void;
  highlight(from: number, to: number): string;
  marks(): string;
  info(): string;
  diagnostics(): string;
  selection(): string;
  status(): string;
  shareUrl(): string;
}

export type Span = [from: number, to: number];

/** What the editor shows on top of the open file's text. */
export interface Marks {
  problems: { span: Span; severity: "error" | "warning"; message: string }[];
  /** The whole of the selected node. */
  block: Span | null;
  /** Its first words, and the USE that leads to it. */
  heads: Span[];
  /** The nodes of a matrix chain, each with the class of its level. */
  tints: [span: Span, level: string][];
}
