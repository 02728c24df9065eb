// What Rust knows that helps while typing, as src/app/assist.rs exports it.

import type { Span } from "../../core";

export interface Assistant {
  /** Whether a question would have to wait for the document. */
  busy(): boolean;
  cursor(offset: number): void;
  point(offset: number): void;
  adornments(from: number, to: number): string;
  hugeLists(): string;
  hints(from: number, to: number): string;
  completions(offset: number): string;
  help(offset: number): string;
  fixes(offset: number): string;
  fix(offset: number, title: string): void;
  goToDefinition(offset: number): void;
  grip(offset: number): boolean;
  nudge(steps: number): number | undefined;
  paint(offset: number, color: string): void;
  release(): void;
}

export interface Adornments {
  swatches: [at: number, color: string][];
  degrees: [at: number, text: string][];
  folds: Span[];
}

export interface Hint {
  span: Span;
  message: string;
}

export interface Help {
  span: Span;
  title: string;
  text: string;
  rows: [term: string, value: string][];
}

export type Offer = [label: string, kind: string, detail: string, help: string, snippet: string];
