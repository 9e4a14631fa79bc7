// Which files a source asks for.

import { entryPoints, type Include, ShaderError } from "shaderc-wasm";
import { fileKey, type Job } from "../state.js";
import { optionsOf } from "./options.js";

/** The key of each file that the job includes, whether it has that file or not. */
export function askedFor(job: Job): string[] {
  const keys: string[] = [];
  const include: Include = ({ name }) => {
    keys.push(fileKey(name));
    const file = job.includes.find((file) => fileKey(file.name) === fileKey(name));
    return { name: fileKey(name), contents: file?.text ?? "" };
  };
  try {
    if (typeof job.input === "string") entryPoints(job.input, { ...optionsOf(job), include });
  } catch (error) {
    if (!(error instanceof ShaderError)) throw error;
  }
  return keys;
}
