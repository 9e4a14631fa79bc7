// From what the page's fields hold to the package's options.

import type { Include, Options } from "shaderc-wasm";
import { isEffect } from "../profiles.js";
import { fileKey, type Job, type TextFile } from "../state.js";

export function optionsOf(job: Job): Options {
  const defines = words(job.defines).map((define) => `--define=${define}`);
  // The last of a flag counts, so the pickers win over any spelling of theirs among the user's.
  const flags = [...defines, ...words(job.flags), ...picked(job)];
  const common = { name: job.name, flags, reflect: true };
  return typeof job.input === "string" ? { ...common, include: among(job.includes) } : common;
}

function picked(job: Job): string[] {
  const flags = [`--target=${job.target}`];
  if (typeof job.input !== "string") return flags;
  flags.push(`--profile=${job.profile}`);
  return isEffect(job.profile) ? flags : [...flags, `--entry=${job.entry || "main"}`];
}

export function hasFlag(job: Job, flag: string): boolean {
  return words(job.flags).includes(flag);
}

/** Spaces part words, except between double quotes. */
function words(line: string): string[] {
  return (line.match(/(?:"[^"]*"?|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ""));
}

function among(files: TextFile[]): Include {
  return ({ name }) => {
    const file = files.find((file) => fileKey(file.name) === fileKey(name));
    if (!file) throw new Error("open it together with the shader, or drop it on the page");
    return { name: file.name, contents: file.text };
  };
}
