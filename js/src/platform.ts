import type { FromWorker, ToWorker } from "./protocol.js";

export interface Thread {
  post(message: ToWorker): void;
  /** Says whether the thread should keep the process alive. */
  setBusy(busy: boolean): void;
  terminate(): void;
}

export interface Platform {
  target: "amd64" | "arm64";
  loadModule(): Promise<WebAssembly.Module>;
  spawn(onMessage: (message: FromWorker) => void, onError: (error: unknown) => void): Thread;
}

/** Before version 8, Vite's development server moves a package's code away from its other files. */
const prebundled = (url: URL | string) =>
  String(url).includes("/.vite/deps/") ? `. Add "sinter-compiler" to optimizeDeps.exclude in Vite's configuration` : "";

/** What the package needs of its surroundings. These are the web's; node.ts puts in Node's. */
export const platform: Platform = {
  target: "amd64",
  async loadModule() {
    const url = new URL("./core.wasm", import.meta.url);
    try {
      return await WebAssembly.compileStreaming(fetch(url));
    } catch (error) {
      throw `cannot load ${url} (${(error as Error).message})${prebundled(url)}`;
    }
  },
  spawn(onMessage, onError) {
    const worker = new Worker(new URL("./worker/web.js", import.meta.url), { type: "module" });
    worker.onmessage = (event) => onMessage(event.data);
    worker.onerror = (event) => onError(event.message ?? `its script did not load${prebundled(import.meta.url)}`);
    return { post: (message) => worker.postMessage(message), setBusy() {}, terminate: () => worker.terminate() };
  },
};
