// The keys `webgpu` and `metal` of the reflection: the final names and places of what is in use.

import type { GlslScalar, Origin } from "./glsl-reflection.js";

export type WebGpuInterface = TargetInterface<{ group: number; binding: number }>;

export interface MetalInterface extends TargetInterface<{
  table: "buffer" | "texture" | "sampler";
  slot: number;
}> {
  sizes_buffer?: { slot: number; slots: number[] };
  threadgroup_memory?: number[];
}

export interface TargetInterface<Place> {
  entry_point: string;
  resources: (BoundResource & Place)[];
  inputs: LocatedVarying[];
  outputs: LocatedVarying[];
  constants: { name: string; id: number }[];
  features: string[];
  limits: Record<string, number>;
}

export interface BoundResource {
  name: string;
  resource: Origin;
  counter: boolean;
  /** The bits of `GPUShaderStage`. */
  visibility: number;
  /** To spread into a `GPUBindGroupLayoutEntry`. */
  layout: BindingLayout;
  element_format?: string;
}

export type ViewDimension = "2d" | "2d-array" | "cube" | "cube-array" | "3d";

export type BindingLayout =
  | { buffer: { type: "uniform" | "storage" | "read-only-storage"; minBindingSize: number } }
  | { sampler: { type: "filtering" | "non-filtering" | "comparison" } }
  | {
      texture: {
        sampleType: "float" | "unfilterable-float" | "depth" | "sint" | "uint";
        viewDimension: ViewDimension;
        multisampled: boolean;
      };
    }
  | {
      storageTexture: {
        access: "write-only" | "read-only" | "read-write";
        format: string;
        viewDimension: ViewDimension;
      };
    };

export interface LocatedVarying {
  semantic: string;
  location: number;
  base: GlslScalar;
  components: number;
  interpolation: "smooth" | "noperspective" | "flat";
  sampling: "center" | "centroid" | "sample";
}
