// Builds a pipeline on Dawn for each shader in a folder, with the layout, features and limits that
// its reflection gives. Dawn checks those against what Tint finds in the text.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { kindOf, openDevice, pipelineLayout, readJson, stage, vertexBuffers } from './host.mjs';

const depthStencil = { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' };

/** A vertex stage that writes what a pixel shader reads. */
function feeder(device, inputs) {
  const member = ({ location, base, components, interpolation, sampling }) => {
    const scalar = `${base[0]}32`;
    const type = components > 1 ? `vec${components}<${scalar}>` : scalar;
    const mode = { smooth: `perspective, ${sampling}`, noperspective: `linear, ${sampling}` };
    return `@location(${location}) @interpolate(${mode[interpolation] ?? 'flat'}) v${location}: ${type},`;
  };
  const code = `struct Out { @builtin(position) position: vec4f, ${inputs.map(member).join(' ')} }
    @vertex fn main() -> Out { return Out(); }`;
  return { module: device.createShaderModule({ code }) };
}

function targets({ outputs, features }) {
  const list = [];
  for (const output of outputs) list[output.location] = { format: `r8${kindOf(output).replace('float', 'unorm')}` };
  const filled = Array.from(list, (target) => target ?? null);
  return features.includes('dual-source-blending') ? filled.slice(0, 1) : filled;
}

function build(device, path, { entry_points: [entry], webgpu }) {
  const [layout, shader] = [pipelineLayout(device, webgpu.resources), stage(device, path, webgpu)];
  if (entry.stage === 'compute') {
    device.createComputePipeline({ layout, compute: shader });
  } else if (entry.stage === 'vertex') {
    const vertex = { ...shader, buffers: vertexBuffers(webgpu.inputs) };
    device.createRenderPipeline({ layout, vertex, depthStencil });
  } else {
    const fragment = { ...shader, targets: targets(webgpu) };
    device.createRenderPipeline({ layout, vertex: feeder(device, webgpu.inputs), fragment, depthStencil });
  }
}

const devices = new Map();

async function deviceWith(needs) {
  const key = JSON.stringify(needs);
  if (!devices.has(key)) devices.set(key, await openDevice(['backend=null'], needs));
  return devices.get(key);
}

const folder = process.argv[2];
const counts = { built: 0, 'only compiled': 0, failed: 0 };
for (const name of readdirSync(folder).filter((it) => it.endsWith('.wgsl'))) {
  const path = join(folder, name);
  const reflection = readJson(path.replace(/wgsl$/, 'json'));
  const { features, limits } = reflection.webgpu;
  const able = await deviceWith({ features, limits });
  const device = able ?? (await deviceWith({ features }));
  device.pushErrorScope('validation');
  // Where no device has the limits, the text alone is judged.
  if (able) build(device, path, reflection);
  const { module } = stage(device, path, reflection.webgpu);
  // A warning would be in the console of every user's page.
  const error = (await device.popErrorScope()) ?? (await module.getCompilationInfo()).messages[0];
  if (error) console.log(`${path}: ${error.message.split('\n').slice(0, 2).join(' ')}`);
  counts[error ? 'failed' : able ? 'built' : 'only compiled'] += 1;
}
console.log(counts);
process.exit(counts.built > 0 && counts.failed === 0 ? 0 : 1);
