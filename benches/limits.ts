// Gives each case of benches/hostile/cases.rs to each command and to the page, and prints the processor
// time and the peak memory. It needs GNU time.
//
//   ./dev limits [--cases a-gzip-bomb,lights] [--ways check,page]

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

import { IVLAB, launch, serveFolder, SITE } from "../tests/browser/chromium";
import { clockOf } from "./clock";

const FOLDER = "target/hostile";
const PATIENCE_SECONDS = 30;

interface Case {
  name: string;
  says: string;
}

interface Cost {
  seconds: number;
  megabytes: number;
  told: string;
}

const COMMANDS: Record<string, string[]> = {
  check: ["check"],
  info: ["info"],
  render: ["render", "--size", "64x48", "-o", "-"],
  fmt: ["fmt"],
  convert: ["convert", "-o", "-"],
  glb: ["convert", "-o", join(FOLDER, "out.glb")],
};

const { values: options } = parseArgs({
  options: {
    cases: { type: "string" },
    ways: { type: "string", default: [...Object.keys(COMMANDS), "page"].join() },
  },
});

function inTool(command: string[], file: string): Cost {
  const limited = ["timeout", String(PATIENCE_SECONDS), IVLAB, ...command, file];
  const { stderr } = spawnSync("/usr/bin/time", ["--format", "%U %S %M", ...limited], {
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const lines = stderr.trimEnd().split("\n");
  const [user, system, kilobytes] = lines.pop()!.split(" ").map(Number);
  return { seconds: user + system, megabytes: kilobytes / 1024, told: lines.join("\n") };
}

/**
 * The main thread's time, and the size of the wasm memory. Each case has a browser of its own, since without a
 * GPU one large frame keeps a browser from starting another page for minutes.
 */
async function inPage(site: string, address: string): Promise<Cost> {
  const browser = await launch("webgpu");
  const page = await browser.newPage({ viewport: { width: 640, height: 400 } });
  const impatience = setTimeout(() => void browser.close(), 1000 * PATIENCE_SECONDS);
  try {
    await page.goto(`${site}?backend=webgpu`);
    await page.evaluate(() => ivlab.ready);
    const bytes = await page.evaluateHandle(async (url) => (await fetch(url)).arrayBuffer(), address);
    const clock = await clockOf(page, async () => {});
    const { told, memory } = await bytes.evaluate(async (bytes, name) => {
      let refusal = "";
      if (name.endsWith(".link")) {
        location.hash = new TextDecoder().decode(bytes);
        await new Promise((resolve) => setTimeout(resolve, 3000));
      } else await ivlab.load(bytes, name).catch((error: unknown) => (refusal = String(error)));
      const notices = [...document.querySelectorAll("[role=alert], [role=status]")].map(
        (each) => each.textContent,
      );
      const problems = ivlab.diagnostics().map((problem) => problem.message);
      return { told: [refusal, ...problems, ...notices].join("\n"), memory: ivlab.status().memory };
    }, address.split("/").pop()!);
    return { seconds: (await clock.read()) / 1000, megabytes: memory / 2 ** 20, told };
  } catch (error) {
    return { seconds: NaN, megabytes: NaN, told: `crashed: ${String(error)}` };
  } finally {
    clearTimeout(impatience);
    await browser.close();
  }
}

function cell({ seconds, megabytes, told }: Cost, { says }: Case, way: string): string {
  // Laying a text out needs no scene, so it is rightly done where only the scene passes a limit.
  const isTold = told.includes(says) || way === "fmt";
  const isOver = says !== "" && !(seconds <= 2 && megabytes <= 1024);
  const hasCrashed = /panicked|crashed: |by signal|status 1\d\d/.test(told);
  const marks = [
    !isTold && (told === "" ? "opens" : "WRONG MESSAGE"),
    isOver && "OVER",
    hasCrashed && "CRASHED OR CUT OFF",
  ];
  return [`${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`, ...marks.filter(Boolean)].join(" ");
}

const ways = options.ways.split(",");
const [site, served] = [await serveFolder(SITE), await serveFolder(FOLDER)];
const cases = JSON.parse(readFileSync(join(FOLDER, "cases.json"), "utf8")) as Case[];
console.log(`| Case | ${ways.join(" | ")} |\n| --- |${" ---: |".repeat(ways.length)}`);
for (const each of cases.filter(({ name }) => options.cases?.split(",").includes(name) ?? true)) {
  const files = readdirSync(join(FOLDER, each.name));
  const main = files.find((file) => file.startsWith("main."))!;
  const cells = [];
  for (const way of ways) {
    if (way === "page") {
      const file = files.includes("all.zip") ? "all.zip" : main;
      cells.push(cell(await inPage(site, `${served}${each.name}/${file}`), each, way));
    } else if (/\.(zip|link)$/.test(main)) cells.push("");
    else cells.push(cell(inTool(COMMANDS[way], join(FOLDER, each.name, main)), each, way));
  }
  console.log(`| ${each.name} | ${cells.join(" | ")} |`);
}
