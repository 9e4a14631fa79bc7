import * as core from "./core/core.js";
import { type Input, toBytes } from "./input.js";
import { type Answer, call } from "./instance.js";
import { checkShape, type Options, toWords } from "./options.js";
import type { Reflection } from "./reflection.js";
import type { Candidate, Code, Compiled, Contents, Effect, Pipeline } from "./results.js";

export { type Diagnostic, type Note, ShaderError } from "./diagnostics.js";
export type { Include, IncludedFile, IncludeRequest } from "./includes.js";
export { init as default, type ModuleSource } from "./instance.js";
export type { Input, Options };
export type * from "./direct3d-reflection.js";
export type * from "./effect-reflection.js";
export type * from "./glsl-reflection.js";
export type * from "./reflection.js";
export type * from "./results.js";
export type * from "./webgpu-reflection.js";

const UNNAMED = "<input>";

/** One stage of a pipeline. HLSL needs its `profile`; bytecode needs only its `input`. */
export interface Stage extends Pick<Options, "name" | "profile" | "entry"> {
  input: Input;
}

/** Compiles one shader, from HLSL or from bytecode. Throws a `ShaderError` if it cannot. */
export function compile(input: Input, options: Options = {}): Compiled {
  const [report, [code]] = split(withOptions(core.compile, input, options));
  return { ...report, ...code } as Compiled;
}

/** Compiles and links the stages of a pipeline, so that they fit together on any driver. */
export function compilePipeline(
  stages: readonly Stage[],
  options: Omit<Options, "name" | "profile" | "entry"> = {},
): Pipeline {
  const shape = { input: "any", name: "string", profile: "string", entry: "string" };
  const given = stages.map((stage) => {
    checkShape(stage, shape, "a stage");
    return { ...stage, name: stage.name ?? UNNAMED, contents: toBytes(stage.input) };
  });
  const words = toWords(options);
  const answer = call((includer) => core.compilePipeline(given, words, includer), options.include);
  const [report, codes] = split(answer);
  return { ...report, stages: codes } as Pipeline;
}

/** Compiles and links each pass of an effect. The profile is one such as `fx_2_0`. */
export function compileEffect(input: Input, options: Options): Effect {
  const [report, modules] = split(withOptions(core.compileEffect, input, options));
  return { ...report, modules } as Effect;
}

/** Says what SPIR-V, bytecode or HLSL needs from its host. Give it the options that you compile with. */
export function reflect(input: Input, options: Options = {}): Reflection {
  return JSON.parse(withOptions(core.reflect, input, options)) as Reflection;
}

/** Lists the functions of HLSL that look like entry points. The source need only parse. */
export function entryPoints(input: Input, options: Options = {}): Candidate[] {
  return JSON.parse(withOptions(core.entryPoints, input, options)) as Candidate[];
}

/** The settings of `disassemble`, which are the flags of `shaderc dis`. */
export interface ListingOptions {
  /** Writes floats so that they assemble to the same bits, and not with fxc's six decimals. */
  lossless?: boolean | undefined;
  /** Whether the checksum of bytecode must be right, as it must by default. */
  checksum?: boolean | undefined;
}

/** Lists bytecode as fxc does, or SPIR-V. */
export function disassemble(input: Input, options: ListingOptions = {}): string {
  checkShape(options, { lossless: "boolean", checksum: "boolean" }, "the options");
  const [bytes, { lossless = false, checksum = true }] = [toBytes(input), options];
  return call(() => core.disassemble(bytes, lossless, checksum));
}

/** Makes bytecode of a listing in fxc's style. */
export function assemble(listing: Input): Uint8Array<ArrayBuffer> {
  const bytes = toBytes(listing);
  return call(() => core.assemble(bytes));
}

/** Says what a file holds, and decodes it as the compiler would if that is source. */
export function identify(input: Input): Contents {
  const bytes = toBytes(input);
  return JSON.parse(call(() => core.identify(bytes))) as Contents;
}

/** The name of every target. */
export function targets(): string[] {
  return call(core.targets);
}

function withOptions<T>(
  run: (
    contents: Uint8Array,
    name: string,
    words: string[],
    includer: object,
    reflect: boolean,
  ) => T,
  input: Input,
  options: Options,
): T {
  const [bytes, words] = [toBytes(input), toWords(options)];
  const { name = UNNAMED, include, reflect = false } = options;
  return call((includer) => run(bytes, name, words, includer, reflect), include);
}

function split([json, ...codes]: Answer): [object, Code[]] {
  const { isText, ...report } = JSON.parse(json) as { isText: boolean };
  const text = (code: Uint8Array) => (isText ? new TextDecoder().decode(code) : undefined);
  return [report, codes.map((code) => ({ code, text: text(code) }))];
}
