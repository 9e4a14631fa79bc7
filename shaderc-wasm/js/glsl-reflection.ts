// The key `glsl` of the reflection: the final names and bindings, for OpenGL and WebGL.

import type { Register } from "./reflection.js";

export interface GlslInterface {
  blocks: GlslBlock[];
  uniforms: GlslUniform[];
  samplers: GlslSampler[];
  images: GlslImage[];
  varyings: GlslVarying[];
  host_values: string[];
  clip_distances: number;
  hull_modes: string | null;
  extensions: string[];
  feedback_varyings?: string[];
  limits?: Record<string, number>;
}

export type GlslScalar = "bool" | "int" | "uint" | "float" | "double";

/** The resource of Direct3D that something stands for. */
export interface Origin {
  name: string;
  register: Register;
}

export interface GlslBlock {
  name: string;
  resource: Origin;
  kind: "uniform" | "storage" | "push_constant";
  counter: boolean;
  count: number | null;
  binding: number | null;
}

export interface GlslUniform {
  name: string;
  register: Register;
  base: GlslScalar;
  stored_as_float?: true;
  columns: number;
  rows: number;
  count: number | null;
  offset: number;
  array_stride: number;
  column_stride: number;
  row_stride: number;
}

export interface GlslImageType {
  dimension: string;
  arrayed: boolean;
  multisampled: boolean;
  texel: GlslScalar;
}

export interface GlslSampler {
  name: string;
  texture: Origin;
  sampler: Origin | null;
  image: GlslImageType;
  shadow: boolean;
  count: number | null;
  levels_uniform: string | null;
  binding: number | null;
}

export interface GlslImage {
  name: string;
  resource: Origin;
  image: GlslImageType;
  format: string | null;
  count: number | null;
  binding: number;
}

export interface GlslVarying {
  name: string;
  side: "input" | "output" | "patch_input" | "patch_output";
  semantic: string;
  base: GlslScalar;
  interpolation: "smooth" | "noperspective" | "flat";
  sampling: "center" | "centroid" | "sample";
  location: number | null;
}
