// Makes an embed a quiet guest in another page. Each rule is set once here, for all the code that follows.

/** An embed shares its origin, and so its storage, with the visitor's own ivlab. It does without. */
function giveUpStorage(): void {
  for (const name of ["indexedDB", "localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, {
      get(): never {
        throw new DOMException("An embedded scene keeps nothing in the browser.", "SecurityError");
      },
    });
  }
}

/** Taking the focus or scrolling into view would move the host page too, so both wait for the reader. */
function waitForReader(): void {
  let isInUse = false;
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (isInUse = true), true);
  addEventListener("blur", () => (isInUse = false));
  const guard = <Key extends string>(owner: Record<Key, (...args: never[]) => void>, key: Key): void => {
    const original = owner[key];
    owner[key] = function (this: unknown, ...args: never[]): void {
      if (isInUse) original.apply(this, args);
    };
  };
  guard(HTMLElement.prototype, "focus");
  guard(SVGElement.prototype, "focus");
  guard(Element.prototype, "scrollIntoView");
}

if (new URLSearchParams(location.search).has("embed")) {
  giveUpStorage();
  waitForReader();
}
