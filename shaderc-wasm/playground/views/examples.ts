// The row of examples above the source.

import { byId, element } from "../dom.js";
import { type Example, EXAMPLES } from "../examples.js";

export class ExamplePicker {
  readonly #buttons = new Map<string, HTMLButtonElement>();

  constructor(choose: (example: Example) => void) {
    for (const example of EXAMPLES) {
      const button = element("button", { onclick: () => choose(example) }, example.label);
      this.#buttons.set(example.name, button);
    }
    byId("examples", HTMLElement).append(...this.#buttons.values());
  }

  /** Marks the example with this file's name, if there is one. */
  show(file: string): void {
    for (const [name, button] of this.#buttons) button.ariaCurrent = String(name === file);
  }
}
