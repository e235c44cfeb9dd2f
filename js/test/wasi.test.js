import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { describe, test } from "node:test";
import { check, run } from "sinter-compiler";

const signatures = {
  fd_read: "i32 i32 i32 i32",
  fd_write: "i32 i32 i32 i32",
  fd_fdstat_get: "i32 i32",
  fd_filestat_set_size: "i32 i64",
  path_create_directory: "i32 i32 i32",
  path_link: "i32 i32 i32 i32 i32 i32 i32",
  path_open: "i32 i32 i32 i32 i32 i64 i64 i32 i32",
  path_rename: "i32 i32 i32 i32 i32 i32",
  path_symlink: "i32 i32 i32 i32 i32",
};

/** Returns a module whose main makes calls and returns their errors. Text and bytes stand for an address and a size. */
function guest(calls, { ending = "", module = "wasi_snapshot_preview1", memory = '(export "memory")' } = {}) {
  const data = [];
  const argument = (arg) => {
    if (typeof arg === "number") return `i32.const ${arg}`;
    if (typeof arg === "bigint") return `i64.const ${arg}`;
    const [address, bytes] = [1024 * (data.length + 1), Buffer.from(arg.buffers ?? arg)];
    const escaped = bytes.toString("hex").replace(/../g, "\\$&");
    data.push(`(data (i32.const ${address}) "${escaped}")`);
    if (!arg.buffers) return `i32.const ${address} i32.const ${bytes.length}`;
    const store = `(i64.store (i32.const 8) (i64.const ${(BigInt(bytes.length) << 32n) | BigInt(address)}))`;
    return `${store} i32.const 8 i32.const 1`;
  };
  const body = calls.map(([name, ...args]) => `${args.map(argument).join(" ")} call $${name}`);
  const imports = Object.entries(signatures).map(
    ([name, params]) => `(import "${module}" "${name}" (func $${name} (param ${params}) (result i32)))`,
  );
  return `${imports.join("")} (import "${module}" "proc_exit" (func $exit (param i32))) (memory ${memory} 1) ${data.join("")}
    (func $main (export "main") (result ${"i32 ".repeat(calls.length)}) ${body.join("\n")} ${ending})`;
}

const root = 3;
const create = (path) => ["path_open", root, 0, path, 1, 0b1000010n, 0n, 0, 0];
const write = (fd, text) => ["fd_write", fd, { buffers: text }, 0];
const textOf = (files) => Object.entries(files).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]);

for (const [engine, goTest] of [
  ["javascript", "TestJavaScript"],
  ["interpreter", "TestInterpreter"],
]) {
  describe(`WASI on the engine "${engine}"`, () => {
    test("passes the conformance suite", () => {
      const cwd = new URL("testdata/conformance", import.meta.url);
      const { status, stdout, stderr } = spawnSync("go", ["test", "-count=1", "-v", "-run", goTest], { cwd });
      assert.equal(status, 0, `${stdout}${stderr}`);
      assert.match(String(stdout), /--- PASS: \w+\/sandbox/);
    });

    test("gives back all that a guest leaves, however it ends", async () => {
      const calls = [
        ["path_create_directory", root, "a"],
        ["path_create_directory", root, "a/empty"],
        create("a/f"),
        write(4, "left "),
        ["path_link", root, 0, "a/f", root, "hard"],
        ["path_symlink", "../given/g", root, "a/soft"],
        ["path_rename", root, "a", root, "b"],
        write(4, "open"),
        ["path_rename", root, "given/g", root, "given/g/"],
        ["path_rename", root, "given/g", root, "missing/g"],
      ];
      const endings = { "": 0, unreachable: 134, "(call $exit (i32.const 7))": 7 };
      for (const [ending, status] of Object.entries(endings)) {
        for (const module of ["wasi_snapshot_preview1", "wasi_unstable"]) {
          const left = await run(guest(calls, { ending, module }), { engine, files: { "/given/g": "kept" } });
          assert.equal(left.exitCode, status);
          assert.deepEqual(textOf(left.files).sort(), [
            ["b/f", "left open"],
            ["given/g", "kept"],
            ["hard", "left open"],
          ]);
          assert.deepEqual([left.folders, left.links], [["b", "given", "b/empty"], { "b/soft": "../given/g" }]);
          const tree = { files: left.files, folders: left.folders, links: left.links };
          const { files, folders, links } = await run(guest([]), { engine, ...tree });
          assert.deepEqual({ files, folders, links }, tree);
        }
      }
    });

    test("keeps odd names apart", async () => {
      const names = ["__proto__", "constructor", "é", "e\u0301", "世😀", "\ufeffa", "a", "a\\b", "\n", "\ufffd"];
      const calls = names.flatMap((name, i) => [create(name), write(4 + i, name)]);
      const written = await run(guest([...calls, create([0xff])]), { engine });
      const illegalSequence = 25;
      assert.equal(written.results.at(-1), illegalSequence);
      const { files } = await run(guest([]), { engine, files: written.files });
      assert.deepEqual(textOf(files).sort(), names.map((name) => [name, name]).sort());
      assert.equal(Object.getPrototypeOf(files), Object.prototype);
      const { links } = await run(guest([["path_symlink", "a", root, "__proto__"]]), { engine });
      assert.deepEqual(Object.entries(links), [["__proto__", "a"]]);
    });

    test("refuses to grow past its limit, and keeps what it has", async () => {
      const calls = [create("f"), write(4, "kept"), ["fd_filestat_set_size", 4, 1n << 30n]];
      const { results, files } = await run(guest(calls), { engine });
      const noSpace = 51;
      assert.deepEqual([results, textOf(files)], [[0, 0, noSpace], [["f", "kept"]]]);
    });

    test("reads into buffers that overlap", async () => {
      const twice = `(i64.store (i32.const 16) (i64.const 0x800000040)) (i64.store (i32.const 24) (i64.const 0x800000040))
        (drop (call $fd_read (i32.const 0) (i32.const 16) (i32.const 2) (i32.const 0))) drop (i32.load8_u (i32.const 64))`;
      const source = guest([write(1, "a")], { ending: twice });
      assert.deepEqual((await run(source, { engine, stdin: "A" })).results, [65]);
    });

    test("shows the output as a terminal, so that a library holds none back", async () => {
      const source = guest([["fd_fdstat_get", 1, 0]], { ending: "drop (i32.load8_u (i32.const 0))" });
      const characterDevice = 2;
      assert.deepEqual((await run(source, { engine })).results, [characterDevice]);
    });
  });
}

test("a start function, and a guest that does not export its memory, can write", async () => {
  const calls = [create("f"), write(4, "text")];
  const starting = `${guest(calls).replace('(export "main")', "")} (func $start call $main drop drop) (start $start)`;
  for (const source of [starting, guest(calls, { memory: "" })]) {
    assert.deepEqual(textOf((await run(source)).files), [["f", "text"]]);
    assert.equal((await check(source)).verdict, "equal");
  }
});

test("a file system that would lose an entry is refused", async () => {
  for (const [tree, message] of [
    [{ files: { a: "1", "/a": "2" } }, /"\/a" is given twice/],
    [{ files: { "a/b": "1", a: "2" } }, /"a" is given twice/],
    [{ files: { a: "1", "a/b": "2" } }, /leads through a file/],
    [{ files: { a: "1" }, links: { a: "b" } }, /given twice/],
    [{ files: { "../a": "1" } }, /out of the root/],
    [{ files: { "": "1" } }, /not valid/],
    [{ files: { "\ud800": "1" } }, /not Unicode/],
    [{ links: { a: "" } }, /no target/],
  ]) {
    await assert.rejects(run(guest([]), tree), { kind: "usage", message });
  }
});
