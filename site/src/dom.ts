type Child = Node | string | false | undefined;

/** Makes an element from "tag.class.class". Strings become text, never markup. */
export function h<K extends keyof HTMLElementTagNameMap>(
  spec: K | `${K}.${string}`,
  properties: Partial<Omit<HTMLElementTagNameMap[K], "style">> & { style?: string } = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const [tag, ...classes] = spec.split(".");
  const element = Object.assign(document.createElement(tag as K), properties);
  if (classes.length > 0) element.className = classes.join(" ");
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export const button = (label: string, onclick: () => void, title = "") =>
  h("button", { type: "button", onclick, title }, label);

export const notice = (...children: Child[]) => h("div.notice", {}, ...children);

/** An entry of a legend. */
export const key = (kind: string, label: string) => h("span.key", {}, h(`i.${kind}`), label);

/** Lets the arrow keys go from one of a container's buttons to the next, and press it. */
export function arrowKeys(container: HTMLElement): void {
  container.addEventListener("keydown", (event) => {
    const buttons = [...container.querySelectorAll<HTMLElement>("button:enabled")];
    const at = buttons.indexOf(event.target as HTMLElement);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    const next = buttons.at(to % buttons.length);
    next?.focus();
    next?.click();
  });
}

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Gives neighbouring numbers hues that are far apart. */
export const hueOf = (n: number) => Math.round((n * 137.5) % 360);
