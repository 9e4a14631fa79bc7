// From what the page's fields hold to the package's options.

import type { Include, Options } from "shaderc-wasm";
import type { Job, TextFile } from "../state.js";

export function optionsOf(job: Job): Options {
  const flags = [...words(job.defines).map((define) => `--define=${define}`), ...words(job.flags)];
  const common = { name: job.name, target: job.target, flags, reflect: true };
  if (typeof job.input !== "string") return common;
  return { ...common, profile: job.profile, include: among(job.includes) };
}

/** Spaces part words, except between double quotes. */
function words(line: string): string[] {
  return (line.match(/(?:"[^"]*"?|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ""));
}

/** A browser does not tell a file's folder, so only the last part of a name counts. */
function among(files: TextFile[]): Include {
  return ({ name }) => {
    const wanted = name.split(/[/\\]/).at(-1)?.toLowerCase();
    const file = files.find((file) => file.name.toLowerCase() === wanted);
    if (!file) throw new Error("open it together with the shader, or drop it on the page");
    return { name: file.name, contents: file.text };
  };
}
