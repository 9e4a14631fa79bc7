// From the compiler's lines and columns to the editor's positions.

import type { Text } from "@codemirror/state";
import type { Diagnostic } from "shaderc-wasm";

interface Place {
  line: number;
  column: number;
  length: number;
}

/** Where a diagnostic is in this file. For one in an included file, that is the `#include`. */
export function placeIn(diagnostic: Diagnostic, file: string): Place | undefined {
  const { line, column, length } = diagnostic;
  if (diagnostic.file === file && line !== null && column !== null) {
    return { line, column, length: length ?? 1 };
  }
  const note = diagnostic.notes.findLast((note) => note.file === file);
  return note && { line: note.line, column: note.column, length: Infinity };
}

export function rangeOf(
  diagnostic: Diagnostic,
  file: string,
  text: Text,
): { from: number; to: number } | undefined {
  const place = placeIn(diagnostic, file);
  // `#line` can give any number.
  if (!place || place.line < 1 || place.line > text.lines) return undefined;
  const line = text.line(place.line);
  // The compiler counts code points, and the editor UTF-16 units.
  const letters = Array.from(line.text);
  const after = (count: number) => line.from + letters.slice(0, count).join("").length;
  return { from: after(place.column - 1), to: after(place.column - 1 + Math.max(place.length, 1)) };
}
