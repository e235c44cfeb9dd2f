// The host's side of the call interface that docs/wasmbuild.md describes.

import { type Failure, fail, SinterError } from "../error.js";
import type { Input } from "../protocol.js";
import type { Bytes } from "../types.js";
import { runtimeImports } from "./runtime.js";

const version = 1;

/** A memory cannot shrink, so an instance that has grown past this is not used again. */
const maxIdleMemory = 1 << 30;

/** The most arguments that a function of WASI takes. */
const syscallArgs = 9;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  sinter_version(): number;
  sinter_part(size: number): number;
  sinter_call(): number;
  sinter_syscall(number: number, memorySize: bigint, ...args: bigint[]): number;
}

export interface Listener {
  /** Answers a command's question. The parts lie in the compiler's memory. False stops the command. */
  ask?(topic: string, parts: Uint8Array[]): boolean;
  interrupted?(): boolean;
}

interface Reply<R> {
  result: R;
  files: Bytes[];
}

export const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export function equalBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Reactor {
  readonly #module: WebAssembly.Module;
  #exports: Exports | undefined;
  #listener: Listener = {};
  /** Where the Go runtime explains a crash. */
  #stderr = "";

  constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  /** Runs a command of the compiler. */
  call<R>(command: string, input?: Input, params?: object, listener: Listener = {}): Reply<R> {
    try {
      return this.send(command, { ...input?.params, ...params }, input ? [input.bytes] : [], listener);
    } finally {
      this.trim();
    }
  }

  /** Runs a command, and keeps whatever state it leaves. */
  send<R>(command: string, params: object, given: Uint8Array[], listener: Listener = {}): Reply<R> {
    const request = [encoder.encode(command), encoder.encode(JSON.stringify(params)), ...given];
    const [first, ...files] = this.#enter(listener, (core) => {
      for (const part of request) {
        const address = core.sinter_part(part.length) >>> 0;
        new Uint8Array(core.memory.buffer).set(part, address);
      }
      return partsAt(core.memory, core.sinter_call()).map((part) => part.slice());
    });
    const { result, error }: { result: R; error?: Failure } = JSON.parse(decoder.decode(first));
    if (error) throw SinterError.of(error);
    return { result, files };
  }

  /** Calls a function of the WASI that the command "system" has set up. */
  syscall(number: number, memorySize: number, args: readonly unknown[], listener: Listener): number {
    const slots: bigint[] = new Array(syscallArgs).fill(0n);
    for (const [i, arg] of args.entries()) slots[i] = typeof arg === "bigint" ? arg : BigInt(Number(arg) >>> 0);
    return this.#enter(listener, (core) => core.sinter_syscall(number, BigInt(memorySize), ...slots));
  }

  /** Lets go of an instance that has grown large. */
  trim(): void {
    if (this.#exports && this.#exports.memory.buffer.byteLength > maxIdleMemory) this.#exports = undefined;
  }

  #enter<R>(listener: Listener, action: (core: Exports) => R): R {
    const core = this.#exports ?? this.#instantiate();
    this.#exports = undefined; // unless all goes well
    this.#listener = listener;
    try {
      const result = action(core);
      this.#exports = core;
      return result;
    } catch (error) {
      throw fail("internal", `the compiler stopped: ${this.#stderr.split("\n\n")[0] || error}`);
    } finally {
      this.#listener = {};
    }
  }

  #instantiate(): Exports {
    this.#stderr = "";
    const onWrite = (bytes: Uint8Array) => {
      this.#stderr += decoder.decode(bytes);
    };
    const core = new WebAssembly.Instance(this.#module, {
      wasi_snapshot_preview1: runtimeImports(this.#module, () => core.memory, onWrite),
      sinter: {
        interrupted: () => this.#listener.interrupted?.() ?? false,
        ask: (table: number) => {
          const [topic, ...parts] = partsAt(core.memory, table);
          return this.#listener.ask?.(decoder.decode(topic), parts) ?? true;
        },
      },
    }).exports as unknown as Exports;
    core._initialize();
    if (core.sinter_version() !== version) throw fail("internal", "core.wasm is from another version of the package");
    return core;
  }
}

function partsAt({ buffer }: WebAssembly.Memory, table: number): Bytes[] {
  const view = new DataView(buffer, table >>> 0);
  const word = (i: number) => view.getUint32(4 * i, true);
  const parts: Bytes[] = [];
  for (let i = 0; i < word(0); i++) parts.push(new Uint8Array(buffer, word(1 + 2 * i), word(2 + 2 * i)));
  return parts;
}
