// The host's side of the call interface that docs/wasmbuild.md describes.

import { type Failure, fail, SinterError } from "../error.js";
import type { Input } from "../protocol.js";
import type { Bytes } from "../types.js";
import { System, wasiModule } from "./wasi.js";

const version = 1;

/** A memory cannot shrink, so an instance that has grown past this is not used again. */
const maxIdleMemory = 1 << 30;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  sinter_version(): number;
  sinter_part(size: number): number;
  sinter_call(): number;
}

export interface Listener {
  /** Answers a command's question. The parts lie in the compiler's memory. False stops the command. */
  ask?(topic: string, parts: Uint8Array[]): boolean;
  interrupted?(): boolean;
}

export const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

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

  call<R>(command: string, input?: Input, params?: object, listener: Listener = {}): { result: R; files: Bytes[] } {
    const request = [command, JSON.stringify({ ...input?.params, ...params })].map((text) => encoder.encode(text));
    this.#listener = listener;
    const [first, ...files] = this.#exchange(input ? [...request, input.bytes] : request);
    const { result, error }: { result: R; error?: Failure } = JSON.parse(decoder.decode(first));
    if (error) throw SinterError.of(error);
    return { result, files };
  }

  #exchange(request: Uint8Array[]): Bytes[] {
    const core = this.#exports ?? this.#instantiate();
    this.#exports = undefined; // unless all goes well
    try {
      for (const part of request) {
        const address = core.sinter_part(part.length) >>> 0;
        new Uint8Array(core.memory.buffer).set(part, address);
      }
      const reply = partsAt(core.memory, core.sinter_call()).map((part) => part.slice());
      if (core.memory.buffer.byteLength <= maxIdleMemory) this.#exports = core;
      return reply;
    } catch (error) {
      throw fail("internal", `the compiler stopped: ${this.#stderr.split("\n\n")[0] || error}`);
    }
  }

  #instantiate(): Exports {
    this.#stderr = "";
    const onWrite = (_: unknown, bytes: Uint8Array) => {
      this.#stderr += decoder.decode(bytes);
    };
    const core = new WebAssembly.Instance(this.#module, {
      [wasiModule]: new System({ onWrite }).imports(this.#module, () => core.memory),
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

function partsAt(memory: WebAssembly.Memory, table: number): Bytes[] {
  const view = new DataView(memory.buffer, table >>> 0);
  const word = (i: number) => view.getUint32(4 * i, true);
  return Array.from({ length: word(0) }, (_, i) => new Uint8Array(memory.buffer, word(1 + 2 * i), word(2 + 2 * i)));
}
