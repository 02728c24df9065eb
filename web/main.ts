// Offers the browser's plumbing to the Rust side, which imports it in src/app/host.rs.

// This comes first, since an embed must be cut off from storage before anything looks there.
import "./embed";

import * as browser from "./browser";
import type { Core } from "./core";
import { Editor } from "./editor/editor";
import { adoptEditorStyles } from "./editor/styles";
import * as files from "./files";
import { runJob } from "./jobs";
import { watchKeyboard } from "./keyboard";
import { linkLater, readStoredLater, standInForLater } from "./later";
import * as lessons from "./lessons";
import { holdVersion, storeOffline } from "./offline/page";
import { createScripting } from "./script";
import * as share from "./share";
import * as storage from "./storage";

let editor: Editor | undefined;

function mounted(): Editor {
  if (!editor) throw new Error("ivlab is still starting: await ivlab.ready first");
  return editor;
}

/** Rust cannot go on after a panic, but the editor still holds the text. */
function showCrash(reason: string): void {
  const note = document.createElement("div");
  note.className = "crash";
  note.role = "alert";
  note.textContent = `ivlab has stopped, through a fault of its own. Reload the page to go on. (${reason})`;
  const rescue = note.appendChild(document.createElement("button"));
  rescue.textContent = "Download the text";
  rescue.onclick = () => files.download("rescued.iv", mounted().text());
  document.body.append(note);
}

holdVersion();
adoptEditorStyles();
watchKeyboard();

const scripting = createScripting(mounted);

Object.assign(window, {
  ivlab: scripting.api,
  ivlabHost: {
    ...browser,
    ...files,
    ...share,
    ...lessons,
    ...storage,
    runJob,
    storeOffline,
    showCrash,
    standInForLater: (imports: WebAssembly.Imports, url: string) => standInForLater(imports, url, showCrash),
    linkLater,
    readStoredLater,
    startScripting: scripting.start,
    mountEditor: (parent: HTMLElement, core: Core) => (editor = new Editor(parent, core)),
    editor: mounted,
  },
});
