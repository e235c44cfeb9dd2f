import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromFragment } from "../src/state.ts";

test("opens a link of the first format", async () => {
  const link = readFileSync(new URL("../../testdata/formats/v1.link", import.meta.url), "utf8");
  const { name, level, disable, target, entry, args, source } = await fromFragment(link.trim().slice(1));
  assert.deepEqual([name, level, disable, target, entry, args], ["triple.wat", 1, ["dse"], "arm64", "triple", "14"]);
  assert.match(source, /^\(func \$triple .*\)$/);
});
