// The package's entry point under Node.

import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import { platform } from "./platform.js";

export * from "./index.js";

platform.target = process.arch === "arm64" ? "arm64" : "amd64";
platform.loadModule = async () => WebAssembly.compile(await readFile(new URL("./core.wasm", import.meta.url)));
platform.spawn = (onMessage, onError) => {
  // The worker must not inherit flags such as --input-type, which are meant for the user's script.
  const worker = new Worker(new URL("./worker/node.js", import.meta.url), { execArgv: [] });
  worker.on("message", onMessage).on("error", onError);
  return {
    post: (message) => worker.postMessage(message),
    setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
};
