// Keeps the state in the page's address, so that a reload or the Back button loses nothing.

import { fromFragment, toFragment } from "./link.js";
import type { State } from "./state.js";

/** Safari allows 100 changes of the address in 30 seconds. */
const PAUSE_MS = 400;

export class Address {
  #timer: number | undefined;
  #unwritten: State | undefined;
  /** Compressing takes time, and writes must not overtake one another. */
  #writes: Promise<unknown> = Promise.resolve();

  /** Gives nothing if the address holds no state, and throws if it is damaged. */
  async read(): Promise<State | undefined> {
    clearTimeout(this.#timer);
    this.#unwritten = undefined;
    return location.hash ? fromFragment(location.hash) : undefined;
  }

  /** Notes a small change, once the changes pause. */
  follow(state: State): void {
    clearTimeout(this.#timer);
    this.#unwritten = state;
    this.#timer = window.setTimeout(() => void this.#write(state, "replaceState"), PAUSE_MS);
  }

  /** Starts a new entry of the history, for another shader. */
  advance(state: State): void {
    if (this.#unwritten) void this.#write(this.#unwritten, "replaceState");
    void this.#write(state, "pushState");
  }

  /** Gives nothing if the state is too large for a link. */
  async link(state: State): Promise<string | undefined> {
    return (await this.#write(state, "replaceState")) ? location.href : undefined;
  }

  #write(state: State, how: "pushState" | "replaceState"): Promise<boolean> {
    clearTimeout(this.#timer);
    this.#unwritten = undefined;
    const written = this.#writes.then(async () => {
      const fragment = await toFragment(state);
      history[how](null, "", fragment ?? location.pathname + location.search);
      return fragment !== undefined;
    });
    this.#writes = written.catch(() => false);
    return written;
  }
}
