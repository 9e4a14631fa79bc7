// The outputs for an effect: each shader of each pass, any others, and its reflection.

import { compileEffect, type Effect } from "shaderc-wasm";
import type { Job } from "../state.js";
import { optionsOf } from "./options.js";
import type { Drawable, Output, WebShader } from "./outcome.js";
import {
  asJson,
  type Built,
  forPreview,
  isPixel,
  NOT_A_PIXEL_SHADER,
  orReason,
  shown,
} from "./shader.js";

/** One choice of shaders in one pass, as positions among the effect's modules. */
interface Variant {
  label: string;
  modules: number[];
}

export function buildEffect(job: Job): Built {
  const options = optionsOf(job);
  const effect = compileEffect(job.input, options);

  const files = effect.reflection.modules.flatMap((module, at) => {
    const code = effect.modules[at];
    return code ? [{ ...module, ...shown(code) }] : [];
  });
  const drawables = orReason(() => drawablesOf(compileEffect(job.input, forPreview(options))));
  const variants = variantsOf(effect);
  const outputs: Output[] = variants.flatMap(({ label, modules }, at) => {
    const preview =
      typeof drawables === "string" ? drawables : (drawables[at] ?? NOT_A_PIXEL_SHADER);
    return modules
      .flatMap((module) => files[module] ?? [])
      .map((file) => {
        const profile = file.reflection.direct3d?.profile ?? "";
        return { ...file, label: `${label} · ${profile}`, preview };
      });
  });

  const inPasses = new Set(variants.flatMap(({ modules }) => modules));
  const preview = "The preview draws a pass. Choose one of its shaders above the output.";
  for (const file of files.filter((_, at) => !inPasses.has(at))) {
    outputs.push({ ...file, label: file.file, preview });
  }
  const json = asJson(effect.reflection, job.name.replace(/(\.[^.]*)?$/, ".effect.json"));
  outputs.push({ ...json, reflection: undefined, preview });
  return { outputs, diagnostics: effect.warnings };
}

/** They come in the same order for every target, though their modules may differ. */
function variantsOf({ reflection }: Effect): Variant[] {
  return reflection.techniques.flatMap((technique, techniqueAt) =>
    technique.passes.flatMap((pass, passAt) =>
      pass.variants.map(({ elements, pipeline }) => {
        const names = [technique.group, technique.name ?? techniqueAt, pass.name ?? passAt];
        const choice = Object.values(elements).map((element) => `[${element}]`);
        const label = names.filter((name) => name !== null).join(" › ") + choice.join("");
        return { label, modules: reflection.pipelines[pipeline]?.modules ?? [] };
      }),
    ),
  );
}

function drawablesOf(effect: Effect): (Drawable | undefined)[] {
  const shaderAt = (at: number): WebShader[] => {
    const [text, module] = [effect.modules[at]?.text, effect.reflection.modules[at]];
    return text !== undefined && module ? [{ text, reflection: module.reflection }] : [];
  };
  return variantsOf(effect).map(({ modules }) => {
    const shaders = modules.flatMap(shaderAt);
    const pixel = shaders.find(({ reflection }) => isPixel(reflection));
    return pixel && { pixel, vertex: shaders.find((shader) => shader !== pixel) };
  });
}
