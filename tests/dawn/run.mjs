// Draws a textured triangle and runs a compute shader on Dawn. The folder holds what `shaderc` made of
// examples/wgpu/shaders.hlsl, and every layout, offset and name comes from its reflection.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { bind, openDevice, pipelineLayout, readJson, stage, vertexBuffers } from './host.mjs';

const file = (name) => join(process.argv[2], name);
const device = await openDevice([], {});
const { COPY_DST, COPY_SRC, MAP_READ, STORAGE, UNIFORM, VERTEX } = GPUBufferUsage;

function buffer(usage, contents) {
  const made = device.createBuffer({ size: contents.byteLength, usage: usage | COPY_DST });
  device.queue.writeBuffer(made, 0, contents);
  return made;
}

/** A constant buffer of the least size that may be bound, with floats by the names of its members. */
function constants(resource, reflection, values) {
  const floats = new Float32Array(resource.layout.buffer.minBindingSize / 4);
  const { members } = reflection.resources.find((it) => it.binding === resource.binding);
  members.forEach(({ name, offset }) => floats.set(values[name], offset / 4));
  return buffer(UNIFORM, floats);
}

/** Submits what `record` encodes, and gives the bytes that it copies to a buffer of this size. */
async function readBack(size, record) {
  const [encoder, copy] = [device.createCommandEncoder(), buffer(MAP_READ, new Uint8Array(size))];
  record(encoder, copy);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(GPUMapMode.READ);
  return copy.getMappedRange();
}

async function draw() {
  const { webgpu_resources: resources, stages: [vertex, pixel] } = readJson(file('draw.json'));
  const format = 'rgba8unorm';
  const usage = GPUTextureUsage;
  const paint = device.createTexture({ size: [2, 2], format, usage: usage.TEXTURE_BINDING | usage.COPY_DST });
  const texels = [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255];
  device.queue.writeTexture({ texture: paint }, new Uint8Array(texels), { bytesPerRow: 8 }, [2, 2]);
  const target = device.createTexture({ size: [64, 64], format, usage: usage.RENDER_ATTACHMENT | usage.COPY_SRC });
  const pipeline = device.createRenderPipeline({
    layout: pipelineLayout(device, resources),
    vertex: { ...stage(device, file('shaders.vert.wgsl'), vertex.webgpu), buffers: vertexBuffers(vertex.webgpu.inputs) },
    fragment: { ...stage(device, file('shaders.frag.wgsl'), pixel.webgpu), targets: [{ format }] },
  });
  const views = {
    Paint: () => paint,
    Nearest: () => device.createSampler(),
    Scene: (it) => constants(it, pixel, { Turn: [1, 0, 0, 0, 0, 1], Tint: [1, 1, 0.2] }),
  };
  const bytes = await readBack(64 * 256, (encoder, copy) => {
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view: target, loadOp: 'clear', storeOp: 'store' }] });
    pass.setPipeline(pipeline);
    bind(device, pass, pipeline, resources, (it) => views[it.resource.name](it));
    pass.setVertexBuffer(0, buffer(VERTEX, new Float32Array([-1, 1, 0, 0, 1, 1, 1, 0, -1, -1, 0, 1])));
    pass.draw(3);
    pass.end();
    encoder.copyTextureToBuffer({ texture: target }, { buffer: copy, bytesPerRow: 256 }, [64, 64]);
  });
  const pixelAt = ([x, y]) => [...new Uint8Array(bytes, 256 * y + 4 * x, 4)];
  const expected = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 51, 255], [0, 0, 0, 0]];
  assert.deepEqual([[8, 8], [40, 8], [8, 40], [56, 56]].map(pixelAt), expected);
}

async function compute() {
  const reflection = readJson(file('sum.json'));
  const { resources } = reflection.webgpu;
  const total = buffer(STORAGE | COPY_SRC, new Int32Array([0, 0]));
  const views = {
    Numbers: () => buffer(STORAGE, Float32Array.from({ length: 100 }, (_, at) => at - 60)),
    Total: () => total,
    $Globals: (it) => constants(it, reflection, { Scale: [2] }),
  };
  const pipeline = device.createComputePipeline({
    layout: pipelineLayout(device, resources),
    compute: stage(device, file('sum.wgsl'), reflection.webgpu),
  });
  const bytes = await readBack(8, (encoder, copy) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    bind(device, pass, pipeline, resources, (it) => views[it.resource.name](it));
    pass.dispatchWorkgroups(2);
    pass.end();
    encoder.copyBufferToBuffer(total, 0, copy, 0, 8);
  });
  assert.deepEqual([...new Int32Array(bytes)], [-2100, -120]);
}

device.pushErrorScope('validation');
await draw();
await compute();
assert.equal((await device.popErrorScope())?.message, undefined);
console.log(`Dawn drew the triangle and summed the numbers on ${device.adapterInfo.device}`);
process.exit(0);
