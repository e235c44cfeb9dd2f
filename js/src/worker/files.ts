// A file system in memory, for WASI. It has files and folders, and no links.

import type { Bytes } from "../types.js";

/** WASI's numbers for errors. */
export const errno = {
  badf: 8,
  exist: 20,
  fault: 21,
  fbig: 22,
  inval: 28,
  isdir: 31,
  noent: 44,
  nosys: 52,
  notdir: 54,
  notempty: 55,
  perm: 63,
  spipe: 70,
} as const;

/** Ends a WASI call with an error. */
export class Errno {
  constructor(readonly code: number) {}
}

export function refuse(name: keyof typeof errno): never {
  throw new Errno(errno[name]);
}

const maxFileSize = 1 << 30;

export class File {
  #buffer: Bytes;
  size: number;

  constructor(content: string | Uint8Array = "") {
    this.#buffer = typeof content === "string" ? new TextEncoder().encode(content) : new Uint8Array(content);
    this.size = this.#buffer.length;
  }

  get bytes(): Bytes {
    return this.#buffer.subarray(0, this.size);
  }

  resize(size: number): void {
    if (size > maxFileSize) refuse("fbig");
    if (size > this.#buffer.length) {
      const larger = new Uint8Array(Math.min(2 * size, maxFileSize));
      larger.set(this.bytes);
      this.#buffer = larger;
    }
    this.#buffer.fill(0, size, this.size);
    this.size = size;
  }

  read(into: Uint8Array, at: number): number {
    const part = this.bytes.subarray(at, at + into.length);
    into.set(part);
    return part.length;
  }

  write(from: Uint8Array, at: number): number {
    this.resize(Math.max(this.size, at + from.length));
    this.#buffer.set(from, at);
    return from.length;
  }
}

export class Folder {
  readonly entries = new Map<string, File | Folder>();

  static of(files: Readonly<Record<string, string | Uint8Array>>): Folder {
    const root = new Folder();
    for (const [path, content] of Object.entries(files)) {
      const { parent, name } = root.locate(path, true);
      parent.entries.set(name, new File(content));
    }
    return root;
  }

  /** Follows a path, which cannot lead out of this folder, and may make the folders on the way. */
  locate(path: string, make = false): { parent: Folder; name: string; node: File | Folder | undefined } {
    const names: string[] = [];
    for (const name of path.split("/")) {
      if (name === "..") names.pop() ?? refuse("perm");
      else if (name !== "" && name !== ".") names.push(name);
    }
    const name = names.pop() ?? "";
    const parent = names.reduce((folder: Folder, step) => {
      if (make && !folder.entries.has(step)) folder.entries.set(step, new Folder());
      const next = folder.entries.get(step) ?? refuse("noent");
      return next instanceof Folder ? next : refuse("notdir");
    }, this);
    return { parent, name, node: name === "" ? this : parent.entries.get(name) };
  }

  holds(other: Folder): boolean {
    return other === this || [...this.entries.values()].some((node) => node instanceof Folder && node.holds(other));
  }

  *files(prefix = ""): Generator<[string, Bytes]> {
    for (const [name, node] of this.entries) {
      if (node instanceof File) yield [prefix + name, node.bytes.slice()];
      else yield* node.files(`${prefix}${name}/`);
    }
  }
}
