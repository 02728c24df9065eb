// What the tests of saving share: typing, the "My scenes" dialog, and ways to bring a page down.

import { setTimeout as sleep } from "node:timers/promises";

import type { BrowserContext, Locator, Page } from "playwright-core";

import { becomes, HOME, text } from "./harness";

export async function append(page: Page, words: string): Promise<string> {
  await page.getByRole("textbox", { name: "Scene text" }).press("ControlOrMeta+End");
  await page.keyboard.type(words);
  return text(page);
}

export function saved(page: Page): Promise<void> {
  return page.getByText("Saved in this browser", { exact: true }).waitFor({ state: "attached" });
}

export async function myScenes(page: Page): Promise<Locator> {
  await page.getByRole("button", { name: "My scenes" }).click();
  const dialog = page.getByRole("dialog", { name: "My scenes" });
  await dialog.getByRole("listitem").first().waitFor();
  return dialog;
}

/** Opens the nth of "My scenes", the latest first. */
export async function openSaved(page: Page, index: number): Promise<void> {
  const dialog = await myScenes(page);
  await dialog.getByRole("button", { name: "Edited" }).nth(index).click();
  await dialog.waitFor({ state: "detached" });
}

/** Ends the processes of the test's own browser that run pages, as a system short of memory does. */
export async function kill(page: Page): Promise<void> {
  const session = await page.context().browser()!.newBrowserCDPSession();
  const renderers = async (): Promise<number[]> => {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    return processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
  };
  const [killed, crashed] = [await renderers(), page.waitForEvent("crash")];
  for (const id of killed) process.kill(id, "SIGKILL");
  await crashed;
  // Until the browser has seen them all go, it could give the next page a spare process that is dead.
  await becomes(async () => (await renderers()).filter((id) => killed.includes(id)), []);
  // A dead page need not answer.
  await Promise.race([page.close(), sleep(2000)]);
}

/** Runs statements before each call of a function that the core imports. They see its `args`. */
export async function intercept(context: BrowserContext, name: string, statements: string): Promise<void> {
  await context.addInitScript(`{
    let host;
    const set = (given) => {
      const real = (host = given).${name};
      host.${name} = (...args) => { ${statements}; return real(...args); };
    };
    Object.defineProperty(window, "ivlabHost", { get: () => host, set });
  }`);
}

/** Keeps the database from taking any write, as a busy disk does, until the function that it gives is called. */
export async function holdDatabase(context: BrowserContext): Promise<() => Promise<void>> {
  const page = await context.newPage();
  await page.route(HOME, (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(HOME);
  await page.evaluate(`new Promise((resolve) => {
    indexedDB.open("ivlab").onsuccess = ({ target: { result: database } }) => {
      const edits = database.transaction([...database.objectStoreNames], "readwrite").objectStore("edits");
      const ask = () => (edits.count().onsuccess = () => resolve(window.isDone || void ask()));
      ask();
    };
  })`);
  return async () => void (await page.evaluate("window.isDone = true"));
}

/** The keys of one of the database's stores. */
export function storedKeys(page: Page, store: string): Promise<unknown[]> {
  return page.evaluate(`new Promise((resolve) => {
    indexedDB.open("ivlab").onsuccess = ({ target: { result: database } }) => {
      database.transaction("${store}").objectStore("${store}").getAllKeys().onsuccess = (event) => {
        database.close();
        resolve(event.target.result);
      };
    };
  })`);
}
