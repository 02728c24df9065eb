// Moves the focus by the conventions of ARIA. It goes by roles and classes, so every panel gets it alike.

const FOCUSABLE = "button, a[href], input, select, textarea, summary, [tabindex], .cm-content";
const OVERLAY = ".popup, dialog";
/** These use the arrow keys themselves. */
const HAS_ARROWS = "input:not([readonly], [type=checkbox]), select, textarea, .cm-content";
/** Where the work in a pane is done. */
const HEART = ".cm-content, .tree, canvas, [role=tabpanel]";

let byKeys = false;
/** What has the focus, and the pane and the overlay that it was in when it got it. */
let last: { element: HTMLElement; pane: HTMLElement | null; inOverlay: boolean } | undefined;
/** What had the focus last outside a menu or a dialog. */
let opener: HTMLElement | undefined;

const isShown = (element: HTMLElement): boolean => element.getClientRects().length > 0;
const nameOf = (element: Element): string | null => element.getAttribute("aria-label") ?? element.textContent;

function shown(within: ParentNode, selector: string): HTMLElement[] {
  const all = [...within.querySelectorAll<HTMLElement>(selector)];
  return all.filter((element) => isShown(element) && !element.matches(":disabled"));
}

/** The one that a key leads to from `current`, if the key is one of those that move in a list. */
function step(
  all: HTMLElement[],
  current: Element,
  key: string,
  [back, on]: string[],
): HTMLElement | undefined {
  const index = all.findIndex((element) => element.contains(current));
  if (key === on) return all[(index + 1) % all.length];
  if (key === back) return all.at(Math.max(index, 0) - 1);
  return key === "Home" ? all[0] : key === "End" ? all.at(-1) : undefined;
}

function enter(pane: HTMLElement): HTMLElement | undefined {
  return shown(pane, HEART)[0] ?? shown(pane, FOCUSABLE)[0];
}

function destination(event: KeyboardEvent, target: Element): HTMLElement | undefined {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "F6") {
    const panes = shown(document, ".toolbar, .pane, .toast").filter(enter);
    const pane = step(panes, target, event.shiftKey ? "back" : "on", ["back", "on"]);
    return pane && enter(pane);
  }
  const popup = document.querySelector(".popup");
  const tabs = target.closest("[role=tablist]");
  if (tabs && (!popup || popup.contains(tabs))) {
    const tab = step(shown(tabs, "[role=tab]"), target, event.key, ["ArrowLeft", "ArrowRight"]);
    tab?.click();
    return tab;
  }
  if (!popup || target.matches(HAS_ARROWS)) return;
  const entries = shown(popup, FOCUSABLE).filter((entry) => entry.tabIndex >= 0);
  const isSideways = ["ArrowLeft", "ArrowRight"].includes(event.key) && !target.matches("input");
  return step(
    entries,
    target,
    event.key,
    isSideways ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"],
  );
}

function keyDown(event: KeyboardEvent): void {
  byKeys = true;
  const target = event.target as HTMLElement;
  // The Layout menu has the focus when a presentation starts, and a clicker may send Down for the next step.
  const opens =
    event.key === "ArrowDown" &&
    target.matches?.(".menu > [aria-expanded=false]") &&
    !document.querySelector(".presenting .guide");
  if (opens) target.click();
  const next = target instanceof Element && !opens ? destination(event, target) : undefined;
  next?.focus();
  if (opens || next) {
    event.preventDefault();
    event.stopPropagation();
  }
}

function focused(event: FocusEvent): void {
  const element = event.target;
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return;
  const inOverlay = element.closest(OVERLAY) !== null;
  // Tabbing out of a menu closes it, as a click beside it does.
  if (byKeys && !inOverlay && last?.inOverlay && element.ariaExpanded !== "true")
    document.querySelector<HTMLElement>(".backdrop")?.click();
  last = { element: element as HTMLElement, pane: element.closest(".pane"), inOverlay };
  if (!inOverlay) opener = last.element;
  // A browser also shows a ring once a key follows a click, which would frame the picture all the time.
  if (element.matches("canvas")) element.toggleAttribute("data-by-keys", byKeys);
}

/** Finds a place for the focus, when what had it has gone. */
function recover(): void {
  // Asking whether it is shown costs a layout, and after a click only an overlay gives the focus back.
  if (!last || !(byKeys || last.inOverlay) || isShown(last.element)) return;
  const { element, pane, inOverlay } = last;
  if (document.activeElement !== document.body && document.activeElement !== element) return;
  last = undefined;
  if (inOverlay && opener && isShown(opener)) return opener.focus({ preventScroll: true });
  if (!byKeys) return;
  const home = pane && isShown(pane) ? pane : shown(document, ".pane").at(-1);
  const twin = home && shown(home, FOCUSABLE).find((other) => nameOf(other) === nameOf(element));
  (twin ?? (home && enter(home)))?.focus();
}

let knownPopup: Element | null = null;

/** Runs once the page has followed a key or a click. */
function settle(): void {
  const popup = document.querySelector<HTMLElement>(".popup");
  if (popup && popup !== knownPopup && byKeys && !popup.contains(document.activeElement))
    shown(popup, FOCUSABLE)[0]?.focus();
  knownPopup = popup;
  recover();
}

export function watchKeyboard(): void {
  addEventListener("keydown", keyDown, true);
  addEventListener("pointerdown", () => (byKeys = false), true);
  addEventListener("focusin", focused);
  const soon = (event: Event): void => {
    // Asking for an element's place costs a layout, which typing must not pay for.
    if (event.type === "keydown" && (event.target as Element).matches?.(".cm-content") && !knownPopup) return;
    setTimeout(settle);
    // Some panels follow only after the next frame.
    setTimeout(settle, 250);
  };
  for (const type of ["keydown", "click", "contextmenu"]) addEventListener(type, soon, true);
}
