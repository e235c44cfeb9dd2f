// The two views of machine code: the CPUs side by side, and the live ranges of one.

import type { Explanation, LiveRange } from "sinter-compiler";
import { type Analysis, type CPU, cpus } from "../analysis.js";
import { count, h, hueOf, key } from "../dom.js";
import { assemblyRules } from "../languages.js";
import { listing } from "./listing.js";

export function assemblyView({ byCPU }: Analysis): HTMLElement[] {
  const columns = cpus.map((cpu) => {
    const { assembly = [], codeSize = 0 } = byCPU[cpu] ?? {};
    const instructions = assembly.filter(({ bytes }) => bytes).length;
    const sizes = `${count(instructions, "instruction")} · ${count(codeSize, "byte")}`;
    const caption = h("div.caption", {}, h("strong.grow", {}, cpu), sizes);
    return h("div.column", {}, caption, listing(cpu, assembly, assemblyRules));
  });
  return [h("div.columns", {}, ...columns)];
}

function bar(range: LiveRange, lane: number, from: number, to: number): HTMLElement {
  const [start, end] = [Math.max(range.start, from), Math.min(range.end, to)];
  const reads = range.reads.filter((line) => from <= line && line < to);
  const element = h(
    "div.range",
    {
      title: `v${range.value}: ${range.type} in ${range.place}`,
      style: `--lane: ${lane}; --start: ${start - from}; --length: ${end - start}; --hue: ${hueOf(range.value)}`,
    },
    ...reads.map((line) => h("i", { style: `--at: ${line + 0.5 - start}` })),
  );
  element.classList.toggle("spilled", range.spilled);
  element.classList.toggle("written", start % 1 !== 0);
  element.dataset.value = String(range.value);
  return element;
}

export function registersView(
  { assembly, ranges }: Explanation,
  target: CPU,
  onTarget: (cpu: CPU) => void,
): HTMLElement[] {
  const places = new Map(ranges.map(({ place, spilled }) => [place, spilled]));
  const lanes = new Map([...places.keys()].map((place, lane) => [place, lane]));
  const chart = listing(`Live ranges on ${target}`, assembly, assemblyRules, (chunk, from, to) => {
    const visible = ranges.filter(({ start, end }) => start < to && end > from);
    chunk.append(h("div.lanes", {}, ...visible.map((range) => bar(range, lanes.get(range.place) ?? 0, from, to))));
  });
  const registers = [...places.values()].filter((spilled) => !spilled).length;
  const widest = assembly.reduce((most, { text }) => Math.max(most, text.length), 0);
  chart.classList.add("chart");
  chart.style.cssText = `--lanes: ${lanes.size}; --registers: ${registers}; --columns: ${widest}`;
  const names = [...places].map(([place, spilled]) =>
    h(spilled ? "span.spilled" : "span", { title: place }, place.replace(/^spill/, "")),
  );
  chart.firstElementChild?.prepend(h("div.places", {}, ...names));
  chart.onpointerover = ({ target }) => {
    const value = (target as HTMLElement).closest<HTMLElement>(".range")?.dataset.value;
    for (const range of chart.querySelectorAll<HTMLElement>(".range")) {
      range.classList.toggle("other", value !== undefined && range.dataset.value !== value);
    }
  };

  const choices = cpus.map((cpu) =>
    h(
      "button",
      { type: "button", id: `cpu-${cpu}`, ariaPressed: String(cpu === target), onclick: () => onTarget(cpu) },
      cpu,
    ),
  );
  const spilled = new Set(ranges.filter(({ place }) => place.startsWith("spill")).map(({ value }) => value)).size;
  const caption = h(
    "div.caption",
    {},
    h("div.segments", { role: "group", ariaLabel: "CPU" }, ...choices),
    h(
      "span.grow",
      {},
      `${count(registers, "register")} · ${spilled > 0 ? `${count(spilled, "value")} spilled` : "no spills"}`,
    ),
    key("write", "written"),
    key("read", "read"),
    key("stack", "on the stack"),
  );
  return [caption, chart];
}
