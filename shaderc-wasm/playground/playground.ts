// Holds the state, compiles it when it changes, and hands the outcome to the panes.

import { Address } from "./address.js";
import type { Compiler } from "./compiler/client.js";
import type { Outcome } from "./compiler/outcome.js";
import { byId, messageOf } from "./dom.js";
import { EXAMPLES, stateOf } from "./examples.js";
import { openFiles, watchForFiles } from "./files.js";
import { Preview } from "./preview/preview.js";
import { showReflection } from "./reflection/view.js";
import { BLANK, type State } from "./state.js";
import { ExamplePicker } from "./views/examples.js";
import { copy, tell } from "./views/notice.js";
import { OutputPane, showStatus } from "./views/output.js";
import { SourcePane } from "./views/source.js";

/** How long typing must pause before the source is compiled. */
const PAUSE_MS = 120;

export class Playground {
  readonly #compiler: Compiler;
  readonly #address = new Address();
  readonly #main = byId("main", HTMLElement);
  readonly #source = new SourcePane((change) => this.#change(change));
  readonly #output: OutputPane;
  readonly #preview = new Preview((uniforms) => this.#keep({ uniforms }));
  readonly #examples = new ExamplePicker(
    (example) => void this.#take(stateOf(example, this.#compiler)),
  );
  #state = BLANK;
  /** Counts the changes that need compiling, so that an outcome that is out of date is dropped. */
  #edition = 0;
  #isCompiling = false;
  #timer: number | undefined;

  constructor(compiler: Compiler, targets: string[]) {
    this.#compiler = compiler;
    this.#output = new OutputPane(targets, (change) => this.#change(change));
    watchForFiles((files) => void this.#take(openFiles(files, this.#state, compiler)));
    byId("share", HTMLButtonElement).onclick = () => this.#share();
    addEventListener("popstate", () => void this.openAddress());
  }

  /** Shows what the page's address holds, or else the first example. */
  async openAddress(): Promise<void> {
    const linked = await this.#address.read().catch(() => {
      tell("This link is damaged or cut short, so here is an example instead.", "trouble");
    });
    this.#open(linked ?? (await stateOf(EXAMPLES[0], this.#compiler)));
  }

  /** Only another shader restarts the editor, and its undo history. */
  async #take(coming: Promise<State | Pick<State, "includes">>): Promise<void> {
    try {
      const next = await coming;
      if ("input" in next) {
        this.#open(next);
        this.#address.advance(next);
      } else {
        this.#change(next);
      }
    } catch (error) {
      tell(messageOf(error), "trouble");
    }
  }

  #open(state: State): void {
    this.#state = state;
    this.#examples.show(state.name);
    this.#source.open(state);
    this.#output.open(state);
    this.#preview.open(state.uniforms);
    showReflection(undefined);
    this.#compileAfter(0);
  }

  #keep(change: Partial<State>): void {
    this.#state = { ...this.#state, ...change };
    this.#address.follow(this.#state);
  }

  #change(change: Partial<State>): void {
    this.#keep(change);
    const isTyped = "input" in change || "defines" in change || "flags" in change;
    this.#compileAfter(isTyped ? PAUSE_MS : 0);
  }

  #compileAfter(milliseconds: number): void {
    this.#edition++;
    this.#main.ariaBusy = "true";
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => void this.#compile(), milliseconds);
  }

  /** Only one job is ever with the worker, so a slow one builds no queue. */
  async #compile(): Promise<void> {
    if (this.#isCompiling) return;
    this.#isCompiling = true;
    const edition = this.#edition;
    try {
      const outcome = await this.#compiler.call("build", this.#state);
      if (edition === this.#edition) this.#show(outcome);
    } catch (error) {
      this.#main.classList.add("failed");
      showStatus(`The page failed: ${messageOf(error)}`, "error");
    }
    this.#isCompiling = false;
    if (edition === this.#edition) this.#main.ariaBusy = "false";
    else this.#compileAfter(0);
  }

  #show(outcome: Outcome): void {
    const { entry, profile, outputs } = outcome;
    const wantedEntry = this.#state.wantedEntry || entry;
    const wantedProfile = this.#state.wantedProfile || profile;
    this.#state = { ...this.#state, entry, profile, wantedEntry, wantedProfile };
    const output =
      outputs.find(({ label }) => label === this.#state.output) ??
      outputs.find(({ reflection }) => reflection?.entry_points[0]?.stage === "fragment") ??
      outputs[0];
    this.#main.classList.toggle("failed", !output);
    this.#source.show(this.#state, outcome);
    this.#output.show(this.#state, outcome, output);
    if (!output) return;
    showReflection(output.reflection);
    this.#preview.show(output.preview);
  }

  async #share(): Promise<void> {
    const link = await this.#address.link(this.#state);
    if (link === undefined) tell("This shader is too large for a link.", "trouble");
    else await copy(link, "link");
  }
}
