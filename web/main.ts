// Offers the browser's plumbing to the Rust side, which imports it in src/app/host.rs.

// This comes first, since an embed must be cut off from storage before anything looks there.
import "./embed";

import * as browser from "./browser";
import type { Core } from "./core";
import { Editor } from "./editor/editor";
import { adoptEditorStyles } from "./editor/styles";
import * as files from "./files";
import { runJob } from "./jobs";
import { claim } from "./keep/claims";
import { forScripts, outlive, showCrash, watchCrashes, whileRunning } from "./keep/crash";
import * as disk from "./keep/disk";
import { guarding } from "./keep/guard";
import { saving } from "./keep/session";
import * as shelf from "./keep/shelf";
import { watchKeyboard } from "./keyboard";
import { linkLater, readStoredLater, standInForLater } from "./later";
import * as lessons from "./lessons";
import { holdVersion, storeOffline } from "./offline/page";
import { createScripting, type Ready } from "./script";
import * as share from "./share";

let editor: Editor | undefined;

function mounted(): Editor {
  if (!editor) throw new Error("ivlab is still starting: await ivlab.ready first");
  return editor;
}

watchCrashes();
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
    ...shelf,
    ...whileRunning({ ...saving, ...guarding, ...disk.files }),
    claim,
    runJob,
    storeOffline,
    showCrash,
    standInForLater: (imports: WebAssembly.Imports, url: string) => standInForLater(imports, url, showCrash),
    linkLater,
    readStoredLater,
    startScripting: (core: Core, backend?: Ready["backend"]) => scripting.start(forScripts(core), backend),
    mountEditor: (parent: HTMLElement, core: Core) =>
      (editor = outlive(core, (guarded) => new Editor(parent, guarded))),
    editor: () => whileRunning(mounted()),
  },
});
