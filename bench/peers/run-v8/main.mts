// Runs a WASI command under Node, with the command line of "sinter run". V8
// compiles every function with its optimizing tier before any of them runs.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { WASI } from "node:wasi";

setFlagsFromString("--no-liftoff");
setFlagsFromString("--no-wasm-lazy-compilation");
setFlagsFromString("--no-wasm-dynamic-tiering");

const options = {
  "no-cache": { type: "boolean" },
  timings: { type: "boolean" },
  dir: { type: "string", multiple: true },
  env: { type: "string", multiple: true },
} as const;

// The flags end at FILE; the rest belongs to the guest.
const [command, ...rest] = process.argv.slice(2);
const { tokens } = parseArgs({ args: rest, options, strict: false, tokens: true });
const file = tokens.find((token) => token.kind === "positional");
if (command !== "run" || file === undefined) {
  console.error("usage: run [--timings] [--dir HOST[::GUEST]]... [--env NAME=VALUE]... FILE [ARG]...");
  process.exit(2);
}
const { values } = parseArgs({ args: rest.slice(0, file.index), options });

function cut(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + separator.length)];
}

const timings: Record<string, number> = {};

function timed<T>(phase: string, work: () => T): T {
  const start = performance.now();
  const result = work();
  timings[phase] = (performance.now() - start) / 1000;
  return result;
}

const wasi = new WASI({
  version: "preview1",
  args: rest.slice(file.index),
  env: Object.fromEntries((values.env ?? []).map((variable) => cut(variable, "="))),
  preopens: Object.fromEntries(
    (values.dir ?? []).map((dir) => cut(dir, "::")).map(([host, guest]) => [guest ?? host, host]),
  ),
  returnOnExit: true,
});
const wasm = readFileSync(file.value);
const compiled = timed("compile", () => new WebAssembly.Module(wasm));
const instance = timed(
  "instantiate",
  () => new WebAssembly.Instance(compiled, { wasi_snapshot_preview1: wasi.wasiImport }),
);
process.exitCode = timed("run", () => wasi.start(instance));
if (values.timings) {
  console.error(JSON.stringify(timings));
}
