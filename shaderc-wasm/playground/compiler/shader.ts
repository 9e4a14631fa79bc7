// The outputs for one shader.

import { compile, disassemble, reflect, ShaderError } from "shaderc-wasm";
import type { Code, Options, Reflection } from "shaderc-wasm";
import type { Job } from "../state.js";
import { optionsOf } from "./options.js";
import type { Drawable, Outcome, Output } from "./outcome.js";

export type Built = Pick<Outcome, "outputs" | "diagnostics">;

export const NOT_A_PIXEL_SHADER = "The preview draws pixel shaders, and this is not one.";

const EXTENSIONS = new Map([
  ["spirv", "spv"],
  ["msl", "metal"],
]);

export function buildShader(job: Job): Built {
  const options = optionsOf(job);
  const compiled = compile(job.input, options);

  const extension = EXTENSIONS.get(job.target) ?? job.target.replace(/^(gl|es)sl\d+$/, "glsl");
  const output = {
    ...shown(compiled),
    label: "",
    file: `${stem(job.name)}.${extension}`,
    reflection: compiled.reflection,
    preview: isPixel(compiled.reflection) ? drawable(job, options) : NOT_A_PIXEL_SHADER,
  };
  return { outputs: [output], diagnostics: compiled.warnings };
}

function drawable(job: Job, options: Options): Drawable | string {
  return orReason(() => {
    const { text, reflection } = compile(job.input, forPreview(options));
    if (text === undefined || !reflection) return "With these flags there is no shader to draw.";
    return { vertex: undefined, pixel: { text, reflection } };
  });
}

/** SPIR-V is not translated, so its output is its reflection. */
export function reflectSpirv(job: Job): Built {
  const reflection = reflect(job.input, { name: job.name });
  const preview = "SPIR-V is listed and reflected, but not translated, so there is no preview.";
  const output = { ...asJson(reflection, `${stem(job.name)}.json`), reflection, preview };
  return { outputs: [output], diagnostics: [] };
}

export function asJson(
  value: object,
  file: string,
): Pick<Output, "label" | "file" | "code" | "text"> {
  const text = `${JSON.stringify(value, null, 2)}\n`;
  return { label: file, file, code: new TextEncoder().encode(text), text };
}

export function shown({ code, text }: Code): Pick<Output, "code" | "text"> {
  return { code, text: text ?? disassemble(code) };
}

export function isPixel(reflection: Reflection | undefined): boolean {
  return reflection?.entry_points[0]?.stage === "fragment";
}

/**
 * A canvas has its row 0 at the bottom, and clips depth at -w. The user's flags may be for another
 * target, so none warns.
 */
export function forPreview(options: Options): Options {
  const own = ["--target=essl300", "--bottom-up", "--convert-depth", "-w"];
  return { ...options, flags: [...(options.flags ?? []), ...own] };
}

/** That WebGL cannot run a shader is no error of the shader. */
export function orReason<T>(translate: () => T): T | string {
  try {
    return translate();
  } catch (error) {
    if (!(error instanceof ShaderError)) throw error;
    const reason = error.diagnostics.find(({ severity }) => severity === "error")?.message;
    return `WebGL 2 cannot run this shader: ${reason ?? error.message}.`;
  }
}

function stem(name: string): string {
  return name.replace(/\.[^.]*$/, "");
}
