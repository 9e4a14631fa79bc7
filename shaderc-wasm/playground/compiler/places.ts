// Where each diagnostic is in the text of the source, which `#line` keeps it from saying.

import type { Diagnostic } from "shaderc-wasm";
import type { Job } from "../state.js";
import type { Message, Place } from "./outcome.js";

const GAP = String.raw`(?:[ \t]|\\\r?\n|/\*(?:[^*\n]|\*(?!/))*\*/)*`;
const LINE_DIRECTIVE = new RegExp(String.raw`^${GAP}#${GAP}(?:line\b|\d)(?:\\\r?\n|.)*`, "gm");

/**
 * A job with `#line` is compiled again without it, which gives the same diagnostics at their true
 * lines. One that does not come again has no place.
 */
export function placed(
  all: Diagnostic[],
  job: Job,
  diagnose: (job: Job) => Diagnostic[],
): Message[] {
  const plain = all.length > 0 ? withoutLineDirectives(job) : undefined;
  if (!plain)
    return all.map((diagnostic) => ({ ...diagnostic, place: placeIn(diagnostic, job.name) }));
  const twins = diagnose(plain);
  return all.map((diagnostic) => {
    const at = twins.findIndex(
      ({ message, column }) => message === diagnostic.message && column === diagnostic.column,
    );
    const [twin] = at < 0 ? [] : twins.splice(at, 1);
    return { ...diagnostic, place: twin && placeIn(twin, job.name) };
  });
}

/** Gives nothing if there are none. */
function withoutLineDirectives(job: Job): Job | undefined {
  if (typeof job.input !== "string") return undefined;
  const texts = [job.input, ...job.includes.map(({ text }) => text)];
  if (texts.every((text) => text.search(LINE_DIRECTIVE) < 0)) return undefined;
  const blanked = (text: string) =>
    text.replace(LINE_DIRECTIVE, (lines) => lines.replace(/.+/g, ""));
  const includes = job.includes.map(({ name, text }) => ({ name, text: blanked(text) }));
  return { ...job, input: blanked(job.input), includes };
}

/** Where a diagnostic is in this file. For one in an included file, that is the `#include`. */
function placeIn(diagnostic: Diagnostic, file: string): Place | undefined {
  const { line, column, length } = diagnostic;
  if (diagnostic.file === file && line !== null && column !== null) {
    return { line, column, length: length ?? 1 };
  }
  const note = diagnostic.notes.findLast((note) => note.file === file);
  return note && { line: note.line, column: note.column, length: Infinity };
}
