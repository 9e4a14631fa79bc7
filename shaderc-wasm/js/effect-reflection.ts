// The JSON of an effect, format version 1. docs/effects.md explains each key.

import type { PipelineLayout, Reflection } from "./reflection.js";

export interface EffectReflection {
  format_version: 1;
  profile: string;
  parameters: EffectParameter[];
  constants: Annotation[];
  buffers: Annotated[];
  groups: Annotated[];
  techniques: Technique[];
  pipelines: EffectPipeline[];
  modules: { file: string; reflection: Reflection }[];
}

/** Floats that JSON lacks are `"inf"`, `"-inf"` and `"NaN"`. */
export type EffectValue = null | boolean | number | string | EffectValue[];

export interface Annotation {
  name: string;
  type: string;
  value: EffectValue;
}

export interface Annotated {
  name: string;
  annotations: Annotation[];
}

/** A constant, or an expression of parameters that the host works out. */
export type Setting =
  { value: EffectValue; number?: number } | { expression: string; parameter?: string };

export type EffectState = { name: string; index?: number; element?: number } & Setting;

export interface EffectParameter extends Annotated {
  type: string;
  semantic: string | null;
  buffer: string | null;
  shared: boolean;
  default: EffectValue;
  states: EffectState[];
  shaders?: EffectShader[];
}

export interface Technique {
  name: string | null;
  group: string | null;
  ignored: boolean;
  annotations: Annotation[];
  passes: Pass[];
}

export interface Pass {
  name: string | null;
  annotations: Annotation[];
  states: EffectState[];
  shaders: EffectShader[];
  null_stages: string[];
  selectors: Record<string, { array: string; expression: string }>;
  variants: { elements: Record<string, number>; pipeline: number }[];
}

export interface EffectShader {
  stage: string;
  profile: string;
  entry: string | null;
  arguments: ({ name: string } & Setting)[];
  interfaces?: string[];
  element?: number;
  module: number | null;
  file: string | null;
}

export interface EffectPipeline extends PipelineLayout {
  modules: number[];
  stream_output?: { declarations: string[]; rasterized: number | null };
}
