// The compiler plans a check, compares and gives the verdict. This lends it a WASI and the JavaScript engine, and reports
// what they do. wasmbuild/internal/reactor/hosted.go lists the questions.

import type { Event, Input } from "../protocol.js";
import type { Bytes, CheckOptions, CheckResult, Outline } from "../types.js";
import { answerGuest, endingOf, instantiate, invocationOf } from "./engines.js";
import { type Reactor, viewOf } from "./reactor.js";
import { Guest, planCalls } from "./run.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Returns a source of 32-bit numbers: a counter, scrambled. */
function randomFrom(seed: number): () => number {
  let counter = seed;
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    const x = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    const y = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return (y ^ (y >>> 16)) >>> 0;
  };
}

/** Returns a guest's files and output streams, by the names that a report gives them. */
function filesOf({ output, system }: Guest): Map<string, Uint8Array> {
  const { files, folders, links } = system.tree();
  return new Map<string, Uint8Array>([
    ["stdout", output.stdout.bytes],
    ["stderr", output.stderr.bytes],
    ...Object.entries(files).map(([path, bytes]) => [`the file ${path}`, bytes] as const),
    ...folders.map((path) => [`the folder ${path}`, new Uint8Array()] as const),
    ...Object.entries(links).map(([path, target]) => [`the link ${path}`, encoder.encode(target)] as const),
  ]);
}

/** Says as JSON how a call of the guest ends. */
function attempt(action: () => unknown): string {
  try {
    return JSON.stringify({
      results: [action() ?? []].flat().map((slot) => String(BigInt.asUintN(64, slot as bigint))),
    });
  } catch (error) {
    const { trap, exitCode } = endingOf(error);
    return JSON.stringify({ traps: trap?.kinds, exitCode });
  }
}

/** The latest system, module and instance that the compiler has asked for. */
class Host {
  #guest: Guest;
  #files = new Map<string, Uint8Array>();
  #module: WebAssembly.Module | undefined;
  #exports: WebAssembly.Exports = {};
  #reply: Uint8Array = new Uint8Array();

  constructor(
    readonly outline: Outline,
    readonly newGuest: () => Guest,
  ) {
    this.#guest = newGuest();
  }

  answer(topic: string, parts: Uint8Array[]): void {
    if (answerGuest(this.outline, this.#guest.system, topic, parts)) return;
    const [first, ...rest] = parts as [Bytes, Bytes, Bytes, Bytes];
    if (topic === "reply") {
      first.set(this.#reply);
      return;
    }
    const reply = this.#serve(topic, ...rest) ?? "";
    this.#reply = typeof reply === "string" ? encoder.encode(reply) : reply;
    viewOf(first).setUint32(0, this.#reply.length, true);
  }

  #serve(topic: string, subject: Bytes, slots: Bytes, data: Bytes): Uint8Array | string | undefined {
    const exported = () => this.#exports[decoder.decode(subject)];
    const memory = () => new Uint8Array((exported() as WebAssembly.Memory).buffer);
    switch (topic) {
      case "system":
        this.#guest = this.newGuest();
        return;
      case "files":
        this.#files = filesOf(this.#guest);
        return JSON.stringify([...this.#files.keys()]);
      case "file":
        return this.#files.get(decoder.decode(subject));
      case "load":
        return this.#load(subject);
      case "instantiate":
        return attempt(() => this.#instantiate(decoder.decode(subject)));
      case "call":
        return attempt(() =>
          (exported() as (...args: bigint[]) => unknown)(...new BigInt64Array(slots.slice().buffer)),
        );
      case "memory":
        return memory();
      case "write":
        memory().set(data, Number(viewOf(slots).getBigUint64(0, true)));
        return;
      default:
        throw new Error(`the compiler asked for "${topic}"`);
    }
  }

  /** Returns why the engine refuses a binary, if it does. */
  #load(binary: Bytes): string | undefined {
    try {
      this.#module = new WebAssembly.Module(binary);
      return undefined;
    } catch (error) {
      if (error instanceof WebAssembly.CompileError) return error.message;
      throw error;
    }
  }

  #instantiate(memoryName: string): void {
    const memory = () => this.#exports[memoryName] as WebAssembly.Memory | undefined;
    this.#exports = instantiate(this.#module as WebAssembly.Module, this.#guest.system, memory);
  }
}

export function check(
  reactor: Reactor,
  systems: Reactor,
  input: Input,
  options: CheckOptions,
  emit: (event: Event) => void,
): CheckResult {
  const { seed = 1, timeout = 10_000 } = options;
  const { entry, outline, calls: planned } = planCalls(reactor, input, options);
  const calls = entry.func === undefined ? undefined : planned.map(invocationOf); // a library's are made up
  const host = new Host(outline, () => new Guest(systems, input, options, randomFrom(seed)));
  let thrown: unknown;
  const ask = (topic: string, parts: Uint8Array[]) => {
    try {
      if (topic === "progress") {
        const view = viewOf(parts[0] as Uint8Array);
        emit({ progress: { done: view.getUint32(0, true), total: view.getUint32(4, true) } });
      } else if (thrown === undefined) host.answer(topic, parts);
    } catch (error) {
      thrown = error;
    }
    return thrown === undefined;
  };
  const params = { calls, seed: seed >>> 0, timeout: Math.min(timeout, Number.MAX_SAFE_INTEGER) };
  try {
    return reactor.call<CheckResult>("check", input, params, { ask }).result;
  } catch (error) {
    throw thrown ?? error;
  }
}
