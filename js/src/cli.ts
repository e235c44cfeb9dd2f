#!/usr/bin/env node
// `npx sinter-compiler build`: the command line's `sinter build`, with no need for Go.

import { randomUUID } from "node:crypto";
import { readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { fail } from "./error.js";
import { type CompileOptions, compile, type Remark, SinterError } from "./node.js";

const usage = `Usage: sinter-compiler build [flags] -o OUT FILE

Compiles FILE and writes the result to OUT. Either may be "-", for the standard
input or output. A failed build leaves OUT as it was.

  -o, --output OUT       write to this file
      --target TARGET    amd64, arm64 or wasm (default: this CPU)
      --emit FORMAT      exe, obj, module, asm, ir or dot (default: exe, or module for wasm)
      --after PASS       with ir or dot, stop after this pass
      --remarks          say on standard error what each pass did or declined to do
  -O0, -O1, -O2          how hard to optimize (default: -O2)
      --disable PASS,... leave out optional passes
      --features VERSION accept WebAssembly 2.0 or 3.0
      --verify           check the IR after each pass, and each register allocation
      --stress           to test the compiler, optimize even where that does not pay
      --jobs N           accepted; this build compiles on one thread
`;

function readFlags() {
  const [string, boolean] = [{ type: "string" }, { type: "boolean" }] as const;
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        output: { ...string, short: "o" },
        optimize: { ...string, short: "O", default: "2" },
        disable: { ...string, multiple: true },
        help: { ...boolean, short: "h" },
        ...{ target: string, emit: string, after: string, features: string, jobs: string },
        ...{ remarks: boolean, verify: boolean, stress: boolean },
      },
    });
  } catch (error) {
    throw fail("usage", (error as Error).message);
  }
}

function formatRemark({ file, line, column, offset, pass, func, message }: Remark): string {
  const position = line > 0 ? `${line}:${column}` : `0x${offset.toString(16)}`;
  return `${file}:${position}: ${pass}: in ${func}: ${message}`.replace(/\p{C}/gu, "\ufffd");
}

/** A regular file appears whole or not at all. */
async function writeOutput(name: string, bytes: Uint8Array, mode: number): Promise<void> {
  if (name === "-") return void process.stdout.write(bytes);
  const existing = await stat(name).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(name, bytes);
  const final = existing ? await realpath(name) : name;
  const temporary = join(dirname(final), `.sinter-${randomUUID()}`);
  try {
    await writeFile(temporary, bytes, { mode });
    await rename(temporary, final);
  } catch (error) {
    await rm(temporary, { force: true });
    throw new Error((error as Error).message.replace(temporary, name));
  }
}

async function sameFile(...names: string[]): Promise<boolean> {
  const [a, b] = await Promise.all(names.map((name) => stat(name, { bigint: true }).catch(() => undefined)));
  return a?.isFile() === true && a.dev === b?.dev && a.ino === b.ino;
}

async function main(): Promise<void> {
  const { values, positionals } = readFlags();
  const { output, optimize, disable, help, jobs: _, ...flags } = values;
  const [command, name, ...extra] = positionals;
  if (help || command === "help") return void process.stdout.write(usage);
  if (command !== "build") throw fail("usage", `expected the command build${command ? `, got "${command}"` : ""}`);
  if (name === undefined || extra.length > 0) throw fail("usage", "expected one FILE");
  if (!output) throw fail("usage", "no output given: use -o OUT, or -o - for the standard output");
  if (!/^[012]$/.test(optimize)) throw fail("usage", `unknown level -O${optimize}: expected -O0, -O1 or -O2`);
  if (await sameFile(name, output)) throw fail("usage", `the output ${output} is also the input`);

  const source = await (name === "-" ? buffer(process.stdin) : readFile(name));
  const options = { ...flags, name, level: Number(optimize), disable: disable?.flatMap((list) => list.split(",")) };
  const { bytes, remarks } = await compile(source, options as CompileOptions);
  for (const remark of remarks) console.error(formatRemark(remark));
  const isExecutable = flags.emit ? flags.emit === "exe" : flags.target !== "wasm";
  await writeOutput(output, bytes, isExecutable ? 0o777 : 0o666);
}

main().catch((error: Error) => {
  const isUsage = error instanceof SinterError && error.kind === "usage";
  console.error(`sinter-compiler: ${error.message}${isUsage ? "\nRun sinter-compiler --help for usage." : ""}`);
  process.exitCode = isUsage ? 2 : 1;
});
