// Keeps the state in the page's address, so that a reload or the Back button loses nothing.
//
// Compressing takes time, which a page that is left does not get. So what the address still lacks then
// is put in the tab's storage as a draft, under the key of its entry in the history.

import { fromFragment, fromJson, toFragment, toJson } from "./link.js";
import type { State } from "./state.js";
import { tell } from "./views/notice.js";

/** Safari allows 100 changes of the address in 30 seconds. */
const PAUSE_MS = 400;

export class Address {
  /** The key of the entry that is shown, which is also its `history.state`. */
  #entry = "";
  #timer: number | undefined;
  #unwritten: State | undefined;
  #hasWarned = false;
  /** Writes must not overtake one another. */
  #writes: Promise<unknown> = Promise.resolve();

  constructor() {
    addEventListener("pagehide", () => this.#keepDraft());
  }

  /** Turns to the browser's entry. Gives nothing if that holds no state, and throws if it is damaged. */
  async read(): Promise<State | undefined> {
    this.#turnTo(typeof history.state === "string" ? history.state : newKey());
    history.replaceState(this.#entry, "");
    const draft = withStorage((storage) => storage.getItem(this.#entry));
    if (!draft) return location.hash ? fromFragment(location.hash) : undefined;
    const state = fromJson(draft);
    this.follow(state);
    return state;
  }

  /** Notes a small change, together with those that soon follow it. */
  follow(state: State): void {
    this.#unwritten = state;
    this.#timer ??= window.setTimeout(() => {
      if (this.#unwritten) void this.#write(this.#unwritten);
    }, PAUSE_MS);
  }

  /** Starts a new entry of the history, for another shader. */
  advance(state: State): void {
    this.#turnTo(newKey());
    history.pushState(this.#entry, "");
    void this.#write(state);
  }

  /** Gives nothing if the state is too large for a link. */
  async link(state: State): Promise<string | undefined> {
    return (await this.#write(state)) ? location.href : undefined;
  }

  #turnTo(entry: string): void {
    this.#keepDraft();
    this.#stopTimer();
    this.#entry = entry;
    this.#unwritten = undefined;
    this.#hasWarned = false;
  }

  #keepDraft(): void {
    const state = this.#unwritten;
    if (state) withStorage((storage) => storage.setItem(this.#entry, toJson(state)));
  }

  #stopTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #write(state: State): Promise<boolean> {
    this.#stopTimer();
    this.#unwritten = state;
    const entry = this.#entry;
    const written = this.#writes.then(async () => {
      const fragment = await toFragment(state);
      if (entry !== history.state) return false;
      history.replaceState(entry, "", fragment ?? location.pathname + location.search);
      if (fragment === undefined) this.#warn();
      else this.#settle(state);
      return fragment !== undefined;
    });
    this.#writes = written.catch(() => false);
    return written;
  }

  #settle(written: State): void {
    if (this.#unwritten === written) this.#unwritten = undefined;
    withStorage((storage) => storage.removeItem(this.#entry));
    this.#hasWarned = false;
  }

  #warn(): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    tell("This shader is too large for the page's address, so a reload may lose it.", "trouble");
  }
}

function newKey(): string {
  return `shaderc-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
}

/** The storage may be full or forbidden, and then there is only the address. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
