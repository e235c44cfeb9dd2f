import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before, beforeEach, describe, test } from "node:test";
import { deflateRawSync } from "node:zlib";
import { launch, skip } from "./harness.js";

describe("drafts", { skip }, () => {
  let site;
  let context;
  let faults;

  before(async () => {
    site = await launch();
  });
  after(() => site?.close());
  beforeEach(async () => {
    faults = [];
    context = await site.browser.newContext();
    context.setDefaultTimeout(60_000);
    context.on("weberror", (error) => faults.push(error.error()));
    await context.route("**/*.wasm", () => {}); // drafts do not wait for the compiler
  });
  afterEach(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });

  const loaded = (page) => page.locator("#file-name:not(:empty)").waitFor();
  const source = (page) => page.textContent(".cm-content");
  const shows = (page, hasText) => page.locator(".cm-content", { hasText }).waitFor();
  const row = (page, hasText) => page.locator("#drafts li", { hasText });
  const linkTo = (state) => `#v1.${deflateRawSync(JSON.stringify(state)).toString("base64url")}`;
  const openFile = (page, name, content) =>
    page.setInputFiles("#file", { name, mimeType: "text/plain", buffer: Buffer.from(content) });

  async function visit(fragment = "") {
    const page = await context.newPage();
    await page.goto(site.url + fragment);
    await loaded(page);
    return page;
  }

  async function reload(page) {
    await page.reload();
    await loaded(page);
  }

  async function type(page, text) {
    await page.locator(".cm-content").press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
  }

  async function showDrafts(page) {
    await page.click("#show-drafts");
    await page.locator("#shelf[open]").waitFor();
  }

  /** Returns how each draft starts, the latest first. */
  async function listed(page) {
    await showDrafts(page);
    const excerpts = await page.locator("#drafts .excerpt").allTextContents();
    await page.click("#close-shelf");
    return excerpts;
  }

  async function pick(page, hasText) {
    await showDrafts(page);
    await row(page, hasText).locator(".draft").click();
    await page.locator("#shelf").waitFor({ state: "hidden" });
  }

  async function download(page, hasText) {
    const [saved] = await Promise.all([
      page.waitForEvent("download"),
      row(page, hasText).getByRole("button", { name: "Download" }).click(),
    ]);
    return readFileSync(await saved.path(), "utf8");
  }

  test("outlast examples, files and links, and edits to each", async () => {
    const page = await visit();
    assert.deepEqual(await listed(page), []);
    await type(page, ";; mine");
    await page.selectOption("#examples", "collatz.wat");
    await reload(page);
    assert.equal(await page.textContent("#file-name"), "collatz.wat");
    assert.deepEqual(await listed(page), [";; mine"]);
    await type(page, ";; from an example");
    await openFile(page, "a.wat", ";; from a file");
    await shows(page, "from a file");
    await page.goto(site.url + linkTo({ source: ";; shared" }));
    await shows(page, "shared");
    assert.equal((await listed(page)).length, 3);
    await type(page, ";; from a link");
    await page.waitForURL(site.url);
    await reload(page);
    assert.equal(await source(page), ";; from a link");
    assert.deepEqual(await listed(page), [";; from a link", ";; from a file", ";; from an example", ";; mine"]);
    await pick(page, "mine");
    await reload(page);
    assert.equal(await source(page), ";; mine");
  });

  test("keep input that is typed after sharing", async () => {
    const page = await visit();
    await type(page, ";; mine");
    await page.click("#share");
    await page.waitForURL(/#v1\./);
    await page.locator("#stdin").evaluate((field) => {
      field.value = "typed";
      field.dispatchEvent(new Event("input"));
    });
    await page.waitForURL(site.url);
    await reload(page);
    assert.equal(await page.inputValue("#stdin"), "typed");
    assert.deepEqual(await listed(page), [";; mine"]);
  });

  test("are not undone by Ctrl+Z after loading", async () => {
    const page = await visit();
    const undo = () => page.locator(".cm-content").press("ControlOrMeta+z");
    await type(page, ";; mine");
    await reload(page);
    await undo();
    assert.equal(await source(page), ";; mine");
    await page.selectOption("#examples", "collatz.wat");
    await pick(page, "mine");
    await undo();
    await type(page, ";; a slip");
    await undo();
    await reload(page);
    assert.deepEqual(await listed(page), [";; mine"]);
  });

  test("part ways when two tabs edit one", async () => {
    const first = await visit();
    await type(first, ";; both");
    await listed(first);
    const second = await visit();
    assert.equal(await source(second), ";; both");
    await type(first, ";; first");
    await listed(first);
    await second.selectOption("#level", "0");
    assert.deepEqual(await listed(second), [";; first"]);
    await type(second, ";; second");
    await second.locator("#status", { hasText: "Another tab" }).waitFor();
    await type(first, ";; first again");
    for (const page of [first, second]) await reload(page);
    assert.deepEqual([await source(first), await source(second)], [";; first again", ";; second"]);
    assert.deepEqual(await listed(first), [";; first again", ";; second"]);
  });

  test("may be larger than a link or local storage holds", async () => {
    const large = ";; a line of a long program\n".repeat(250_000);
    const page = await visit();
    await openFile(page, "large.wat", large);
    await shows(page, "a long program");
    await page.locator(".cm-content").press("ControlOrMeta+End");
    await page.keyboard.insertText(";; é");
    await listed(page);
    await page.close();
    const next = await visit();
    await showDrafts(next);
    assert.ok((await download(next, "large.wat")) === `${large};; é`);
  });

  test("keep an edit whose write had not ended when the page closed", async () => {
    const page = await visit();
    await type(page, ";; early");
    await listed(page);
    await page.evaluate(() => {
      IDBObjectStore.prototype.get = () => new Promise(() => {});
    });
    await type(page, ";; late");
    await reload(page);
    assert.equal(await source(page), ";; late");
    assert.deepEqual(await listed(page), [";; late"]);
  });

  test("go only when the user deletes what they have seen", async () => {
    const page = await visit();
    await type(page, ";; mine");
    await showDrafts(page);
    const remove = (answer) => {
      page.once("dialog", (dialog) => dialog[answer]());
      return page.getByRole("button", { name: "Delete" }).click();
    };
    await remove("dismiss");
    const other = await visit();
    await type(other, ";; newer");
    await listed(other);
    await remove("accept");
    await page.locator("#shelf-problem", { hasText: "it was kept" }).waitFor();
    assert.equal(await row(page, "newer").count(), 1);
    await remove("accept");
    await page.locator("#drafts .notice").waitFor();
    await reload(page);
    assert.deepEqual(await listed(page), []);
    await type(other, ";; still in use");
    assert.deepEqual(await listed(other), [";; still in use"]);
  });

  test("include the one that local storage holds", async () => {
    const page = await visit();
    const draft = JSON.stringify({ name: "a.sir", level: 1, stdin: "input", source: "; from before" });
    await page.evaluate((draft) => localStorage.setItem("sinter.draft", draft), draft);
    const next = await visit();
    assert.deepEqual(
      [await source(next), await next.textContent("#file-name"), await next.inputValue("#stdin")],
      ["; from before", "a.sir", "input"],
    );
    await reload(next);
    assert.deepEqual(await listed(next), ["; from before"]);
  });

  test("stay within reach, with a warning, where storage is forbidden", async () => {
    await context.addInitScript(() => {
      const get = () => {
        throw new DOMException("forbidden", "SecurityError");
      };
      for (const name of ["indexedDB", "localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
    });
    const page = await visit();
    await type(page, ";; mine");
    await page.selectOption("#examples", "collatz.wat");
    await page.click("#show-unsaved");
    assert.equal(await download(page, "Not saved"), ";; mine");
    const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
    assert.equal(dialog.type(), "beforeunload");
    await dialog.accept();
  });

  test("are stored once full storage has room again", async () => {
    const page = await context.newPage();
    const browser = await context.newCDPSession(page);
    const limit = (quotaSize) =>
      browser.send("Storage.overrideQuotaForOrigin", { origin: new URL(site.url).origin, quotaSize });
    await limit(1);
    await page.goto(site.url);
    await loaded(page);
    await type(page, ";; mine");
    await page.locator("#unsaved").waitFor();
    await limit(undefined);
    await type(page, ";; more");
    await page.locator("#unsaved").waitFor({ state: "hidden" });
    assert.deepEqual(await listed(await visit()), [";; more"]);
  });
});
