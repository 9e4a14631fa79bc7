// Makes and finds elements. A string that is given here is always text, never markup.

type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} named ${id}`);
  return found;
}

export interface Choice {
  value: string;
  label: string;
}

/** Leaves the list alone if it is the same, since changing it closes it. */
export function setChoices(select: HTMLSelectElement, choices: Choice[], value: string): void {
  const shown = [...select.options].map(({ value, label }) => ({ value, label }));
  if (JSON.stringify(shown) !== JSON.stringify(choices)) {
    select.replaceChildren(...choices.map(({ value, label }) => new Option(label, value)));
  }
  select.value = value;
}

/** Shows or hides a control together with its label. */
export function showLabelled(control: HTMLElement, isShown: boolean): void {
  control.closest("label")?.toggleAttribute("hidden", !isShown);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
