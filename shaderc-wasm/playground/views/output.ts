// The right pane: the target, the output, and how the last compilation went.

import type { Outcome, Output } from "../compiler/outcome.js";
import { byId, counted, setChoices, showLabelled } from "../dom.js";
import { Editor } from "../editor/editor.js";
import { languageOf } from "../editor/languages.js";
import { saveFile } from "../files.js";
import type { State } from "../state.js";
import { copy } from "./notice.js";
import { TargetPicker } from "./targets.js";

export class OutputPane {
  readonly #editor = new Editor(byId("output", HTMLElement), "Output");
  readonly #module = byId("module", HTMLSelectElement);
  readonly #flags = byId("flags", HTMLInputElement);
  readonly #copy = byId("copy", HTMLButtonElement);
  readonly #save = byId("save", HTMLButtonElement);
  readonly #targets: TargetPicker;
  /** The target of the text in the editor. */
  #target = "";

  constructor(targets: string[], change: (change: Partial<State>) => void) {
    this.#targets = new TargetPicker(targets, (target) => change({ target }));
    this.#module.onchange = () => change({ output: this.#module.value });
    this.#flags.oninput = () => change({ flags: this.#flags.value });
  }

  /** Starts on another shader. */
  open({ flags }: State): void {
    this.#flags.value = flags;
    this.#editor.show("", "shader");
    showLabelled(this.#module, false);
  }

  /** After an error there is no `output`, and the last one for this target stays, dimmed. */
  show({ target }: State, outcome: Outcome, output: Output | undefined): void {
    this.#targets.show(outcome.kind === "spirv" ? undefined : target);
    this.#flags.disabled = outcome.kind === "spirv";
    this.#copy.disabled = this.#save.disabled = !output;
    showStatus(summary(outcome, output), output ? "good" : "error");
    if (!output && target !== this.#target) this.#editor.show("", "shader");
    this.#target = target;
    if (!output) return;

    const choices = outcome.outputs.map(({ label }) => ({ value: label, label }));
    setChoices(this.#module, choices, output.label);
    showLabelled(this.#module, choices.length > 1);
    this.#editor.show(output.text, languageOf(output.file));
    this.#copy.onclick = () => copy(output.text, "output");
    this.#save.onclick = () => saveFile(output.file, output.code);
    this.#save.title = output.file;
  }
}

export function showStatus(text: string, kind: "good" | "error"): void {
  Object.assign(byId("status", HTMLElement), { textContent: text, className: kind });
}

function summary({ diagnostics }: Outcome, output: Output | undefined): string {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (!output) return counted(errors.length, "error");
  const warnings = diagnostics.length > 0 ? `, ${counted(diagnostics.length, "warning")}` : "";
  return counted(output.code.length, "byte") + warnings;
}
