import { failureOf } from "../error.js";
import type { Event, FromWorker, Jobs, ToWorker } from "../protocol.js";
import type * as types from "../types.js";
import { check } from "./check.js";
import { Reactor, viewOf } from "./reactor.js";
import { run } from "./run.js";

/** Returns the handler of a worker's messages. */
export function serve(post: (message: FromWorker) => void): (message: ToWorker) => void {
  let jobs: Jobs;
  let systems: Reactor;
  return (message) => {
    if ("module" in message) {
      systems = new Reactor(message.module);
      jobs = jobsOf(new Reactor(message.module), systems, post);
      return;
    }
    try {
      post({ result: Reflect.apply(jobs[message.job], jobs, message.args) });
    } catch (error) {
      post({ failure: failureOf(error) });
    }
    systems.trim();
  };
}

const progressInterval = 50; // milliseconds

/** One reactor compiles and interprets. The other, `systems`, is the guests' WASI. */
function jobsOf(reactor: Reactor, systems: Reactor, emit: (event: Event) => void): Jobs {
  return {
    describe: () => reactor.call<types.Description>("describe").result,
    outline: (input) => reactor.call<types.Outline>("outline", input).result,
    explain(input, options) {
      const { result } = reactor.call<Pick<types.Explanation, "funcs">>("explain", input, options);
      return { steps: [], remarks: [], assembly: [], codeSize: 0, ranges: [], ...result };
    },
    compile(input, options) {
      let reported = -Infinity;
      const ask = (_: string, [counts]: Uint8Array[]) => {
        if (counts && performance.now() - reported > progressInterval) {
          reported = performance.now();
          emit({ progress: { done: viewOf(counts).getUint32(0, true) - 1, total: viewOf(counts).getUint32(4, true) } });
        }
        return true;
      };
      const params = { ...options, progress: true };
      const { result, files } = reactor.call<Pick<types.CompileResult, "remarks" | "header">>("build", input, params, {
        ask,
      });
      return { bytes: files[0] ?? new Uint8Array(), ...result };
    },
    run: (input, options) => run(reactor, systems, input, options, emit),
    check: (input, options) => check(reactor, systems, input, options, emit),
  };
}
