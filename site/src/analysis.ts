// Keeps the compiler's account of the program up to date with the state.

import { type Explanation, type Outline, SinterError } from "sinter-compiler";
import { compiler } from "./compiler.js";
import { optionsOf, type State } from "./state.js";
import { Work } from "./status.js";

export const cpus = ["amd64", "arm64"] as const;
export type CPU = (typeof cpus)[number];

export interface Analysis {
  outline: Outline;
  /** For the state's CPU. */
  explanation: Explanation;
  /** For each CPU that the view needs. */
  byCPU: Partial<Record<CPU, Explanation>>;
  hasGraphs: boolean;
  milliseconds: number;
}

const needsGraphs = ({ view }: State) => view === "flow" || view === "regions";
const cpusOf = ({ view, target }: State) => (view === "assembly" ? cpus : [target]);

const choicesOf = (state: State) => JSON.stringify([optionsOf(state), state.func, state.target]);
const sameWork = (a: State, b: State) => a.source === b.source && choicesOf(a) === choicesOf(b);

function serves({ state, analysis }: { state: State; analysis: Analysis }, wanted: State): boolean {
  const hasViews = cpusOf(wanted).every((cpu) => analysis.byCPU[cpu]) && (analysis.hasGraphs || !needsGraphs(wanted));
  return sameWork(state, wanted) && hasViews;
}

/** Work that is out of date is left to finish for this many milliseconds, since stopping it means a new worker. */
const patience = 1000;

export class Analyst {
  #latest: { state: State; analysis: Analysis } | undefined;
  #wanted: State | undefined;
  #work: Work | undefined;
  #impatience: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly onResult: (analysis: Analysis, isNew: boolean) => void,
    readonly onFailure: (error: unknown, wasCancelled: boolean) => void,
  ) {}

  /** Leads to a call of onResult or onFailure, unless another request comes first. */
  request(state: State): void {
    const isOtherWork = this.#wanted !== undefined && !sameWork(this.#wanted, state);
    this.#wanted = state;
    if (this.#work) {
      if (isOtherWork) this.#impatience ??= setTimeout(() => this.#work?.abort(), patience);
    } else if (this.#latest && serves(this.#latest, state)) this.onResult(this.#latest.analysis, false);
    else this.#start(state);
  }

  async #start(state: State): Promise<void> {
    const work = new Work(`Compiling ${state.name}`);
    this.#work = work;
    const [outcome] = await Promise.allSettled([this.#analyse(state, work)]);
    work.end();
    clearTimeout(this.#impatience);
    this.#work = this.#impatience = undefined;
    if (outcome.status === "fulfilled") this.#latest = { state, analysis: outcome.value };
    const wanted = this.#wanted ?? state;
    if (outcome.status === "fulfilled" && serves({ state, analysis: outcome.value }, wanted))
      this.onResult(outcome.value, true);
    else if (wanted !== state) this.request(wanted);
    else if (outcome.status === "rejected") this.onFailure(outcome.reason, work.signal.aborted);
  }

  async #analyse(state: State, { signal }: Work): Promise<Analysis> {
    const started = performance.now();
    const options = { ...optionsOf(state), signal };
    const hasGraphs = needsGraphs(state);
    const explain = (target: CPU, func: State["func"]): Promise<Explanation> =>
      compiler
        .explain(state.source, { ...options, target, graphs: hasGraphs, func: func === "" ? undefined : func })
        .catch((error) => {
          // An edit may have renamed the function.
          if (func !== "" && error instanceof SinterError && error.kind === "usage") return explain(target, "");
          throw error;
        });
    // All are asked for at once, so that the worker goes on while the page is busy with the keystroke.
    const targets = cpusOf(state);
    const [outline, ...explanations] = await Promise.all([
      compiler.outline(state.source, options),
      ...targets.map((cpu) => explain(cpu, state.func)),
    ]);
    const byCPU: Analysis["byCPU"] = Object.fromEntries(targets.map((cpu, i) => [cpu, explanations[i]]));
    const explanation = byCPU[state.target] as Explanation;
    return { outline, explanation, byCPU, hasGraphs, milliseconds: performance.now() - started };
  }
}
