import { fail, SinterError } from "../error.js";
import type { Event, Input } from "../protocol.js";
import type { Argument, Bytes, GuestOptions, Outline, RunOptions, RunResult } from "../types.js";
import { parseValue } from "../values.js";
import { type Call, execute, exportsOf, type Func, interpret, load, obstacle } from "./engines.js";
import { equalBytes, type Reactor } from "./reactor.js";
import { type Stream, System } from "./system.js";

const trapStatus = 134;
const maxOutput = 64 << 20;

/** All that a guest has written to one stream. */
class Output {
  #buffer = new Uint8Array();
  #size = 0;

  constructor(readonly stream: Stream) {}

  get bytes(): Bytes {
    return this.#buffer.subarray(0, this.#size);
  }

  append(bytes: Uint8Array): void {
    const size = this.#size + bytes.length;
    if (size > maxOutput) throw new Error(`the guest wrote over ${maxOutput >> 20} MiB to ${this.stream}`);
    if (size > this.#buffer.length) {
      const larger = new Uint8Array(2 * size);
      larger.set(this.bytes);
      this.#buffer = larger;
    }
    this.#buffer.set(bytes, this.#size);
    this.#size = size;
  }
}

/** A system for one run of a guest, in the reactor `systems`, and all that the guest has written to it. */
export class Guest {
  readonly system: System;
  readonly output = { stdout: new Output("stdout"), stderr: new Output("stderr") };

  constructor(systems: Reactor, input: Input, options: GuestOptions, random?: () => number, onWrite?: () => void) {
    this.system = new System(systems, {
      ...options,
      args: commandLine(input, options),
      random,
      onWrite: (stream, bytes) => {
        this.output[stream].append(bytes);
        onWrite?.();
      },
    });
  }
}

function commandLine(input: Input, { invoke, args = [] }: GuestOptions): string[] {
  return [input.params.name.replace(/.*[/\\]/, ""), ...(invoke === undefined ? args.map(String) : [])];
}

/** The compiler's answer to how a module starts. internal/program has the rule. */
interface Entry {
  initializer?: string;
  func?: string;
  takesArgv: boolean;
  /** Which result of `func` is the exit status, or -1. */
  status: number;
  /** Why the module cannot be run as a whole, if it cannot. */
  obstacle?: string;
}

/** Asks the compiler what to call. It refuses a module whose imports cannot be supplied. */
export function planCalls(reactor: Reactor, input: Input, options: GuestOptions) {
  const { invoke, args = [] } = options;
  const entry = reactor.call<Entry>("entry", input, { invoke }).result;
  const outline = reactor.call<Outline>("outline", input).result;
  const named = (name?: string) => exportsOf(outline, "func").find((func) => func.name === name);
  const [initializer, func] = [named(entry.initializer), named(entry.func)];
  const calls: Call[] = initializer ? [{ func: initializer, args: [] }] : [];
  if (func && entry.takesArgv) calls.push({ func, args: [], argv: commandLine(input, options) });
  else if (func) calls.push({ func, args: invoke === undefined ? [] : parseArguments(func, args) });
  return { entry, outline, calls };
}

function parseArguments({ name, params }: Func, args: readonly Argument[]) {
  if (args.length !== params.length) {
    throw fail(
      "usage",
      `"${name}" takes (${params.join(", ")}): expected ${params.length} arguments, got ${args.length}`,
    );
  }
  return params.map((type, i) => {
    const value = parseValue(type, args[i] ?? null);
    if (value !== undefined) return value;
    throw fail("usage", `argument ${i + 1} of "${name}": expected a value of type ${type}, got "${args[i]}"`);
  });
}

/** A program is often run again, with other arguments. */
let latest: { input: Input; loaded: WebAssembly.Module | string } | undefined;

function loadOnce(reactor: Reactor, input: Input): WebAssembly.Module | string {
  const isSame = ({ params, bytes }: Input) =>
    JSON.stringify(params) === JSON.stringify(input.params) && equalBytes(bytes, input.bytes);
  if (!latest || !isSame(latest.input)) latest = { input, loaded: loadOptimized(reactor, input) };
  return latest.loaded;
}

/** Compiles a valid input for the JavaScript engine, or returns why that cannot be done. */
function loadOptimized(reactor: Reactor, input: Input): WebAssembly.Module | string {
  try {
    const { files } = reactor.call("build", input, { target: "wasm" });
    return load(reactor.send("expose", {}, files).files[0] as Bytes);
  } catch (error) {
    if (error instanceof SinterError && error.kind === "input") return error.reason;
    throw error;
  }
}

/** Passes a guest's output on: at once while there is little, and in batches when it floods. */
class Relay {
  readonly #decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  readonly #sent = { stdout: 0, stderr: 0 };
  #credit = 1000;
  #flushed = 0;

  constructor(readonly emit: (event: Event) => void) {}

  wrote(guest: Guest): void {
    if (this.#credit-- > 0 || performance.now() - this.#flushed > 20) this.flush(guest);
  }

  flush(guest: Guest): void {
    this.#flushed = performance.now();
    for (const stream of ["stdout", "stderr"] as const) {
      const { bytes } = guest.output[stream];
      const output = this.#decoders[stream].decode(bytes.subarray(this.#sent[stream]), { stream: true });
      this.#sent[stream] = bytes.length;
      if (output) this.emit({ output, stream });
    }
  }
}

export function run(
  reactor: Reactor,
  systems: Reactor,
  input: Input,
  options: RunOptions,
  emit: (event: Event) => void,
): RunResult {
  const { engine } = options;
  if (engine !== undefined && engine !== "javascript" && engine !== "interpreter") {
    throw fail("usage", `unknown engine "${engine}": expected javascript or interpreter`);
  }
  const { entry, outline, calls } = planCalls(reactor, input, options);
  if (entry.obstacle) throw fail("usage", `${entry.obstacle}; to call a function, name it with invoke`);
  const module = engine === "interpreter" ? undefined : (obstacle(calls) ?? loadOnce(reactor, input));
  if (engine === "javascript" && typeof module === "string") throw fail("usage", module);

  const relay = new Relay(emit);
  const guest: Guest = new Guest(systems, input, options, undefined, () => relay.wrote(guest));
  const job = { outline, calls, system: guest.system };
  const { endings } = module instanceof WebAssembly.Module ? execute(module, job) : interpret(reactor, input, job);
  relay.flush(guest);

  const { results = [], trap, exitCode } = endings.at(-1) ?? {};
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return {
    engine: module instanceof WebAssembly.Module ? "javascript" : "interpreter",
    results,
    exitCode: trap ? trapStatus : (exitCode ?? Number(results[entry.status] ?? 0)),
    ...(trap && { trap }),
    stdout: decoder.decode(guest.output.stdout.bytes),
    stderr: decoder.decode(guest.output.stderr.bytes),
    stdoutBytes: guest.output.stdout.bytes.slice(),
    ...guest.system.tree(),
  };
}
