// WASI preview 1 on a file system in memory. A call is given the guest's memory as any array of bytes, so the same
// system serves a guest of the JavaScript engine and one of the interpreter, whose memory lies inside the compiler's.

import { Errno, errno, File, Folder, refuse } from "./files.js";

export const wasiModule = "wasi_snapshot_preview1";

export type Stream = "stdout" | "stderr";

export interface Config {
  args?: readonly string[];
  env?: Readonly<Record<string, string>>;
  stdin?: string | Uint8Array;
  root?: Folder;
  onWrite(stream: Stream, bytes: Uint8Array): void;
  /** If given, the clock ticks only when it is read and the random bytes come from here, so that runs repeat. */
  random?: () => number;
}

/** Thrown by proc_exit. */
export class Exit {
  constructor(readonly code: number) {}
}

interface Descriptor {
  node: File | Folder | Stream;
  position: number;
  flags: number;
  isStream?: boolean;
}

const rootDescriptor = 3;
const fileType = { characterDevice: 2, folder: 3, file: 4 };
const openFlag = { create: 1, folder: 2, exclusive: 4, truncate: 8 };
const appendFlag = 1;
const seekRights = 0b100100n;
const allRights = (1n << 30n) - 1n;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** A guest's memory. An access outside it throws a RangeError. */
class Memory {
  readonly view: DataView;

  constructor(bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  span(address: number, size: number): Uint8Array {
    if (address + size > this.view.byteLength) refuse("fault");
    return new Uint8Array(this.view.buffer, this.view.byteOffset + address, size);
  }

  text = (address: number, size: number) => decoder.decode(this.span(address, size));
  u32 = (address: number) => this.view.getUint32(address, true);
  setU32 = (address: number, n: number) => this.view.setUint32(address, n, true);
  setU64 = (address: number, n: number | bigint) => this.view.setBigUint64(address, BigInt(n), true);
}

/** The arguments of a call: an i32 is unsigned, and an i64 is signed, and exact as far as a file can reach. */
type Handler = (m: Memory, ...args: number[]) => void;

export class System {
  readonly #config: Config;
  readonly #descriptors: (Descriptor | undefined)[];
  readonly #inodes = new Map<unknown, number>();
  /** Nanoseconds that the guest has slept. Sleeping takes no time: it moves the clock. */
  #slept = 0n;

  constructor(config: Config) {
    this.#config = config;
    const streams = [new File(config.stdin), "stdout", "stderr"] as const;
    this.#descriptors = streams.map((node) => ({ node, position: 0, flags: 0, isStream: true }));
    if (config.root) this.#descriptors.push({ node: config.root, position: 0, flags: 0 });
  }

  /** Returns the error number of a call. */
  call(name: string, memory: Uint8Array, args: readonly unknown[]): number {
    const handler = this.#handlers.get(name);
    try {
      handler?.(new Memory(memory), ...args.map((arg) => (typeof arg === "number" ? arg >>> 0 : Number(arg))));
      return handler ? 0 : errno.nosys;
    } catch (error) {
      if (error instanceof Errno) return error.code;
      if (error instanceof RangeError && !/stack/.test(error.message)) return errno.fault;
      throw error;
    }
  }

  /** Returns the functions that a module of the JavaScript engine imports from WASI. */
  imports(module: WebAssembly.Module, memory: () => WebAssembly.Memory | undefined): WebAssembly.ModuleImports {
    const bytes = () => new Uint8Array(memory()?.buffer ?? new ArrayBuffer(0));
    return Object.fromEntries(
      WebAssembly.Module.imports(module).map(({ name }) => [
        name,
        (...args: unknown[]) => this.call(name, bytes(), args),
      ]),
    );
  }

  /** Writes to the standard output, or for any descriptor but 1 to the standard error. */
  print(fd: number, bytes: Uint8Array): void {
    this.#config.onWrite(fd === 1 ? "stdout" : "stderr", bytes);
  }

  /** Reads the clock, in nanoseconds. */
  now(): bigint {
    if (this.#config.random) this.#slept += 1_000_000n;
    const milliseconds = this.#config.random ? Date.UTC(2026, 0) : performance.timeOrigin + performance.now();
    return BigInt(Math.round(milliseconds * 1000)) * 1000n + this.#slept;
  }

  #descriptor = (fd: number) => this.#descriptors[fd] ?? refuse("badf");

  #file(fd: number): File {
    const { node, isStream } = this.#descriptor(fd);
    return isStream ? refuse("spipe") : node instanceof File ? node : refuse("isdir");
  }

  #folder(fd: number): Folder {
    const { node } = this.#descriptor(fd);
    return node instanceof Folder ? node : refuse("notdir");
  }

  #inode(node: unknown): number {
    if (!this.#inodes.has(node)) this.#inodes.set(node, this.#inodes.size + 1);
    return this.#inodes.get(node) ?? 0;
  }

  #stat(m: Memory, { node, isStream }: Pick<Descriptor, "node" | "isStream">, out: number): void {
    m.span(out, 64).fill(0);
    m.setU64(out + 8, this.#inode(node));
    m.view.setUint8(out + 16, typeOf(node, isStream));
    m.setU64(out + 24, 1);
    m.setU64(out + 32, node instanceof File ? node.size : 0);
  }

  #seek(m: Memory, fd: number, offset: number, whence: number, out: number): void {
    const descriptor = this.#descriptor(fd);
    const position = offset + ([0, descriptor.position, this.#file(fd).size][whence] ?? refuse("inval"));
    descriptor.position = position >= 0 ? position : refuse("inval");
    m.setU64(out, position);
  }

  #remove(m: Memory, fd: number, path: number, size: number, isFolder: boolean): void {
    const { parent, name, node = refuse("noent") } = this.#folder(fd).locate(m.text(path, size));
    if (node instanceof Folder !== isFolder) refuse(isFolder ? "notdir" : "isdir");
    if (node instanceof Folder && node.entries.size > 0) refuse("notempty");
    parent.entries.delete(name);
  }

  #environment = () => Object.entries(this.#config.env ?? {}).map(([name, value]) => `${name}=${value}`);
  #requireOpen: Handler = (_, fd) => void this.#descriptor(fd);

  readonly #handlers = new Map(
    Object.entries<Handler>({
      args_sizes_get: (m, count, size) => measureStrings(m, this.#config.args ?? [], count, size),
      args_get: (m, pointers, buffer) => writeStrings(m, this.#config.args ?? [], pointers, buffer),
      environ_sizes_get: (m, count, size) => measureStrings(m, this.#environment(), count, size),
      environ_get: (m, pointers, buffer) => writeStrings(m, this.#environment(), pointers, buffer),
      clock_res_get: (m, _clock, out) => m.setU64(out, 1000),
      clock_time_get: (m, _clock, _precision, out) => m.setU64(out, this.now()),
      sched_yield: () => {},
      proc_exit: (_, code) => {
        throw new Exit(code);
      },
      random_get: (m, address, size) => {
        const [bytes, random] = [m.span(address, size), this.#config.random];
        if (random) bytes.set(bytes.map(random));
        else for (let at = 0; at < size; at += 65536) bytes.set(randomBytes(Math.min(size - at, 65536)), at);
      },
      poll_oneoff: (m, subscriptions, events, count, out) => {
        const now = this.now();
        const waits = Array.from({ length: count || refuse("inval") }, (_, i) => {
          const at = subscriptions + 48 * i;
          const [kind, isAbsolute] = [m.view.getUint8(at + 8), m.view.getUint8(at + 40) & 1];
          const time = m.view.getBigUint64(at + 24, true) - (isAbsolute ? now : 0n);
          return { key: m.view.getBigUint64(at, true), kind, time: kind === 0 && time > 0n ? time : 0n };
        });
        const first = waits.reduce((a, b) => (b.time < a.time ? b : a));
        const ready = waits.filter((wait) => wait.time === first.time);
        this.#slept += first.time;
        for (const [i, { key, kind }] of ready.entries()) {
          m.span(events + 32 * i, 32).fill(0)[10] = kind;
          m.setU64(events + 32 * i, key);
        }
        m.setU32(out, ready.length);
      },

      fd_read: (m, fd, buffers, count, out) => {
        const descriptor = this.#descriptor(fd);
        const { node, position } = descriptor;
        const file = node instanceof File ? node : refuse(node instanceof Folder ? "isdir" : "badf");
        descriptor.position += transfer(m, buffers, count, out, (part, done) => file.read(part, position + done));
      },
      fd_write: (m, fd, buffers, count, out) => {
        const descriptor = this.#descriptor(fd);
        const { node, isStream } = descriptor;
        if (typeof node === "string") {
          transfer(m, buffers, count, out, (part) => {
            this.#config.onWrite(node, part);
            return part.length;
          });
          return;
        }
        const file = node instanceof File && !isStream ? node : refuse("badf");
        const start = descriptor.flags & appendFlag ? file.size : descriptor.position;
        descriptor.position = start + transfer(m, buffers, count, out, (part, done) => file.write(part, start + done));
      },
      fd_pread: (m, fd, buffers, count, at, out) =>
        transfer(m, buffers, count, out, (part, done) => this.#file(fd).read(part, unsigned(at) + done)),
      fd_pwrite: (m, fd, buffers, count, at, out) =>
        transfer(m, buffers, count, out, (part, done) => this.#file(fd).write(part, unsigned(at) + done)),
      fd_seek: (m, fd, offset, whence, out) => this.#seek(m, fd, offset, whence, out),
      fd_tell: (m, fd, out) => this.#seek(m, fd, 0, 1, out),
      fd_close: (_, fd) => {
        this.#descriptor(fd);
        this.#descriptors[fd] = undefined;
      },
      fd_renumber: (_, from, to) => {
        const [moved] = [this.#descriptor(from), this.#descriptor(to)];
        this.#descriptors[from] = undefined;
        this.#descriptors[to] = moved;
      },
      fd_sync: this.#requireOpen,
      fd_datasync: this.#requireOpen,
      fd_advise: this.#requireOpen,
      fd_filestat_set_times: this.#requireOpen,
      fd_fdstat_get: (m, fd, out) => {
        const { node, isStream, flags } = this.#descriptor(fd);
        m.span(out, 24)
          .fill(0)
          .set([typeOf(node, isStream), 0, flags]);
        m.setU64(out + 8, isStream ? allRights & ~seekRights : allRights);
        m.setU64(out + 16, allRights);
      },
      fd_fdstat_set_flags: (_, fd, flags) => {
        this.#descriptor(fd).flags = flags;
      },
      fd_filestat_get: (m, fd, out) => this.#stat(m, this.#descriptor(fd), out),
      fd_filestat_set_size: (_, fd, size) => this.#file(fd).resize(unsigned(size)),
      fd_prestat_get: (m, fd, out) => {
        if (fd !== rootDescriptor || !this.#config.root) refuse("badf");
        m.setU64(out, 1n << 32n); // a folder, whose name has one byte
      },
      fd_prestat_dir_name: (m, _fd, out) => m.span(out, 1).set(encoder.encode("/")),
      fd_readdir: (m, fd, buffer, size, cookie, out) => {
        let used = 0;
        for (const [i, [name, node]] of [...this.#folder(fd).entries].entries()) {
          if (i < cookie || used === size) continue;
          const entry = encoder.encode("\0".repeat(24) + name);
          const header = new Memory(entry);
          header.setU64(0, i + 1);
          header.setU64(8, this.#inode(node));
          header.setU32(16, entry.length - 24);
          entry[20] = typeOf(node);
          used += new File(entry).read(m.span(buffer + used, size - used), 0);
        }
        m.setU32(out, used);
      },

      path_open: (m, fd, _lookup, path, size, how, _rights, _inherited, flags, out) => {
        const { parent, name, node: found } = this.#folder(fd).locate(m.text(path, size));
        if (found && how & openFlag.create && how & openFlag.exclusive) refuse("exist");
        const node = found ?? (how & openFlag.create ? new File() : refuse("noent"));
        if (node instanceof File && how & openFlag.folder) refuse("notdir");
        if (how & openFlag.truncate) (node instanceof File ? node : refuse("isdir")).resize(0);
        if (!found) parent.entries.set(name, node);
        const free = this.#descriptors.indexOf(undefined, rootDescriptor + 1);
        const opened = free < 0 ? this.#descriptors.length : free;
        m.setU32(out, opened);
        this.#descriptors[opened] = { node, position: 0, flags };
      },
      path_filestat_get: (m, fd, _lookup, path, size, out) =>
        this.#stat(m, { node: this.#folder(fd).locate(m.text(path, size)).node ?? refuse("noent") }, out),
      path_filestat_set_times: this.#requireOpen,
      path_readlink: (m, fd, path, size) =>
        refuse(this.#folder(fd).locate(m.text(path, size)).node ? "inval" : "noent"),
      path_create_directory: (m, fd, path, size) => {
        const { parent, name, node } = this.#folder(fd).locate(m.text(path, size));
        parent.entries.set(name, node ? refuse("exist") : new Folder());
      },
      path_remove_directory: (m, fd, path, size) => this.#remove(m, fd, path, size, true),
      path_unlink_file: (m, fd, path, size) => this.#remove(m, fd, path, size, false),
      path_rename: (m, fd, path, size, newFd, newPath, newSize) => {
        const { parent, name, node = refuse("noent") } = this.#folder(fd).locate(m.text(path, size));
        const to = this.#folder(newFd).locate(m.text(newPath, newSize));
        if (to.node === node) return;
        if (to.name === "" || (node instanceof Folder && node.holds(to.parent))) refuse("inval");
        if (to.node) this.#remove(m, newFd, newPath, newSize, node instanceof Folder);
        parent.entries.delete(name);
        to.parent.entries.set(to.name, node);
      },
    }),
  );
}

const unsigned = (n: number) => (n >= 0 ? n : refuse("inval"));
const randomBytes = (size: number) => crypto.getRandomValues(new Uint8Array(size));

function typeOf(node: Descriptor["node"], isStream = false): number {
  return isStream ? fileType.characterDevice : node instanceof Folder ? fileType.folder : fileType.file;
}

/** Reads or writes a list of buffers, and stores and returns the number of bytes. */
function transfer(
  m: Memory,
  list: number,
  count: number,
  out: number,
  move: (part: Uint8Array, done: number) => number,
) {
  let done = 0;
  for (let at = list; at < list + 8 * count; at += 8) done += move(m.span(m.u32(at), m.u32(at + 4)), done);
  m.setU32(out, done);
  return done;
}

function measureStrings(m: Memory, strings: readonly string[], count: number, size: number): void {
  m.setU32(count, strings.length);
  m.setU32(size, encoder.encode(strings.join("")).length + strings.length);
}

function writeStrings(m: Memory, strings: readonly string[], pointers: number, buffer: number): void {
  let at = buffer;
  for (const [i, text] of strings.entries()) {
    const bytes = encoder.encode(`${text}\0`);
    m.setU32(pointers + 4 * i, at);
    m.span(at, bytes.length).set(bytes);
    at += bytes.length;
  }
}
