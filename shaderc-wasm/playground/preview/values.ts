// The value of each uniform: what the user set, or else what the source or the preview gives it.

import type { State } from "../state.js";
import type { Field } from "./fields.js";

export class Values {
  seconds = 0;
  readonly #size: [number, number];
  readonly #set: Map<string, number[]>;

  constructor(size: [number, number], set: State["uniforms"]) {
    this.#size = size;
    this.#set = new Map(Object.entries(set));
  }

  of({ path, role, initial }: Field): number[] {
    if (role === "time") return [this.seconds];
    const set = this.#set.get(path);
    if (set?.length === initial.length) return set;
    return role === "resolution" ? this.#size : initial;
  }

  set({ path }: Field, numbers: number[]): void {
    this.#set.set(path, numbers);
  }

  reset(): void {
    this.#set.clear();
  }

  toState(): State["uniforms"] {
    return Object.fromEntries(this.#set);
  }
}
