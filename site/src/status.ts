// The line at the foot of the page: what is being done, how far it has got, and a button to cancel it.

import type { Progress } from "sinter-compiler";
import { byId } from "./dom.js";

const text = byId("status");
const bar = byId<HTMLProgressElement>("progress");
const cancel = byId("cancel");

/** Work that is over within this many milliseconds never shows. */
const grace = 400;

const shown = new Set<Work>();
let message = text.textContent;

function render(): void {
  const work = [...shown].at(-1);
  text.textContent = work ? `${work.label}…` : message;
  bar.hidden = cancel.hidden = !work;
  document.body.classList.toggle("working", work !== undefined);
  if (work?.progress) bar.value = work.progress.done / work.progress.total;
  else bar.removeAttribute("value");
}

cancel.onclick = () => {
  for (const work of shown) work.abort();
  say("Cancelled.");
};

export function say(news: string, isProblem = false): void {
  message = news;
  text.classList.toggle("problem", isProblem);
  render();
}

/** Something in progress. It must be ended. */
export class Work extends AbortController {
  progress: Progress | undefined;
  readonly #timer = setTimeout(() => {
    shown.add(this);
    text.classList.remove("problem");
    render();
  }, grace);

  constructor(public label: string) {
    super();
  }

  readonly onProgress = (progress: Progress) => {
    this.progress = progress;
    render();
  };

  end(): void {
    clearTimeout(this.#timer);
    if (shown.delete(this)) render();
  }
}
