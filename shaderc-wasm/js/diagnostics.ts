/** Another place that bears on a diagnostic, such as the `#include` that led to it. */
export interface Note {
  message: string;
  file: string;
  line: number;
  column: number;
}

/** An error or a warning, as `shaderc --message-format json` writes it. */
export interface Diagnostic {
  severity: "error" | "warning";
  message: string;
  /** The input's name, or that of an included file. It is `null` for the options or a whole pipeline. */
  file: string | null;
  /** From 1. The line, column and length are `null` in a message about a whole file. */
  line: number | null;
  /** From 1, in Unicode code points. */
  column: number | null;
  /** In Unicode code points. */
  length: number | null;
  notes: Note[];
}

/** Why there is no output. Its message is what the command would print. */
export class ShaderError extends Error {
  override name = "ShaderError";
  /** At least one error, and the warnings that were found on the way. */
  readonly diagnostics: Diagnostic[];

  constructor(message: string, diagnostics: Diagnostic[], options?: { cause?: unknown }) {
    super(message, options);
    this.diagnostics = diagnostics;
  }
}
