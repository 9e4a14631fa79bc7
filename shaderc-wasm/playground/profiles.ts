// The profiles that the page offers, and how they follow the entry point.

import type { Candidate } from "shaderc-wasm";

const DIRECT3D_11 = ["5_1", "5_0"];
const DIRECT3D_10 = [...DIRECT3D_11, "4_1", "4_0"];
const DIRECT3D_9 = [...DIRECT3D_10, "4_0_level_9_3", "4_0_level_9_1", "3_0", "2_0"];

const MODELS = {
  vs: [...DIRECT3D_9, "1_1"],
  hs: DIRECT3D_11,
  ds: DIRECT3D_11,
  gs: DIRECT3D_10,
  ps: [...DIRECT3D_9, "1_4", "1_1"],
  cs: DIRECT3D_10,
  fx: ["5_0", "4_1", "4_0", "2_0"],
};

export const PROFILES = Object.entries(MODELS).flatMap(([stage, models]) =>
  models.map((model) => `${stage}_${model}`),
);

export function stageOf(profile: string): string {
  return profile.slice(0, 2);
}

export function isEffect(profile: string): boolean {
  return stageOf(profile) === "fx";
}

/** The profile of the entry point's stage, with the same shader model if that stage has it. */
export function profileFor({ stage }: Candidate, profile: string): string {
  if (stage === null || stage === stageOf(profile)) return profile;
  const model = profile.slice(3);
  return `${stage}_${MODELS[stage].includes(model) ? model : "5_0"}`;
}

/** The entry point of the profile's stage, and of several the one that has this name. */
export function entryFor(all: Candidate[], profile: string, name: string): Candidate | undefined {
  const fitting = all.filter(({ stage }) => stage === stageOf(profile));
  return fitting.find((entry) => entry.name === name) ?? fitting[0];
}

/** The profile that a file starts with, from the words that only one era has. */
export function firstProfile(text: string): string {
  const has = (words: RegExp) => words.test(text);
  if (has(/^\s*technique1[01]\b/m)) return "fx_5_0";
  if (has(/^\s*technique\b/im)) return "fx_2_0";
  if (has(/\bspace\d+\s*\)|\bConstantBuffer\s*</)) return "ps_5_1";
  return has(/:\s*COLOR/i) && !has(/:\s*SV_/i) ? "ps_3_0" : "ps_5_0";
}
