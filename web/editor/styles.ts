// CodeMirror writes its styles into a <style> element, which the content security policy forbids.

import { StyleModule } from "style-mod";

/** For a root without a head, its library builds a style sheet through the CSSOM instead. */
const headless = {
  ownerDocument: document,
  get adoptedStyleSheets(): CSSStyleSheet[] {
    return document.adoptedStyleSheets;
  },
  set adoptedStyleSheets(sheets: CSSStyleSheet[]) {
    document.adoptedStyleSheets = sheets;
  },
};

export function adoptEditorStyles(): void {
  const mount = StyleModule.mount.bind(StyleModule);
  StyleModule.mount = (_, modules): void => mount(headless as unknown as ShadowRoot, modules);
}
