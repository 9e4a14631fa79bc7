// From the compiler's lines and columns to the editor's positions.

import type { Text } from "@codemirror/state";
import type { Message } from "../compiler/outcome.js";

export function rangeOf({ place }: Message, text: Text): { from: number; to: number } | undefined {
  // The text may have been edited since.
  if (!place || place.line < 1 || place.line > text.lines) return undefined;
  const line = text.line(place.line);
  // The compiler counts code points, and the editor UTF-16 units.
  const letters = Array.from(line.text);
  const after = (count: number) => line.from + letters.slice(0, count).join("").length;
  return { from: after(place.column - 1), to: after(place.column - 1 + Math.max(place.length, 1)) };
}
