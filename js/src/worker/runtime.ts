// What Go's runtime imports to run the compiler: a clock, random bytes, and somewhere to explain a crash. No guest sees these.

const [badDescriptor, noSuchFunction] = [8, 52];

export function fillRandomly(bytes: Uint8Array): void {
  const most = 65536; // that getRandomValues gives at once
  for (let at = 0; at < bytes.length; at += most)
    crypto.getRandomValues(bytes.subarray(at, at + most) as Uint8Array<ArrayBuffer>);
}

export function runtimeImports(
  module: WebAssembly.Module,
  memory: () => WebAssembly.Memory,
  onWrite: (bytes: Uint8Array) => void,
): WebAssembly.ModuleImports {
  const view = () => new DataView(memory().buffer);
  const span = (address: number, size: number) => new Uint8Array(memory().buffer, address >>> 0, size);
  const get = (address: number) => view().getUint32(address >>> 0, true);
  const set = (address: number, n: number) => view().setUint32(address >>> 0, n, true);
  const noStrings = (count: number, size: number) => {
    set(count, 0);
    set(size, 0);
  };
  // A function that returns nothing gives WebAssembly 0, which is success.
  return {
    ...Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, () => noSuchFunction])),
    args_sizes_get: noStrings,
    environ_sizes_get: noStrings,
    fd_prestat_get: () => badDescriptor,
    random_get: (address: number, size: number) => fillRandomly(span(address, size)),
    poll_oneoff: (_subscriptions: number, _events: number, _count: number, out: number) => set(out, 0),
    clock_time_get(_clock: number, _precision: bigint, out: number) {
      const microseconds = Math.round((performance.timeOrigin + performance.now()) * 1000);
      view().setBigUint64(out >>> 0, BigInt(microseconds) * 1000n, true);
    },
    /** Go writes one buffer at a time. */
    fd_write(_fd: number, buffer: number, _count: number, out: number) {
      onWrite(span(get(buffer), get(buffer + 4)));
      set(out, get(buffer + 4));
    },
    proc_exit(status: number) {
      throw new Error(`exit status ${status}`);
    },
  };
}
