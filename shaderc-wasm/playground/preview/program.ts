// One linked WebGL program, bound to all that its reflection asks for.

import type { GlslSampler } from "shaderc-wasm";
import type { Drawable, WebShader } from "../compiler/outcome.js";
import { type Field, fieldsOf, store } from "./fields.js";
import { type Attribute, dataOf, vertexShaderFor, VERTICES } from "./inputs.js";
import { LEVELS, type Textures } from "./textures.js";
import type { Values } from "./values.js";

interface Block {
  buffer: WebGLBuffer;
  bytes: DataView;
  fields: Field[];
}

export class Program {
  readonly #gl: WebGL2RenderingContext;
  readonly #program: WebGLProgram;
  readonly #vertices: WebGLVertexArrayObject;
  readonly #buffers: WebGLBuffer[] = [];
  readonly #blocks: Block[] = [];

  /** Throws the reason if WebGL cannot run it. It takes over the context's bindings. */
  constructor(gl: WebGL2RenderingContext, { vertex, pixel }: Drawable, textures: Textures) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    this.#vertices = gl.createVertexArray();
    const shaders = vertex ? [vertex, pixel] : [pixel];
    try {
      checkTarget(pixel);
      const { text, attributes } = vertex
        ? { ...vertex, attributes: inputsOf(vertex) }
        : vertexShaderFor(inputsOf(pixel));
      this.#link(text, pixel.text);
      gl.bindVertexArray(this.#vertices);
      for (const attribute of attributes) this.#feed(attribute);
      for (const shader of shaders) this.#bindBlocks(shader);
      this.#bindSamplers(
        shaders.flatMap(({ reflection }) => reflection.glsl?.samplers ?? []),
        textures,
      );
      gl.uniform1f(this.#uniform("d3d_target_height"), gl.drawingBufferHeight);
      gl.uniform1i(this.#uniform("d3d_rasterizer_samples"), 1);
    } catch (error) {
      this.delete();
      throw error;
    }
  }

  get fields(): Field[] {
    return this.#blocks.flatMap(({ fields }) => fields);
  }

  draw(values: Values): void {
    const gl = this.#gl;
    for (const { buffer, bytes, fields } of this.#blocks) {
      for (const field of fields) store(bytes, field, values.of(field));
      gl.bindBuffer(gl.UNIFORM_BUFFER, buffer);
      gl.bufferData(gl.UNIFORM_BUFFER, bytes, gl.DYNAMIC_DRAW);
    }
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, VERTICES);
  }

  delete(): void {
    for (const buffer of this.#buffers) this.#gl.deleteBuffer(buffer);
    this.#gl.deleteVertexArray(this.#vertices);
    this.#gl.deleteProgram(this.#program);
  }

  #link(vertexText: string, pixelText: string): void {
    const gl = this.#gl;
    const logs = [
      [gl.VERTEX_SHADER, vertexText] as const,
      [gl.FRAGMENT_SHADER, pixelText] as const,
    ].map(([kind, text]) => {
      const shader = gl.createShader(kind);
      if (!shader) return "the browser took WebGL away";
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(this.#program, shader);
      const log = gl.getShaderInfoLog(shader);
      gl.deleteShader(shader);
      return log;
    });
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS)) {
      throw new Error(
        [...logs, gl.getProgramInfoLog(this.#program)].find(Boolean)?.replace(/[\s\0]+$/, ""),
      );
    }
    gl.useProgram(this.#program);
  }

  #newBuffer(): WebGLBuffer {
    const buffer = this.#gl.createBuffer();
    this.#buffers.push(buffer);
    return buffer;
  }

  #uniform(name: string): WebGLUniformLocation | null {
    return this.#gl.getUniformLocation(this.#program, name);
  }

  #feed(attribute: Attribute): void {
    const gl = this.#gl;
    const location = gl.getAttribLocation(this.#program, attribute.name);
    if (location < 0) return;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#newBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, dataOf(attribute), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(location);
    if (attribute.base === "float") gl.vertexAttribPointer(location, 4, gl.FLOAT, false, 0, 0);
    else
      gl.vertexAttribIPointer(
        location,
        4,
        attribute.base === "int" ? gl.INT : gl.UNSIGNED_INT,
        0,
        0,
      );
  }

  /** A block has the bytes of Direct3D's buffer, so the reflection's offsets hold for it. */
  #bindBlocks({ reflection }: WebShader): void {
    const gl = this.#gl;
    if (reflection.glsl?.uniforms.length)
      throw new Error("it fills blocks, and not loose uniforms");
    for (const block of reflection.glsl?.blocks ?? []) {
      for (const suffix of suffixesOf(block.count)) {
        const index = gl.getUniformBlockIndex(this.#program, block.name + suffix);
        if (index === gl.INVALID_INDEX) continue;
        const size = gl.getActiveUniformBlockParameter(
          this.#program,
          index,
          gl.UNIFORM_BLOCK_DATA_SIZE,
        ) as number;
        const buffer = this.#newBuffer();
        gl.uniformBlockBinding(this.#program, index, this.#blocks.length);
        gl.bindBufferBase(gl.UNIFORM_BUFFER, this.#blocks.length, buffer);
        const fields = fieldsOf(block, suffix, reflection);
        this.#blocks.push({ buffer, bytes: new DataView(new ArrayBuffer(size)), fields });
      }
    }
  }

  #bindSamplers(samplers: GlslSampler[], textures: Textures): void {
    const gl = this.#gl;
    let unit = 0;
    for (const sampler of samplers) {
      for (const suffix of suffixesOf(sampler.count)) {
        gl.activeTexture(gl.TEXTURE0 + unit);
        textures.bind(sampler);
        gl.uniform1i(this.#uniform(sampler.name + suffix), unit++);
      }
      if (sampler.levels_uniform === null) continue;
      gl.uniform1iv(
        this.#uniform(sampler.levels_uniform),
        Array<number>(sampler.count ?? 1).fill(LEVELS),
      );
    }
  }
}

/** The canvas is target 0, and holds no integers. */
function checkTarget({ reflection }: WebShader): void {
  const target = reflection.glsl?.varyings.find(
    ({ side, location }) => side === "output" && location === 0,
  );
  if (!target) throw new Error("it shows render target 0, which is not written");
  if (target.base !== "float")
    throw new Error("it shows colours, and render target 0 gets integers");
}

function inputsOf({ reflection }: WebShader) {
  return reflection.glsl?.varyings.filter(({ side }) => side === "input") ?? [];
}

function suffixesOf(count: number | null): string[] {
  return count === null ? [""] : Array.from({ length: count }, (_, at) => `[${at}]`);
}
