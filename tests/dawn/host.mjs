// What every host of our WGSL does, given the reflection and nothing else.
import { readFileSync } from 'node:fs';
import { create, globals } from 'webgpu';

Object.assign(globalThis, globals);

/** A device with these features and limits, or `null` if the adapter lacks one. */
export async function openDevice(flags, { features = [], limits = {} }) {
  // Dawn lives only as long as this object does.
  globalThis.gpu ??= create(flags);
  const adapter = await globalThis.gpu.requestAdapter();
  const hasLimits = Object.entries(limits).every(([name, least]) => adapter.limits[name] >= least);
  if (!hasLimits || !features.every((name) => adapter.features.has(name))) return null;
  return adapter.requestDevice({ requiredFeatures: features, requiredLimits: limits });
}

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

export function stage(device, path, { entry_point }) {
  const module = device.createShaderModule({ code: readFileSync(path, 'utf8') });
  return { module, entryPoint: entry_point };
}

/** The resources of each group from 0 to the last. */
function byGroup(resources) {
  const length = Math.max(-1, ...resources.map((it) => it.group)) + 1;
  return Array.from({ length }, (_, group) => resources.filter((it) => it.group === group));
}

export function pipelineLayout(device, resources) {
  const entry = ({ binding, visibility, layout }) => ({ binding, visibility, ...layout });
  const bindGroupLayouts = byGroup(resources).map((group) =>
    device.createBindGroupLayout({ entries: group.map(entry) }),
  );
  return device.createPipelineLayout({ bindGroupLayouts });
}

/** Sets the bind groups, with what `viewOf` gives for each resource. */
export function bind(device, pass, pipeline, resources, viewOf) {
  byGroup(resources).forEach((group, index) => {
    const entries = group.map((it) => ({ binding: it.binding, resource: viewOf(it) }));
    const layout = pipeline.getBindGroupLayout(index);
    pass.setBindGroup(index, device.createBindGroup({ layout, entries }));
  });
}

export const kindOf = ({ base }) => ({ float: 'float', int: 'sint', uint: 'uint' })[base];

/** One buffer that holds the attributes one after another. */
export function vertexBuffers(inputs) {
  let arrayStride = 0;
  const attributes = inputs.map((input) => {
    const format = `${kindOf(input)}32${input.components > 1 ? `x${input.components}` : ''}`;
    const offset = arrayStride;
    arrayStride += 4 * input.components;
    return { shaderLocation: input.location, format, offset };
  });
  return inputs.length > 0 ? [{ arrayStride, attributes }] : [];
}
