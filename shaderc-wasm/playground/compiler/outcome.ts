// What the worker tells the page about a job.

import type { Candidate, Diagnostic, Reflection } from "shaderc-wasm";

export interface Outcome {
  kind: "source" | "bytecode" | "spirv";
  /** The listing of an input that is not text. */
  listing?: string;
  /** Absent while the source does not parse. */
  entries?: Candidate[];
  /** The entry point and the profile that were used. */
  entry: string;
  profile: string;
  diagnostics: Message[];
  /** None if there is an error, and several for an effect. */
  outputs: Output[];
}

export interface Message extends Diagnostic {
  /** Where it is in the text of the source, if it is there. */
  place?: Place | undefined;
}

export interface Place {
  line: number;
  column: number;
  length: number;
}

export interface Output {
  label: string;
  file: string;
  code: Uint8Array<ArrayBuffer>;
  /** The code, or its listing. */
  text: string;
  reflection: Reflection | undefined;
  /** What the preview draws, or why it has nothing to draw. */
  preview: Drawable | string;
}

/** Shaders in GLSL ES 3.00. Only a pass of an effect brings its own vertex shader. */
export interface Drawable {
  vertex: WebShader | undefined;
  pixel: WebShader;
}

export interface WebShader {
  text: string;
  reflection: Reflection;
}
