// Runs the program, and then checks that the engines agree on it.

import { type CheckResult, Compiler, type Export, formatValue, type Outline, type RunResult } from "sinter-compiler";
import { byId, h, messageOf } from "./dom.js";
import { optionsOf, type State } from "./state.js";
import { Work } from "./status.js";

/** How long the interpreter may take, in milliseconds. */
const checkTimeout = 4000;
/** How much of the end of a guest's output stays on the page, in characters. */
const maxOutput = 100_000;

type Func = Extract<Export, { kind: "func" }>;

function signatureOf(func: Func, isCommand: boolean): string {
  if (isCommand) return `${func.name} (command)`;
  return `${func.name}(${func.params.join(", ")})${func.results.length > 0 ? ` -> ${func.results.join(", ")}` : ""}`;
}

/** Splits at spaces, but not within double quotes. */
const wordsOf = (text: string) => (text.match(/(?:"[^"]*"?|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ""));

export class Runner {
  readonly #compiler = new Compiler();
  readonly #entry = byId<HTMLSelectElement>("entry");
  readonly #args = byId<HTMLInputElement>("args");
  readonly #stdin = byId<HTMLTextAreaElement>("stdin");
  readonly #button = byId<HTMLButtonElement>("run");
  readonly #console = byId("console");
  readonly #agreement = byId("agreement");
  #outline: Outline | undefined;
  #work: Work | undefined;

  constructor(
    readonly state: () => State,
    change: (fields: Partial<State>) => void,
  ) {
    this.#entry.onchange = () => change({ entry: this.#entry.value });
    this.#args.oninput = () => change({ args: this.#args.value });
    this.#stdin.oninput = () => change({ stdin: this.#stdin.value });
    (this.#button.form as HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      if (this.#work) this.#work.abort();
      else this.run();
    };
  }

  #funcs = () => this.#outline?.exports.filter((e) => e.kind === "func") ?? [];

  #isCommand = ({ name }: Func) => name === this.#outline?.command;

  #chosen(): Func | undefined {
    const funcs = this.#funcs();
    return funcs.find(({ name }) => name === this.state().entry) ?? funcs.find(this.#isCommand) ?? funcs[0];
  }

  setOutline(outline: Outline | undefined): void {
    if (JSON.stringify(outline) === JSON.stringify(this.#outline) && this.#entry.length > 0) return;
    this.#outline = outline;
    const options = this.#funcs().map((func) => new Option(signatureOf(func, this.#isCommand(func)), func.name));
    if (options.length === 0)
      options.push(new Option(outline?.hasStart ? "the start function" : "nothing is exported"));
    this.#entry.replaceChildren(...options);
    this.render();
  }

  render(): void {
    const [func, { args, stdin }] = [this.#chosen(), this.state()];
    if (func) this.#entry.value = func.name;
    if (this.#stdin.value !== stdin) this.#stdin.value = stdin;
    this.#args.disabled = !func || (!this.#isCommand(func) && func.params.length === 0);
    const shown = this.#args.disabled ? "" : args;
    if (this.#args.value !== shown) this.#args.value = shown;
    this.#args.placeholder = !func || this.#isCommand(func) ? "arguments" : func.params.join(" ");
    byId("stdin-box").hidden = !this.#outline?.imports.some(({ name }) => name === "fd_read");
    this.#button.disabled = !this.#work && !func && !this.#outline?.hasStart;
    this.#button.textContent = this.#work ? "Stop" : "Run";
  }

  /** Stops and forgets the last run. */
  reset(): void {
    this.#work?.abort();
    this.#work = undefined;
    this.#console.replaceChildren(
      h("p.hint", {}, "Run the optimized code, and check it against the reference interpreter."),
    );
    this.#agreement.replaceChildren();
  }

  /** Says that what is shown is of an earlier program. */
  markStale(isStale: boolean): void {
    for (const part of [this.#console, this.#agreement]) part.classList.toggle("stale", isStale);
  }

  async run(): Promise<void> {
    this.reset();
    const [state, func, work] = [this.state(), this.#chosen(), new Work("Running")];
    const invoke = func && !this.#isCommand(func) ? func.name : undefined;
    const args = this.#args.disabled
      ? []
      : wordsOf(invoke === undefined ? state.args : state.args.replaceAll(",", " "));
    const options = { ...optionsOf(state), invoke, args, stdin: state.stdin, signal: work.signal };
    const output = h("pre");
    this.#work = work;
    this.#console.replaceChildren(output);
    this.markStale(false);
    this.render();
    try {
      const result = await this.#compiler.run(state.source, { ...options, onOutput: this.#printer(output) });
      this.#say(...describeRun(result, invoke === undefined ? undefined : func, args));
      work.label = "Checking against the references";
      const check = await this.#compiler.check(state.source, {
        ...options,
        timeout: checkTimeout,
        onProgress: work.onProgress,
      });
      this.#agreement.replaceChildren(...describeCheck(check));
      this.#say(); // there is now less room
    } catch (error) {
      if (this.#work === work)
        this.#say(work.signal.aborted ? h("p.hint", {}, "Cancelled.") : h("p.bad", {}, messageOf(error)));
    } finally {
      work.end();
      if (this.#work === work) this.#work = undefined;
      this.render();
    }
  }

  #say(...lines: HTMLElement[]): void {
    this.#console.append(...lines);
    this.#console.scrollTop = this.#console.scrollHeight;
  }

  /** Shows output once a frame, however fast it comes. */
  #printer(output: HTMLElement): (text: string) => void {
    let all = "";
    let frame = 0;
    return (text) => {
      all += text;
      if (all.length > 2 * maxOutput) all = `…${all.slice(-maxOutput)}`;
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => {
        output.textContent = all;
        this.#say();
      });
    };
  }
}

function describeRun({ results, trap, exitCode }: RunResult, func: Func | undefined, args: string[]): HTMLElement[] {
  if (trap) {
    const frames = trap.frames
      .slice(0, 10)
      .map(({ func, line }) => h("p.hint", {}, `  in ${func}${line ? `, line ${line}` : ""}`));
    return [h("p.bad", {}, `Trap: ${trap.message}`), ...frames];
  }
  if (!func || results.length < func.results.length || exitCode !== 0) {
    return [h(exitCode === 0 ? "p.hint" : "p.bad", {}, `Exit status ${exitCode}`)];
  }
  const values = func.results.map((type, i) => formatValue(type, results[i] ?? null)).join(", ");
  return [
    h("p.result", {}, `${func.name}(${args.join(", ")}) `, ...(values ? ["= ", h("b", {}, values)] : ["returned"])),
  ];
}

const headlines = { equal: "The engines agree", mismatch: "The engines disagree", inconclusive: "Inconclusive" };
const marks = { reference: "●", equal: "✓", mismatch: "✕", inconclusive: "?", skipped: "–" };

function describeCheck({ verdict, engines }: CheckResult): HTMLElement[] {
  const items = engines.map(({ engine, optimized, verdict, details }) =>
    h(
      `li.${verdict}`,
      { title: verdict },
      h("span.mark", { ariaLabel: verdict, role: "img" }, marks[verdict]),
      `${engine === "interpreter" ? "Interpreter" : "This browser"}, ${optimized ? "optimized" : "as written"}`,
      details.length > 0 && h("small", {}, details.join("; ")),
    ),
  );
  return [h(`strong.${verdict}`, {}, headlines[verdict]), h("ul", {}, ...items)];
}
