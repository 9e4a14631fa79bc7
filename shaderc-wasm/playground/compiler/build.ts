// Does one job: chooses the entry point, compiles, and turns a failure into its diagnostics.

import { disassemble, entryPoints, identify, ShaderError } from "shaderc-wasm";
import type { Candidate } from "shaderc-wasm";
import { entryFor, isEffect, profileFor } from "../profiles.js";
import type { Job } from "../state.js";
import { buildEffect } from "./effect.js";
import { hasFlag, optionsOf } from "./options.js";
import type { Outcome } from "./outcome.js";
import { placed } from "./places.js";
import { buildShader, reflectSpirv } from "./shader.js";

export function build(job: Job): Outcome {
  const outcome = attempt(job);
  const diagnostics = placed(outcome.diagnostics, job, (plain) => attempt(plain).diagnostics);
  return { ...outcome, diagnostics };
}

function attempt(job: Job): Outcome {
  const { input, entry, profile } = job;
  const outcome: Outcome = {
    kind: "source",
    entry,
    profile,
    diagnostics: [],
    outputs: [],
  };
  try {
    if (typeof input !== "string") {
      outcome.kind = "bytecode";
      if (identify(input).kind === "spirv") outcome.kind = "spirv";
      outcome.listing = disassemble(input, { checksum: !hasFlag(job, "--no-checksum") });
    } else if (!isEffect(profile)) {
      Object.assign(outcome, chooseEntry(job));
    }
    const fitted = { ...job, entry: outcome.entry, profile: outcome.profile };
    if (outcome.kind === "spirv") return { ...outcome, ...reflectSpirv(fitted) };
    const isWholeEffect = outcome.kind === "source" && isEffect(profile);
    return { ...outcome, ...(isWholeEffect ? buildEffect(fitted) : buildShader(fitted)) };
  } catch (error) {
    if (!(error instanceof ShaderError)) throw error;
    return { ...outcome, diagnostics: error.diagnostics };
  }
}

/** The choice follows the source, as functions are renamed or other text is pasted. */
function chooseEntry(job: Job): Partial<Outcome> {
  let entries: Candidate[];
  try {
    entries = entryPoints(job.input, optionsOf(job));
  } catch (error) {
    // Compiling tells of this fault and of the others.
    if (error instanceof ShaderError) return {};
    throw error;
  }
  const named = (wanted: string) => entries.find(({ name }) => name === wanted);
  const wanted = named(job.wantedEntry || job.entry);
  const chosen =
    wanted ?? named(job.entry) ?? entryFor(entries, job.profile, job.entry) ?? entries.at(-1);
  if (!chosen) return { entries };
  const wantedProfile = job.wantedProfile || job.profile;
  const followed = chosen.stage === null ? job.profile : profileFor(chosen, wantedProfile);
  const profile = wanted && job.keepsStage ? wantedProfile : followed;
  return { entries, entry: chosen.name, profile };
}
