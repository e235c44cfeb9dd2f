import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { check, run } from "sinter-compiler";
import { check as checkHere } from "../dist/worker/check.js";
import { Reactor } from "../dist/worker/reactor.js";

const verdicts = ({ verdict, engines }) => [verdict, ...engines.map((engine) => engine.verdict)].join(" ");
const allAgree = "equal reference equal equal equal";

const wasi = (name, type) => `(import "wasi_snapshot_preview1" "${name}" (func $${name} ${type}))`;
const write = wasi("fd_write", "(param i32 i32 i32 i32) (result i32)");
/** Prints the four bytes at address 16. */
const print = `(data (i32.const 0) "\\10\\00\\00\\00\\04\\00\\00\\00") (data (i32.const 16) "hi!\\n")
  (func $print (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))`;

test("a library's exports are called", async () => {
  const library = `(memory (export "memory") 1) (global $last (mut f64) (f64.const 0))
    (func (export "same") (param i32 i64 f32 f64) (result i32 i64 f32 f64) local.get 0 local.get 1 local.get 2 local.get 3)
    (func (export "div") (param i32 i32) (result i32) (i32.div_s (local.get 0) (local.get 1)))
    (func (export "root") (param f64) (f64.store (i32.const 9) (f64.sqrt (local.get 0))) (global.set $last (local.get 0)))
    (func (export "peek") (param i32) (result i32) (i32.load8_u (i32.or (local.get 0) (i32.const 32))))
    (func (export "swap") (param v128) (result v128)
      (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 4 5 6 7 (local.get 0) (local.get 0)))`;
  const report = await check(library);
  assert.equal(verdicts(report), allAgree);
  assert.ok(report.calls > 200);
  const one = await check(library, { invoke: "swap", args: [1] });
  assert.deepEqual([verdicts(one), one.calls], [allAgree, 1]);
});

test("every engine gets the same clock and random bytes", async () => {
  const source = `${wasi("random_get", "(param i32 i32) (result i32)")}
    ${wasi("clock_time_get", "(param i32 i64 i32) (result i32)")} (memory (export "memory") 1)
    (func (export "f") (result i32 i32 i64)
      (call 0 (i32.const 0) (i32.const 8)) (call 1 (i32.const 0) (i64.const 0) (i32.const 8)) (i64.load (i32.const 0)))`;
  assert.equal(verdicts(await check(source)), allAgree);
  assert.notDeepEqual((await run(source, { invoke: "f" })).results, (await run(source, { invoke: "f" })).results);
});

test("a start function may use WASI", async () => {
  const printing = `${write} (memory (export "memory") 1) ${print} (start $print)`;
  const exiting = `${wasi("proc_exit", "(param i32)")} (memory (export "memory") 1)
    (func $start (call $proc_exit (i32.const 3))) (start $start)`;
  for (const source of [printing, `${printing} (func (export "_start") call $print)`, exiting]) {
    const report = await check(source);
    assert.deepEqual([verdicts(report), report.calls], [allAgree, 1], source);
  }
});

test("a memory need not be exported", async () => {
  assert.equal(verdicts(await check(`${write} (memory 1) ${print} (export "_start" (func $print))`)), allAgree);
});

test("the open bits of a NaN may differ", async () => {
  const nan = "(f32.div (local.get 0) (local.get 0))";
  for (const code of [
    `(result i32) (i32.reinterpret_f32 ${nan})`,
    `(result f32) (f32.copysign (f32.const 1) ${nan})`,
    `(f32.store (i32.const 33) ${nan})`,
    `(f32.store (i32.const 16) ${nan}) (call $print)`,
    "(result f32) (f32.const nan:0x1)",
  ]) {
    const source = `${write} (memory (export "memory") 1) ${print} (func (export "f") (param f32) ${code})`;
    assert.equal(verdicts(await check(source, { invoke: "f", args: [0] })), allAgree, code);
  }
});

test("a main in the IR gets its arguments", async () => {
  const source = `export func @main(%argc: i32, %argv: i64) -> i32 {
    %p = load.i64 [%argv + 8]
    %c = load8_u.i32 [%p]
    return %c
  }`;
  assert.equal(verdicts(await check(source, { name: "main.sir", args: ["x"] })), "equal reference equal skipped equal");
});

test("what was not compared is never equal", async () => {
  const overrun =
    "data @a = i32 1\ndata @b = i32 2, 3\nexport func @f(%i: i64) -> i32 {\n%p = add @a, %i\n%x = load.i32 [%p]\nreturn %x\n}";
  for (const [source, options] of [
    ['(func (export "_start") (loop (br 0)))', { timeout: 100 }],
    ['(func $f (export "f") call $f call $f)'],
    ["(module)"],
    [overrun, { name: "f.sir", invoke: "f", args: [8] }],
  ]) {
    assert.equal(verdicts(await check(source, options)), "inconclusive inconclusive skipped skipped skipped", source);
  }
  const trapping = await check('(func $start unreachable) (start $start) (func (export "f"))');
  assert.deepEqual([trapping.verdict, trapping.calls], ["inconclusive", 0]);
});

test("an engine that goes wrong is found out", (t) => {
  const core = new WebAssembly.Module(readFileSync(new URL("../dist/core.wasm", import.meta.url)));
  const [reactor, systems] = [new Reactor(core), new Reactor(core)];
  const { Module } = WebAssembly;
  t.after(() => Object.assign(WebAssembly, { Module }));
  // This one takes the constant 42 for 43.
  const misread = (binary) => binary.map((byte, i) => (byte === 42 && binary[i - 1] === 0x41 ? 43 : byte));
  WebAssembly.Module = new Proxy(Module, { construct: (_, [binary]) => new Module(misread(binary)) });
  for (const [code, detail] of [
    ["(result i32) (i32.const 42)", /^call 1, main\(\): expected returns \(42\), got returns \(43\)$/],
    ["(i32.store8 (i32.const 32) (i32.const 42))", /^memory 0 at 0x000020: expected 2a .* got 2b /],
    ["(global.set $g (i32.const 42))", /^global 0: expected 42, got 43$/],
    ["(i32.store8 (i32.const 16) (i32.const 42)) call $print (i32.store8 (i32.const 16) (i32.const 0))", /^stdout /],
  ]) {
    const source = `${write} (memory 1) (global $g (mut i32) (i32.const 0)) ${print} (func (export "main") ${code})`;
    const input = { params: { name: "f.wat", level: 0 }, bytes: Buffer.from(source) };
    const report = checkHere(reactor, systems, input, {}, () => {});
    assert.equal(verdicts(report), "mismatch reference equal mismatch mismatch", code);
    assert.match(report.engines[3].details[0], detail);
  }
});
