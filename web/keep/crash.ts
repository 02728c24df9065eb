// Rust cannot go on after a panic, a trap or an exception that has passed through it. The editor and
// the journal can, so the user keeps the text, and what is typed from then on.

import type { Core } from "../core";
import type { Editor } from "../editor/editor";
import { download } from "../files";
import { hasStopped, noteCrash } from "./guard";
import { isSaving, recordEdit, revokeEdit } from "./session";

/** What the editor hears from a core that has stopped. Any other question gets no answer. */
const SILENCE: Record<string, unknown> = {
  edit: true,
  busy: true,
  highlight: "[]",
  marks: '{"problems":[],"block":null,"heads":[],"tints":[]}',
  adornments: '{"swatches":[],"degrees":[],"folds":[]}',
  completions: "null",
  help: "null",
  hints: "[]",
  fixes: "[]",
  hugeLists: "[]",
};

type Method = (...args: unknown[]) => unknown;

let editor: Editor | undefined;
/** The scripts that are waiting for the core. */
const waiting = new Set<(error: Error) => void>();

const stoppedError = (): Error => new Error("ivlab has stopped: reload the page");

function showNote(reason: string): void {
  const note = Object.assign(document.createElement("div"), { className: "crash", role: "alert" });
  const add = <Tag extends "p" | "small" | "button">(
    tag: Tag,
    textContent: string,
  ): HTMLElementTagNameMap[Tag] =>
    note.appendChild(Object.assign(document.createElement(tag), { textContent }));
  const message = add("p", "");
  const describe = (): void => {
    let state = "Reload the page to go on.";
    if (editor?.current) state = "You can go on typing, which is still saved, and reload when you are ready.";
    if (!isSaving()) state = "Your changes are not saved, so download the text before you reload.";
    message.textContent = `ivlab has stopped, through a fault of its own. ${state}`;
  };
  describe();
  addEventListener("ivlab-saving", describe);
  add("small", reason);
  const rescue = (): void => download(editor?.file.split("/").at(-1) || "rescued.iv", editor?.text() ?? "");
  if (editor?.current) add("button", "Download the text").onclick = rescue;
  add("button", "Reload").onclick = () => location.reload();

  // Everything around the editor is driven by the core, and so are the page's shortcuts.
  let part = document.getElementById("editor");
  part?.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    rescue();
  });
  for (const dialog of document.querySelectorAll("dialog, .backdrop, .popup")) dialog.remove();
  for (; part && part !== document.body; part = part.parentElement)
    for (const other of part.parentElement?.children ?? [])
      if (other !== part) other.toggleAttribute("inert", true);
  document.body.classList.add("stopped");
  document.body.append(note);
}

export function showCrash(reason: string): void {
  if (hasStopped()) return;
  noteCrash(reason);
  showNote(reason);
  for (const reject of waiting) reject(stoppedError());
}

/** Running out of memory or of stack calls no panic hook. */
function isTrap(error: unknown): boolean {
  return error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
}

export function watchCrashes(): void {
  addEventListener("error", (event) => {
    const error: unknown = event.error;
    if (!(error instanceof Error && /wasm-function/.test(error.stack ?? ""))) return;
    // Later faults only follow from the first, and would bury it in the console.
    if (hasStopped()) event.preventDefault();
    showCrash(String(error));
  });
  addEventListener("unhandledrejection", (event) => {
    if (hasStopped()) event.preventDefault();
    else if (event.reason instanceof WebAssembly.RuntimeError) showCrash(String(event.reason));
  });
}

/** Puts `around` between each method of an object and its callers. */
function wrap<T extends object>(
  target: T,
  around: (name: string, call: () => unknown, args: unknown[]) => unknown,
): T {
  return new Proxy(target, {
    get(_, name: string): unknown {
      const member = (target as Record<string, unknown>)[name];
      if (typeof member !== "function") return member;
      return (...args: unknown[]) => around(name, () => (member as Method).apply(target, args), args);
    },
  });
}

/** Makes an editor whose edits are saved first, and which outlives the core. */
export function outlive(core: Core, make: (core: Core) => Editor): Editor {
  const guarded = wrap(core, (name, call, args) => {
    try {
      if (name === "edit") {
        const [from, to, insert] = args as Parameters<Core["edit"]>;
        recordEdit({ file: editor?.file ?? "", from, to, insert });
      }
      if (!hasStopped()) {
        const answer = call();
        if (name === "edit" && answer === false) revokeEdit();
        return answer;
      }
    } catch (error) {
      showCrash(String(error));
    }
    // An editor that took silence for a file's text would save edits that do not fit it.
    if (name === "text") throw stoppedError();
    return SILENCE[name];
  });
  return (editor = make(guarded));
}

/** The core as scripts see it. Once it has stopped, they can still read the text, and all else fails. */
export function forScripts(core: Core): Core {
  return wrap(core, (name, call) => {
    if (hasStopped()) {
      if (name === "text") return editor?.text();
      throw stoppedError();
    }
    try {
      const answer = call();
      if (!(answer instanceof Promise)) return answer;
      return new Promise((resolve, reject) => {
        waiting.add(reject);
        void answer.then(resolve, reject).then(() => waiting.delete(reject));
      });
    } catch (error) {
      if (isTrap(error)) showCrash(String(error));
      throw error;
    }
  });
}

/** A core that has stopped can still be woken by its timers, and must then change nothing. */
export function whileRunning<T extends object>(services: T): T {
  return wrap(services, (_, call) => (hasStopped() ? undefined : call()));
}
