// The messages between a Compiler and its worker, which has one job at a time.

import type { Failure } from "./error.js";
import type * as types from "./types.js";

/** A program, with the options that say how to read and optimize it. */
export interface Input {
  bytes: Uint8Array;
  params: Omit<types.Options, "signal"> & { name: string; built: boolean };
}

type Own<T> = Omit<T, keyof types.Options | "onProgress" | "onOutput">;

export interface Jobs {
  describe(input: undefined, options: object): types.Description;
  outline(input: Input, options: object): types.Outline;
  compile(input: Input, options: Own<types.CompileOptions>): Omit<types.CompileResult, "text">;
  explain(input: Input, options: Own<types.ExplainOptions>): types.Explanation;
  run(input: Input, options: Own<types.RunOptions>): types.RunResult;
  check(input: Input, options: Own<types.CheckOptions>): types.CheckResult;
}

export interface Request {
  job: keyof Jobs;
  args: unknown[];
}

export type ToWorker = { module: WebAssembly.Module } | Request;

export type Event = { progress: types.Progress } | { output: string; stream: "stdout" | "stderr" };

export type FromWorker = Event | { result: unknown } | { failure: Failure };
