import type { Diagnostic } from "./diagnostics.js";
import type { EffectReflection } from "./effect-reflection.js";
import type { PipelineReflection, Reflection } from "./reflection.js";

/** The output for one shader. */
export interface Code {
  /** The bytes of the file that the command would write. They have their buffer to themselves. */
  code: Uint8Array<ArrayBuffer>;
  /** The same as a string, if the target is text. */
  text: string | undefined;
}

/** What is known of the input when there is output. */
export interface Report {
  warnings: Diagnostic[];
  /** The files that were included, each once, in the order first read. */
  includedFiles: string[];
}

/** A shader that compiled. */
export interface Compiled extends Code, Report {
  /** What it needs from its host, if the option `reflect` asked for that. */
  reflection?: Reflection;
}

/** Stages that fit together. */
export interface Pipeline extends Report {
  /** In the order in which they were given. */
  stages: Code[];
  reflection: PipelineReflection;
}

/** An effect that compiled. */
export interface Effect extends Report {
  /** The code of each of `reflection.modules`. */
  modules: Code[];
  reflection: EffectReflection;
}

/** A function that looks like an entry point. */
export interface Candidate {
  name: string;
  /** How the profile starts that its attributes or semantics call for, if they say. */
  stage: "vs" | "hs" | "ds" | "gs" | "ps" | "cs" | null;
}

/** What a file holds. */
export type Contents = { kind: "source"; text: string } | { kind: "bytecode" | "spirv" };
