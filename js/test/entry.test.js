// Holds the package to the rule for a program's entry, by the table that cmd/sinter/entry_test.go uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { check, compile, run } from "sinter-compiler";

const cases = JSON.parse(readFileSync(new URL("../../testdata/entry.json", import.meta.url), "utf8"));

for (const { what, file, source, args, status, error, calls, onlyWasm } of cases) {
  test(what, async () => {
    const text = source.join("\n");
    const forms = {
      [file]: text,
      "printed.sir": (await compile(text, { name: file, emit: "ir" })).bytes,
      "built.wasm": (await compile(text, { name: file, target: "wasm" })).bytes,
    };
    for (const [name, input] of Object.entries(forms)) {
      if (onlyWasm && name.endsWith(".sir")) continue;
      for (const engine of [undefined, "interpreter"]) {
        const running = run(input, { name, args, engine });
        if (error) await assert.rejects(running, ({ message }) => message.includes(error));
        else assert.equal((await running).exitCode, status, `${name} on the engine ${engine}`);
      }
      if (!calls) continue;
      const result = await check(input, { name, args });
      const isBuiltScript = file.endsWith(".m") && name === "built.wasm"; // only run supplies C's library to that
      assert.deepEqual(
        [name, result.verdict, result.calls],
        isBuiltScript ? [name, "inconclusive", 0] : [name, "equal", calls],
      );
    }
  });
}

test("a function of C's library traps on a bad pointer", async () => {
  const source = `(import "env" "write" (func $write (param i32 i64 i64) (result i64)))
    (func (export "main") (drop (call $write (i32.const 1) (i64.const 0) (i64.const 4))))`;
  for (const engine of ["javascript", "interpreter"]) {
    assert.deepEqual((await run(source, { engine })).trap.kinds, ["memory"]);
  }
});
