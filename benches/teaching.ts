// Times the views of the Matrices and Steps tabs.

import type { Page } from "playwright-core";

import type { Action, Busy } from "./clock";

/** The side panel must be open. It leaves a shape selected. */
export async function measureTeaching(page: Page, busy: Busy): Promise<[string, number][]> {
  // Looking for a button by its role would be most of the time that is measured.
  const press = (name: string): Promise<void> =>
    page.evaluate((name) => {
      const buttons = [...document.querySelectorAll<HTMLElement>(".side button")];
      buttons.find((button) => button.textContent === name)!.click();
    }, name);
  const slide = (value: number): Promise<void> =>
    page.evaluate((value) => {
      const slider = document.querySelector<HTMLInputElement>(".lesson [type=range]")!;
      slider.value = String(value);
      slider.dispatchEvent(new Event("input"));
    }, value);
  const box = async () => (await page.locator("canvas").boundingBox())!;
  const pick = async (round: number): Promise<void> => {
    const { x, y, width, height } = await box();
    await page.mouse.click(x + width / 2 + 3 * round, y + height / 2 + 2 * round);
  };
  const times: [string, number][] = [];
  const time = async (what: string, action: Action) => times.push([what, await busy(action)]);

  await press("Steps");
  await time("stepper: into", () => press("Into"));
  await press("End");
  await time("stepper: back from the end", () => press("Back"));
  await time("stepper: back, deep inside", async (round) => {
    for (let step = 0; round === 0 && step < 8; step++) await press("Back");
    await press("Back");
  });
  const backToShape = async (): Promise<void> => {
    while (!(await page.locator(".said").innerText()).startsWith("Draw")) await press("Back");
  };
  await backToShape();
  await press("Matrices");
  await time("chain: other notation", (round) => press(round % 2 ? "Columns" : "Rows"));
  await time("chain: ghost", (round) =>
    page
      .locator(".term")
      .nth(round % 2 ? 0 : -1)
      .dispatchEvent("pointerenter"),
  );
  await press("Readings");
  await time("readings: one frame", (round) => slide(round + 0.5));
  await press("Insert");
  await page.locator(".levels button").nth(1).dispatchEvent("click");
  await time("insert: other distance", slide);
  await press("Frames");
  await time("frames: probe", pick);
  await press("Steps");
  await press("Why here, why this colour?");
  await time("why: other shape", pick);
  await press("Stepper");
  await press("End");
  await backToShape();
  return times;
}
