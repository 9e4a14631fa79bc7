// The choice of a target, as a language and then its version. The names come from the compiler.

import { byId, element, setChoices, showLabelled } from "../dom.js";

interface Language {
  label: string;
  /** The one that is chosen first, if it has several versions. */
  usual?: string;
}

/** In the order shown. A target that is not here comes last, under its own name. */
const LANGUAGES = new Map<string, Language>([
  ["spirv", { label: "SPIR-V" }],
  ["glsl", { label: "GLSL", usual: "glsl450" }],
  ["essl", { label: "GLSL ES", usual: "essl300" }],
  ["wgsl", { label: "WGSL" }],
  ["msl", { label: "Metal" }],
  ["dxbc", { label: "DXBC" }],
  ["ir", { label: "IR" }],
]);

function languageOf(target: string): string {
  return target === "spvasm" ? "spirv" : target.replace(/\d+$/, "");
}

function versionOf(target: string): string {
  if (languageOf(target) === "spirv") return target === "spirv" ? "binary" : "text";
  return target.replace(/^\D+(\d)(\d+)$/, "$1.$2");
}

export class TargetPicker {
  readonly #version = byId("version", HTMLSelectElement);
  readonly #radios = new Map<string, HTMLInputElement>();
  readonly #targets: string[];

  constructor(targets: string[], choose: (target: string) => void) {
    this.#targets = targets;
    this.#version.onchange = () => choose(this.#version.value);
    for (const language of new Set([...LANGUAGES.keys(), ...targets.map(languageOf)])) {
      const first = targets.find((target) => languageOf(target) === language);
      if (first === undefined) continue;
      const { label, usual = first } = LANGUAGES.get(language) ?? { label: language };
      const radio = element("input", {
        type: "radio",
        name: "target",
        onchange: () => choose(usual),
      });
      this.#radios.set(language, radio);
      byId("targets", HTMLElement).append(element("label", {}, radio, label));
    }
  }

  /** Nothing is chosen for an input that is not translated. */
  show(target: string | undefined): void {
    const chosen = target && languageOf(target);
    for (const [language, radio] of this.#radios) {
      radio.checked = language === chosen;
      radio.disabled = target === undefined;
    }
    const versions = this.#targets.filter((other) => languageOf(other) === chosen);
    const choices = versions.map((value) => ({ value, label: versionOf(value) }));
    setChoices(this.#version, choices, target ?? "");
    showLabelled(this.#version, versions.length > 1);
  }
}
