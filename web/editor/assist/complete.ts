// Binds CodeMirror's completion to what Rust offers.

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  snippet,
  startCompletion,
  type Completion,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";

import type { Assistant, Offer } from "./assistant";

function option([label, type, detail, help, template]: Offer): Completion {
  const apply: Completion["apply"] = (view, completion, from, to) => {
    snippet(template)(view, completion, from, to);
    if (label === "USE") startCompletion(view);
  };
  return { label, type, detail, info: help || undefined, apply, boost: type === "field" ? 1 : 0 };
}

export function completion(core: Assistant): Extension {
  function source(context: CompletionContext): CompletionResult | null {
    // A space opens no list, unless a name must follow it.
    if (!context.explicit && !context.matchBefore(/[A-Za-z_]\w*|USE /)) return null;
    const [from, offers] = (JSON.parse(core.completions(context.pos)) as [number, Offer[]] | null) ?? [];
    if (from === undefined || !offers) return null;
    const typed = context.state.sliceDoc(from, context.pos);
    // With the word complete, Enter should break the line.
    if (!context.explicit && offers.some(([label, , , , template]) => label === typed && template === typed))
      return null;
    return { from, options: offers.map(option) };
  }
  return [
    autocompletion({ override: [source], icons: false }),
    Prec.high(keymap.of([{ key: "Tab", run: acceptCompletion }])),
  ];
}
