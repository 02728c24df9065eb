// The content security policy. That normal use never meets it is checked by the harness, in every test.

import assert from "node:assert/strict";
import { test } from "node:test";

import { launch } from "./chromium";
import { becomes, HOME, serve, visit } from "./harness";

test("script and style that get into the page do not run", async (t) => {
  const elsewhere = await serve((_, response) =>
    response.setHeader("content-type", "text/javascript").end("document.title = 'ran'"),
  );
  const browser = await launch("webgl2");
  t.after(() => browser.close());
  const page = await visit(await browser.newContext({ serviceWorkers: "block" }), HOME);
  const refused = await page.evaluateHandle((elsewhere) => {
    const refused: string[] = [];
    addEventListener("securitypolicyviolation", (event) =>
      refused.push(`${event.effectiveDirective} ${event.blockedURI.split(":")[0]}`),
    );
    const code = "document.title = 'ran'";
    const html = `<script>${code}</script><script src="${elsewhere}/a.js"></script>
      <img src="data:," onerror="${code}"><style>body { display: none }</style><p style="color: red"></p>`;
    document.body.append(document.createRange().createContextualFragment(html));
    setTimeout(code);
    return refused;
  }, elsewhere);
  await becomes(
    async () => [...new Set(await refused.jsonValue())].sort(),
    [
      "script-src eval",
      "script-src-attr inline",
      "script-src-elem http",
      "script-src-elem inline",
      "style-src-attr inline",
      "style-src-elem inline",
    ],
  );
  assert.notEqual(await page.title(), "ran");
  assert.ok(await page.locator("canvas").isVisible());
});
