// The tarball, installed in an empty folder. With SINTER_CORPUS_DIR, the built corpus, it also compiles SQLite.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "sinter-"));
const exec = (command, args, cwd = folder) => execFileSync(command, args, { cwd, maxBuffer: 1 << 28 });
const cli = (...args) =>
  spawnSync(join(folder, "node_modules/.bin/sinter-compiler"), args, { cwd: folder, encoding: "utf8" });
const mandelbrot = join(root, "site/examples/mandelbrot.wat");

before(() => {
  exec("go", ["build", "-o", join(folder, "sinter"), "./cmd/sinter"], root);
  const tarball = exec("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder], join(root, "js"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  exec("npm", ["install", "--offline", "--no-audit", "--no-fund", `./${tarball.toString().trim()}`]);
});
after(() => rmSync(folder, { recursive: true }));

test("the same bytes as the native command", () => {
  const corpus = process.env.SINTER_CORPUS_DIR;
  const builds = [
    ["--target", "amd64", mandelbrot],
    ["--target", "arm64", "-O1", "--disable", "dse", mandelbrot],
    ["--target", "arm64", "--emit", "obj", join(root, "site/examples/pressure.sir")],
    ["--target", "wasm", join(root, "site/examples/machine.sir")],
    ...(corpus ? ["amd64", "arm64"].map((cpu) => ["--target", cpu, join(corpus, "wasm/sqlite.wasm")]) : []),
  ];
  for (const args of builds) {
    assert.equal(cli("build", "-o", "out", ...args).stderr, "");
    assert.ok(
      readFileSync(join(folder, "out")).equals(exec("./sinter", ["build", "-o", "-", ...args])),
      args.join(" "),
    );
  }
});

test("npx builds an executable", { skip: process.platform !== "linux" && "executables are for Linux" }, () => {
  exec("npx", ["--offline", "sinter-compiler", "build", mandelbrot, "-o", "app"]);
  assert.match(exec("./app", []).toString(), /@{40}/);
});

test("a reader may stop early", { skip: process.platform === "win32" && "it needs a shell" }, () => {
  const command = `node_modules/.bin/sinter-compiler build --emit asm -o - "$0" | head -c 1`;
  const { stdout, stderr } = spawnSync("sh", ["-c", command, join(root, "site/examples/heat.m")], { cwd: folder });
  assert.deepEqual([stdout.length, stderr.toString()], [1, ""]);
});

test("the examples in the manuals print what their comments say", () => {
  for (const page of ["js/README.md", "docs/javascript.md"]) {
    const examples = [...readFileSync(join(root, page), "utf8").matchAll(/^```js\n(.*?)^```/gms)];
    assert.ok(examples.length > 0);
    for (const [, code] of examples) {
      const lines = exec(process.execPath, ["--input-type=module", "-e", code]).toString().split("\n");
      for (const [, promised] of code.matchAll(/^console.*; \/\/ (.*)/gm))
        assert.ok(lines.includes(promised), promised);
    }
  }
});

test("an object comes with its header", () => {
  const args = ["build", "--emit", "obj", "--prefix", "p", join(root, "site/examples/collatz.wat"), "-o"];
  exec("./sinter", [...args, "native.o"]);
  for (const round of ["new", "replaced"]) assert.equal(cli(...args, "lib.o").status, 0, round);
  assert.equal(readFileSync(join(folder, "lib.h"), "utf8"), readFileSync(join(folder, "native.h"), "utf8"));
  writeFileSync(join(folder, "mine.h"), "int mine;");
  assert.match(cli(...args, "mine.o").stderr, /not a generated header/);
});

test("a failed build leaves nothing", () => {
  writeFileSync(join(folder, "bad.wat"), "(func\n  nope)");
  const files = readdirSync(folder);
  for (const [status, message, ...args] of [
    [1, /bad\.wat:2:3/, "bad.wat", "-o", "new"],
    [1, /missing\.wat/, "missing.wat", "-o", "new"],
    [1, /no\/folder/, mandelbrot, "-o", "no/folder"],
    [2, /also the input/, "bad.wat", "-o", "./bad.wat"],
    [2, /vax/, "--target", "vax", "bad.wat", "-o", "new"],
    [2, /--nope/, "--nope"],
    [2, /--jobs/, "--jobs", "x", "bad.wat", "-o", "new"],
  ]) {
    const result = cli("build", ...args);
    assert.match(result.stderr, message);
    assert.equal(result.status, status);
  }
  assert.deepEqual(readdirSync(folder), files);
});

test("a thousand compiles do not grow its memory", (t) => {
  // Each source is 100 kB, so keeping them would take 100 MB.
  const script = `import { compile } from "sinter-compiler";
    const sizes = [];
    for (const count of [600, 1000]) {
      for (let i = 0; i < count; i++) {
        await compile('(func (export "f") (result i32) i32.const ' + i + ");;" + "x".repeat(1e5), { emit: "asm" });
        if (i % 100 === 99) gc();
      }
      sizes.push(process.memoryUsage.rss() / 1e6);
    }
    console.log(JSON.stringify(sizes));`;
  // With no optimizing compiler at work in the background, the process's size is steady.
  const flags = ["--expose-gc", "--liftoff-only", "--input-type=module"];
  const [warm, later] = JSON.parse(exec(process.execPath, [...flags, "-e", script]));
  t.diagnostic(`${warm.toFixed(0)} MB, then ${later.toFixed(0)} MB`);
  assert.ok(later - warm < 40, `it grew from ${warm} MB to ${later} MB`);
});

test("its types stand on their own", () => {
  const program = `import { compile, outline, SinterError } from "sinter-compiler";
    import { Builder } from "sinter-compiler/ir";
    const b = new Builder(), f = b.func("f");
    // @ts-expect-error: a variable is not a value
    f.return(f.var("i32"));
    // @ts-expect-error: there is no such target
    compile("", { target: "vax" });
    // @ts-expect-error: to have a name is not to be a module
    compile(new File([], "a.wat"));
    // @ts-expect-error: only the package makes these
    new SinterError("");
    outline("").then(({ exports }) => exports.map((e) => (e.kind === "func" ? e.params.length : 0)));
    compile(b.finish()).catch((error) => error instanceof SinterError && error.line + 1);`;
  writeFileSync(join(folder, "user.ts"), program);
  const tsc = spawnSync(
    join(root, "js/node_modules/.bin/tsc"),
    ["--strict", "--noEmit", "--module", "nodenext", "user.ts"],
    { cwd: folder },
  );
  assert.deepEqual([tsc.stdout.toString(), tsc.status], ["", 0]);
});
