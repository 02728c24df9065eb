// The tooltip under the pointer: a hint, the quick fixes, or else help on the word.

import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";

import { hintsAt } from "./adorn";
import type { Assistant, Help } from "./assistant";

function add(parent: HTMLElement, tag: string, text = ""): HTMLElement {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

export function hovering(core: Assistant, ready: () => boolean): Extension {
  return hoverTooltip(
    (view, at, side) => {
      if (!ready()) return null;
      const dom = Object.assign(document.createElement("div"), { className: "help" });
      for (const message of hintsAt(view.state, at)) add(dom, "p", message);
      for (const title of JSON.parse(core.fixes(at)) as string[]) {
        Object.assign(add(dom, "button", title), { className: "fix", onclick: () => core.fix(at, title) });
      }
      const help = dom.firstChild
        ? null
        : (JSON.parse(core.help(side < 0 ? Math.max(at - 1, 0) : at)) as Help | null);
      if (help) {
        add(dom, "strong", help.title);
        add(dom, "p", help.text);
        const list = add(dom, "dl");
        for (const [term, value] of help.rows) {
          add(list, "dt", term);
          add(list, "dd", value);
        }
      }
      const [pos, end] = help?.span ?? [view.state.wordAt(at)?.from ?? at, view.state.wordAt(at)?.to ?? at];
      return dom.firstChild && { pos, end, create: () => ({ dom }) };
    },
    { hideOnChange: true, hoverTime: 450 },
  );
}
