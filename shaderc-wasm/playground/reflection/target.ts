// The tables that depend on the target: the final names and places, and what a device must have.

import type { Reflection } from "shaderc-wasm";
import { sectionOf } from "./table.js";

export function targetSections({ glsl, webgpu, metal, host }: Reflection): HTMLElement[] {
  if (webgpu) {
    const rows = webgpu.resources.map((at) => [at.name, at.resource.name, at.group, at.binding]);
    return [
      ...sectionOf("In WGSL", ["Name", "Stands for", "Group", "Binding"], rows),
      ...needs("WebGPU", webgpu.features, webgpu.limits),
    ];
  }
  if (metal) {
    const rows = metal.resources.map((at) => [at.name, at.resource.name, at.table, at.slot]);
    if (metal.sizes_buffer)
      rows.push(["", "the sizes of buffers", "buffer", metal.sizes_buffer.slot]);
    return sectionOf("In Metal", ["Name", "Stands for", "Table", "Slot"], rows);
  }
  if (glsl) {
    const rows = [
      ...[...glsl.blocks, ...glsl.images].map((at) => [at.name, at.resource.name, at.binding]),
      ...glsl.samplers.map(({ name, texture, sampler, binding }) => [
        name,
        sampler ? `${texture.name} with ${sampler.name}` : texture.name,
        binding,
      ]),
    ];
    return [
      ...sectionOf("In GLSL", ["Name", "Stands for", "Binding"], rows),
      ...needs("OpenGL", glsl.extensions, glsl.limits),
    ];
  }
  return needs("Vulkan", [...host.features, ...host.extensions, ...host.properties], host.limits);
}

function needs(api: string, names: string[], limits: Record<string, number> = {}): HTMLElement[] {
  const rows = [...names.map((name) => [name]), ...Object.entries(limits)];
  return sectionOf(`What ${api} must have`, ["Name", "At least"], rows);
}
