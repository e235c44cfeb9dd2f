import { diffArrays } from "diff";
import type { Line, Remark, Step } from "sinter-compiler";
import { h } from "../dom.js";
import { irRules } from "../languages.js";
import { listing, originOf, type Row } from "./listing.js";

const summaries: Record<string, string> = {
  read: "The function in SSA form, as its front end made it.",
  simplify: "Folds, propagates and inlines, in one walk.",
  rvsdg: "Lifts loop nests into regions, to hoist, unswitch and unroll.",
  dse: "Drops stores that nothing reads, and feeds loads from stores.",
  cleanup: "Simplifies again, if there is anything new.",
  lower: "Spells out memories, globals, tables and checks for a CPU.",
};

/** Each pass numbers values and blocks anew, so lines are compared without those numbers. */
const essence = ({ text, offset }: Line) => `${offset} ${text.replace(/%\d+|\bb\d+/g, "_")}`;

/** Returns undefined if the two have too little in common to be compared quickly. */
function changes(before: Line[], after: Line[]): Row[] | undefined {
  let [old, now] = [0, 0];
  return diffArrays(before.map(essence), after.map(essence), { timeout: 300 })?.flatMap(({ added, removed, count }) => {
    const rows: Row[] = removed ? before.slice(old, old + count) : after.slice(now, now + count);
    old += added ? 0 : count;
    now += removed ? 0 : count;
    return added || removed ? rows.map((row): Row => ({ ...row, change: added ? "added" : "removed" })) : rows;
  });
}

const maxRemarks = 200;
let showsRemoved = true;

export function passView(step: Step, before: Step | undefined, remarks: Remark[]): HTMLElement[] {
  const rows = before && changes(before.lines, step.lines);
  const total = (change: Row["change"]) => rows?.filter((row) => row.change === change).length ?? 0;
  const list = () => listing(`The IR after ${step.pass}`, showsRemoved && rows ? rows : step.lines, irRules);
  let code = list();
  const toggle = h("input", { type: "checkbox", checked: showsRemoved });
  toggle.onchange = () => {
    showsRemoved = toggle.checked;
    const old = code;
    code = list();
    old.replaceWith(code);
  };
  const tally = [h("b.fewer", {}, `+${total("added")}`), h("b.bad", {}, `−${total("removed")}`)];
  const verdict = !rows
    ? "Too many changes to show"
    : total("added") + total("removed") === 0
      ? "No change"
      : undefined;
  const caption = h(
    "div.caption",
    {},
    h("span.grow", {}, summaries[step.pass] ?? ""),
    before && (verdict ?? h("label", {}, ...tally, toggle, "Diff")),
  );
  return remarks.length > 0 ? [caption, code, remarkList(remarks)] : [caption, code];
}

function remarkList(remarks: Remark[]): HTMLElement {
  const items = remarks.slice(0, maxRemarks).map((remark) => {
    const item = h(
      "li",
      {},
      h(remark.applied ? "span.tag.applied" : "span.tag", {}, remark.applied ? "done" : "declined"),
      h("span.grow", {}, remark.message),
      h("small", {}, `${remark.pass} · ${remark.line ? `line ${remark.line}` : `0x${remark.offset.toString(16)}`}`),
    );
    item.dataset.origin = String(originOf(remark) ?? "");
    return item;
  });
  if (remarks.length > maxRemarks) items.push(h("li", {}, `and ${remarks.length - maxRemarks} more`));
  return h("ul.remarks", { ariaLabel: "Remarks", tabIndex: 0 }, ...items);
}
