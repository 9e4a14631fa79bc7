// The JSON of `shaderc reflect --json`, format version 1. docs/reflection.md explains each key.

import type { Direct3d } from "./direct3d-reflection.js";
import type { GlslInterface } from "./glsl-reflection.js";
import type { MetalInterface, WebGpuInterface } from "./webgpu-reflection.js";

/** What one shader needs from its host. */
export interface Reflection {
  format_version: 1;
  entry_points: EntryPoint[];
  resources: Resource[];
  push_constants: PushConstants[];
  specialization_constants: SpecializationConstant[];
  pointees?: Member[];
  capabilities: string[];
  extensions: string[];
  host: Host;
  /** Absent for SPIR-V input. */
  direct3d?: Direct3d;
  /** Present for a GLSL target. */
  glsl?: GlslInterface;
  /** Present for the target `wgsl`. */
  webgpu?: WebGpuInterface;
  /** Present for the target `msl`. */
  metal?: MetalInterface;
}

export interface EntryPoint {
  name: string;
  id: number;
  /** Vulkan's name for it, such as `vertex` or `fragment`. */
  stage: string;
  execution_modes: { mode: string; operands?: number[] }[];
  workgroup_size?: [Count, Count, Count];
  inputs: Variable[];
  outputs: Variable[];
  descriptor_heaps?: string[];
}

/** A number that may depend on specialization constants. */
export interface Count {
  value: number;
  specialization_ids?: number[];
}

/** An input or an output of a stage. */
export interface Variable {
  name: string;
  id?: number;
  location?: number;
  component?: number;
  index?: number;
  builtin?: string;
  builtin_id?: number;
  semantic?: string;
  type: Type;
  format?: string;
  interpolation?: "flat" | "no_perspective" | "per_vertex";
  centroid?: true;
  per_sample?: true;
  patch?: true;
  per_primitive?: true;
  members?: Variable[];
}

export type BaseType = "bool" | "int" | "uint" | "float" | "struct" | "pointer" | "opaque";
export type Access = "none" | "read" | "write" | "read_write";

/** A vector has its components as `rows`, and one column. */
export interface Type {
  base: BaseType;
  name?: string;
  bits: number;
  rows: number;
  columns: number;
  matrix_stride?: number;
  row_major?: true;
  /** The outermost dimension first. A runtime array has a length of 0. */
  array?: { length: Count; stride?: number }[];
  pointee?: number;
}

/** A member of a buffer or of a struct. */
export interface Member {
  name: string;
  /** Bytes from the start of its parent. */
  offset: number;
  size: number;
  padded_size: number;
  type: Type;
  access: Access;
  semantic?: string;
  /** The numbers of its initializer, matrices row by row. Infinity and NaN are `null`. */
  default?: (number | null)[];
  used?: boolean;
  registers?: { class: string; index: number; count: number }[];
  members: Member[];
}

export interface Register {
  class: string;
  space: number;
  index: number;
}

export interface Resource {
  name: string;
  id: number;
  set: number;
  binding: number;
  register?: Register;
  /** The Vulkan descriptor type in lower case, such as `uniform_buffer`. */
  kind: string;
  /** 0 for an unbounded array. */
  count: number;
  array?: Count[];
  access: Access;
  image?: Image;
  input_attachment_index?: number;
  type_name?: string;
  user_type?: string;
  size?: number;
  members: Member[];
  counter?: { set: number; binding: number };
  used_by: number[];
}

export interface Image {
  dimension: string;
  arrayed: boolean;
  multisampled: boolean;
  depth: boolean;
  format: string;
  texel: BaseType;
}

export interface PushConstants {
  name: string;
  id: number;
  offset: number;
  size: number;
  members: Member[];
  used_by: number[];
}

export interface SpecializationConstant {
  name: string;
  id: number;
  constant_id: number;
  type: Type;
  /** Its bits. Those of a 64-bit constant are rounded to what a JavaScript number holds. */
  default: number;
}

/** What a Vulkan host must enable and check. */
export interface Host {
  features: string[];
  properties: string[];
  extensions: string[];
  limits?: Record<string, number>;
}

/** The one layout of several stages. */
export interface PipelineLayout {
  bindings: (Pick<Resource, "name" | "set" | "binding" | "kind" | "count"> & {
    stages: string[];
  })[];
  push_constants: { offset: number; size: number; stages: string[] }[];
  conflicts: { conflict: string; [detail: string]: unknown }[];
  host: Host;
}

export interface PipelineReflection extends PipelineLayout {
  format_version: 1;
  stages: Reflection[];
  /** For the target `wgsl`, the entries of the bind group layouts that all stages share. */
  webgpu_resources?: WebGpuInterface["resources"];
}
