// Measures the built site: the compiler's size, the time to the first result, and the time to recompile after an edit.

import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { launch, settled } from "./harness.js";

function report(what, times) {
  const [least, median, most] = [0, times.length >> 1, -1].map((i) =>
    times
      .toSorted((a, b) => a - b)
      .at(i)
      .toFixed(0),
  );
  console.log(`${what}: median ${median} ms (${least} to ${most}, ${times.length} runs)`);
}

/** Runs in the page. It notes the time of each edit, and of the frame that shows each result. */
function watch() {
  addEventListener("keydown", () => Object.assign(window, { edited: performance.now(), shown: undefined }), true);
  new MutationObserver((changes) => {
    if (!changes.some(({ target }) => target.ariaBusy === "false")) return;
    requestAnimationFrame(() => setTimeout(() => Object.assign(window, { shown: performance.now() })));
  }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
}

const site = await launch();
const first = [];
let page;
for (let i = 0; i < 7; i++) {
  await page?.context().close();
  page = await site.browser.newPage({ viewport: { width: 1440, height: 900 } }); // with an empty cache
  await page.addInitScript(watch);
  await page.waitForTimeout(2000); // a new window keeps Chromium busy with its own interface for about a second
  await page.goto(site.url, { waitUntil: "commit" });
  first.push(await (await page.waitForFunction(() => window.shown, null, { polling: 250 })).jsonValue());
}
report("first result", first);

await page.selectOption("#examples", "mandelbrot.wat");
for (const view of ["Assembly", "Passes"]) {
  await page.getByRole("tab", { name: view }).click();
  await settled(page);
  await page.focus(".cm-content");
  const [edits, compiles] = [[], []];
  for (let i = 0; i < 21; i++) {
    await page.keyboard.press("Space");
    edits.push(
      await (await page.waitForFunction(() => window.shown - window.edited, null, { polling: 200 })).jsonValue(),
    );
    compiles.push(Number((await page.getByText(/^Compiled in \d+ ms$/).textContent()).match(/\d+/)[0]));
  }
  report(`recompiling for the ${view} view, 100 lines`, compiles);
  report(`from a key to the new ${view} view, 100 lines`, edits);
}
await site.close();

const module = readFileSync(new URL("../../js/dist/core.wasm", import.meta.url));
const sizes = { plain: module, gzip: gzipSync(module, { level: 9 }), brotli: brotliCompressSync(module) };
console.log(
  `core.wasm: ${Object.entries(sizes)
    .map(([how, { length }]) => `${(length / 1e6).toFixed(2)} MB ${how}`)
    .join(", ")}`,
);
