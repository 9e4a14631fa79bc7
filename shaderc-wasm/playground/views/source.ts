// The left pane: the input, the settings that say how to read it, and its messages.

import type { Candidate } from "shaderc-wasm";
import type { Outcome } from "../compiler/outcome.js";
import { byId, element, setChoices } from "../dom.js";
import { Editor } from "../editor/editor.js";
import { entryFor, isEffect, profileFor, PROFILES } from "../profiles.js";
import { BLANK, type State } from "../state.js";
import { showMessages } from "./messages.js";

export class SourcePane {
  readonly #editor = new Editor(byId("source", HTMLElement), "Source");
  readonly #entry = byId("entry", HTMLSelectElement);
  readonly #profile = byId("profile", HTMLSelectElement);
  readonly #defines = byId("defines", HTMLInputElement);
  readonly #change: (change: Partial<State>) => void;
  #entries: Candidate[] = [];
  #state = BLANK;
  #isListed = false;

  constructor(change: (change: Partial<State>) => void) {
    this.#change = change;
    this.#defines.oninput = () => change({ defines: this.#defines.value });
    this.#entry.onchange = () => {
      const chosen = this.#entries.find(({ name }) => name === this.#entry.value);
      const profile = chosen ? profileFor(chosen, this.#state.profile) : this.#state.profile;
      const entry = this.#entry.value;
      change({ entry, profile, wantedEntry: entry, keepsStage: false });
    };
    this.#profile.onchange = () => {
      const profile = this.#profile.value;
      const fitting = entryFor(this.#entries, profile, this.#state.entry);
      const entry = fitting?.name ?? this.#state.entry;
      change({ entry, profile, wantedEntry: entry, wantedProfile: profile, keepsStage: !fitting });
    };
  }

  /** Starts on another shader. */
  open({ input, name, defines }: State): void {
    this.#entries = [];
    this.#isListed = false;
    this.#defines.value = defines;
    byId("source-name", HTMLElement).textContent = name;
    if (typeof input === "string") this.#editor.edit(input, (input) => this.#change({ input }));
    else this.#editor.show("", "listing");
  }

  show(state: State, outcome: Outcome): void {
    this.#state = state;
    this.#entries = outcome.entries ?? this.#entries;
    if (outcome.kind === "source") this.#showSettings(state);
    else this.#showBinary(state, outcome);
    this.#showIncludes(state);
    this.#editor.underline(outcome.diagnostics);
    showMessages(outcome.diagnostics, state.name, (to) => this.#editor.goTo(to));
  }

  #showSettings({ entry, profile }: State): void {
    const names = isEffect(profile) ? [] : this.#entries.map(({ name }) => name);
    if (names.length > 0) offer(this.#entry, names, entry);
    else fix(this.#entry, isEffect(profile) ? "from its passes" : entry || "main");
    offer(this.#profile, PROFILES, profile);
    this.#defines.disabled = false;
  }

  #showBinary({ name }: State, { listing = "", kind, outputs }: Outcome): void {
    if (listing && !this.#isListed) {
      this.#editor.show(listing, "listing");
      this.#editor.skipHeader();
      this.#isListed = true;
    }
    byId("source-name", HTMLElement).textContent = `${name} (listed)`;
    const reflection = outputs[0]?.reflection;
    fix(this.#entry, reflection?.entry_points.map(({ name }) => name).join(", ") ?? "");
    const profile = /^\s*([a-z]s_\d\w+)$/m.exec(listing)?.[1] ?? "";
    fix(this.#profile, kind === "spirv" ? "SPIR-V" : profile);
    this.#defines.disabled = true;
  }

  #showIncludes({ includes }: State): void {
    const list = byId("includes", HTMLUListElement);
    const items = includes.map((file) => {
      const onclick = () => this.#change({ includes: includes.filter((other) => other !== file) });
      const remove = element("button", { onclick, ariaLabel: `Remove ${file.name}` }, "×");
      return element("li", { className: "file" }, file.name, remove);
    });
    list.replaceChildren(...items);
    list.hidden = items.length === 0;
  }
}

function offer(select: HTMLSelectElement, values: string[], chosen: string): void {
  const choices = [...new Set([...values, chosen])].map((value) => ({ value, label: value }));
  setChoices(select, choices, chosen);
  select.disabled = false;
}

/** Shows what the input has already decided. */
function fix(select: HTMLSelectElement, value: string): void {
  offer(select, [], value);
  select.disabled = true;
}
