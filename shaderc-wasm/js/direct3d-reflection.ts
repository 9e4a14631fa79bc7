// The key `direct3d` of the reflection, which bytecode and HLSL have.

import type { BaseType, Member, Register } from "./reflection.js";

export interface Direct3d {
  profile: string;
  inputs: SignatureElement[];
  outputs: SignatureElement[];
  patch_constants: SignatureElement[];
  unused_resources: UnusedResource[];
  interfaces: InterfaceVariable[];
  class_instances: ClassInstance[];
  root_signature?: RootSignature;
}

export interface SignatureElement {
  semantic: string;
  index: number;
  register: number | null;
  component: number;
  components: number;
  base: BaseType;
  stream: number;
  used: boolean | null;
}

export interface UnusedResource {
  name: string;
  user_type: string;
  register: Register | null;
  size: number | null;
  members: Member[];
}

export interface InterfaceVariable {
  name: string;
  slot: number | null;
  count: number;
  choices: { name: string; value: number }[];
}

export interface ClassInstance {
  name: string;
  class: string;
  buffer: number;
  offset: number;
  texture: number | null;
  sampler: number | null;
}

export interface RootSignature {
  version: "1.0" | "1.1";
  flags: string[];
  parameters: (RootParameter & { visibility: string })[];
  static_samplers: StaticSampler[];
}

export type RootParameter =
  | { kind: "table"; ranges: (RootDescriptor & { count: number | null; offset: number | null })[] }
  | { kind: "constants"; register: number; space: number; count: number }
  | ({ kind: "descriptor" } & RootDescriptor);

export interface RootDescriptor {
  class: string;
  register: number;
  space: number;
  flags: string[];
}

export interface StaticSampler {
  register: number;
  space: number;
  filter: string;
  address: [string, string, string];
  mip_lod_bias: number;
  max_anisotropy: number;
  comparison: string;
  border_color: string;
  min_lod: number;
  max_lod: number;
  visibility: string;
}
