// The reference is the interpreter on the input as it is. Each other engine makes the same calls, with the same clock,
// random bytes and files, and must end each call alike and leave the same output, files, memories and globals.

import type { Event, Input } from "../protocol.js";
import type { CheckOptions, CheckResult, Engine, EngineReport, Outline, Value, ValueType } from "../types.js";
import { formatValue, fromBits } from "../values.js";
import {
  type Call,
  type Ending,
  type Execution,
  execute,
  exportsOf,
  interpret,
  type Job,
  load,
  obstacle,
  refusal,
} from "./engines.js";
import { type Reactor, viewOf } from "./reactor.js";
import { entryCalls, Guest, initializer, loadOptimized, runnableOutline } from "./run.js";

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

const floatEdges = [0, 1, -1, -0, 0.5, Infinity, -Infinity, NaN, 2 ** 31, 2 ** -149];
const edges: Partial<Record<ValueType, Value[]>> = {
  i32: [0, 1, -1, 2, 7, 32, 255, 65535, 2 ** 31 - 1, -(2 ** 31)],
  i64: [0n, 1n, -1n, 2n, 7n, 64n, 2n ** 32n, 2n ** 32n - 1n, 2n ** 63n - 1n, -(2n ** 63n)],
  f32: floatEdges,
  f64: floatEdges,
};
const callsPerExport = 24;

/** How long a call with made-up arguments may take, in milliseconds, before it is left out as too long. */
const screeningTimeout = 25;

/** Calls each export that takes and returns numbers: with each boundary value, then with mixed and random ones. */
function libraryCalls(outline: Outline, random: () => number): Call[] {
  const argument = (type: ValueType, round: number): Value => {
    const choices = edges[type] ?? [];
    const bits = (BigInt(random()) << 32n) | BigInt(random());
    if (round < choices.length) return choices[round] ?? 0;
    if (random() % 3 === 0) return choices[random() % choices.length] ?? 0;
    return fromBits(type, type.startsWith("i") && random() % 2 ? bits % 40n : bits);
  };
  return exportsOf(outline, "func")
    .filter(
      ({ name, params, results }) => name !== "_initialize" && [...params, ...results].every((type) => edges[type]),
    )
    .flatMap((func) =>
      Array.from({ length: func.params.length > 0 ? callsPerExport : 1 }, (_, round) => ({
        func,
        args: func.params.map((type) => argument(type, round)),
      })),
    );
}

const ranOut = ({ timedOut, trap }: Ending) => timedOut === true || trap?.kinds[0] === "stack";

type Observation = Execution & { guest: Guest };

export function check(
  reactor: Reactor,
  input: Input,
  options: CheckOptions,
  emit: (event: Event) => void,
): CheckResult {
  const { seed = 1, timeout = 10_000 } = options;
  const outline = runnableOutline(reactor, input);
  const plain: Input = { ...input, params: { ...input.params, level: 0 } };
  const observe = (calls: Call[], engine: (job: Job) => Execution): Observation => {
    const guest = new Guest(input, options, randomFrom(seed));
    return { guest, ...engine({ outline, calls, system: guest.system, state: true }) };
  };

  const notes: string[] = [];
  let calls = entryCalls(input, outline, options);
  if (!calls) {
    const [setUp, tried] = [initializer(outline), libraryCalls(outline, randomFrom(seed))];
    const { endings } = observe([...setUp, ...tried], (job) => interpret(reactor, plain, job, screeningTimeout));
    const long = tried.filter(
      (call, i) => call.args.length > 0 && ranOut(endings[1 + setUp.length + i] ?? { results: [] }),
    );
    calls = [...setUp, ...tried.filter((call) => !long.includes(call))];
    if (long.length > 0)
      notes.push(`${long.length} of ${tried.length} calls were left out: they ran too long or too deep`);
  }

  const reportProgress = (done: number) => emit({ progress: { done, total: 4 } });
  reportProgress(0);
  const reference = observe(calls, (job) => interpret(reactor, plain, job, timeout));
  const unfinished = calls.length === 0 && !outline.hasStart ? "there was nothing to call" : whyUnfinished(reference);
  const engines: EngineReport[] = [
    {
      engine: "interpreter",
      optimized: false,
      verdict: unfinished ? "inconclusive" : "reference",
      details: unfinished ? [unfinished] : notes,
    },
  ];
  /** Adds an engine, which is prepared as a module, as the input for the interpreter, or as the reason to skip it. */
  const compare = (engine: Engine, optimized: boolean, prepare: () => WebAssembly.Module | Input | string) => {
    reportProgress(engines.length);
    const program = unfinished ? "there is nothing to compare it with" : prepare();
    if (typeof program === "string") return engines.push({ engine, optimized, verdict: "skipped", details: [program] });
    const seen = observe(calls, (job) =>
      program instanceof WebAssembly.Module ? execute(program, job) : interpret(reactor, input, job, timeout),
    );
    const anyTrapKind = engine === "javascript" && optimized;
    return engines.push({ engine, optimized, ...judge(outline, calls, reference, seen, anyTrapKind) });
  };
  compare("interpreter", true, () => input);
  compare("javascript", false, () => {
    const [binary] = reactor.call("assemble", input).files;
    return binary ? (obstacle(calls) ?? load(binary)) : "the input is not WebAssembly";
  });
  compare("javascript", true, () => obstacle(calls) ?? loadOptimized(reactor, input));

  // An engine that takes the input should take the output.
  const [asWritten, output] = [engines[2], engines[3]];
  if (asWritten?.verdict !== "skipped" && output?.details[0]?.startsWith(refusal)) output.verdict = "mismatch";
  const verdict =
    (["mismatch", "inconclusive"] as const).find((bad) => engines.some((e) => e.verdict === bad)) ?? "equal";
  return { verdict, calls: calls.length, engines };
}

function whyUnfinished({ endings }: Execution): string | undefined {
  const ending = endings.find(ranOut);
  return ending && `it ran out of ${ending.timedOut ? "time" : "stack"}`;
}

/** Compares what an engine did with what the reference did. With anyTrapKind, "unreachable" may stand for any trap. */
export function judge(
  outline: Outline,
  calls: Call[],
  want: Observation,
  got: Observation,
  anyTrapKind: boolean,
): Pick<EngineReport, "verdict" | "details"> {
  for (const [i, expected] of want.endings.entries()) {
    const [actual, call] = [got.endings[i], calls[i - 1]];
    if (!actual || ranOut(actual))
      return { verdict: "inconclusive", details: [whyUnfinished(got) ?? "it stopped early"] };
    if (!endAlike(expected, actual, anyTrapKind)) {
      const [what, types] = call
        ? [`${call.func.name}(${formatValues(call.func.params, call.args)})`, call.func.results]
        : ["setting up", []];
      return {
        verdict: "mismatch",
        details: [`${what}: expected ${formatEnding(types, expected)}, got ${formatEnding(types, actual)}`],
      };
    }
  }
  const details: string[] = [];
  const compare = (what: string, a: Uint8Array | undefined, b: Uint8Array | undefined, allowNaNs = false) => {
    const at = a && b ? firstDifference(a, b, allowNaNs) : 0;
    if (at >= 0)
      details.push(a && b ? `${what} differs from byte ${at}` : `${what} is ${b ? "unexpected" : "missing"}`);
  };
  for (const stream of ["stdout", "stderr"] as const)
    compare(stream, want.guest.output[stream].bytes, got.guest.output[stream].bytes);
  const [wantFiles, gotFiles] = [new Map(want.guest.root.files()), new Map(got.guest.root.files())];
  for (const path of new Set([...wantFiles.keys(), ...gotFiles.keys()]))
    compare(`the file ${path}`, wantFiles.get(path), gotFiles.get(path));
  for (const [i, memory] of want.memories.entries())
    compare(`the memory "${exportsOf(outline, "memory")[i]?.name}"`, memory, got.memories[i], true);
  for (const [i, { name, type }] of exportsOf(outline, "global").entries()) {
    const [a, b] = [want.globals[i], got.globals[i]];
    // The interpreter gives the bits of a reference, which mean nothing elsewhere.
    if (a !== undefined && b !== undefined && !type.endsWith("ref") && !Object.is(a, b)) {
      details.push(`the global "${name}": expected ${formatValue(type, a)}, got ${formatValue(type, b)}`);
    }
  }
  return { verdict: details.length > 0 ? "mismatch" : "equal", details };
}

function endAlike(want: Ending, got: Ending, anyTrapKind: boolean): boolean {
  if (want.trap && got.trap) {
    const { kinds } = got.trap;
    return (
      kinds.length === 0 ||
      (anyTrapKind && kinds[0] === "unreachable") ||
      want.trap.kinds.some((kind) => kinds.includes(kind))
    );
  }
  return (
    !want.trap &&
    !got.trap &&
    want.exitCode === got.exitCode &&
    want.results.every((value, i) => Object.is(value, got.results[i]))
  );
}

const formatValues = (types: ValueType[], values: Value[]) =>
  values.map((v, i) => formatValue(types[i] ?? "i32", v)).join(", ");

function formatEnding(types: ValueType[], { results, trap, exitCode }: Ending): string {
  if (trap) return `a trap (${trap.message})`;
  return exitCode === undefined ? formatValues(types, results) || "a return" : `exit status ${exitCode}`;
}

/** Returns -1 if there is none. With allowNaNs, one aligned, quiet NaN is as good as another. */
function firstDifference(a: Uint8Array, b: Uint8Array, allowNaNs: boolean): number {
  const size = Math.min(a.length, b.length);
  const views = [viewOf(a), viewOf(b)];
  // The exponent and the quiet bit lie in the top two bytes of a float.
  const bothHave = (top: number, mask: number) =>
    top + 2 <= size && views.every((v) => (v.getUint16(top, true) & mask) === mask);
  const inNaN = (at: number) => bothHave(at - (at % 4) + 2, 0x7fc0) || bothHave(at - (at % 8) + 6, 0x7ff8);
  for (let at = 0; at < size; at++) if (a[at] !== b[at] && !(allowNaNs && inNaN(at))) return at;
  return a.length === b.length ? -1 : size;
}
