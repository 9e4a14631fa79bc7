// Colours for each language that the page shows.

import { StreamLanguage, type StreamParser } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { json } from "@codemirror/legacy-modes/mode/javascript";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";

function setOf(words: string): Record<string, true> {
  return Object.fromEntries(words.split(/\s+/).map((word) => [word, true]));
}

/** HLSL, GLSL, WGSL and Metal are alike enough to share one table. */
const KEYWORDS = setOf(`break case cbuffer centroid class compile const constant continue default
  device discard do else flat fn for fragment groupshared highp if in inline inout interface
  invariant kernel layout let linear loop lowp mediump namespace nointerpolation out packoffset pass
  precise precision register return row_major column_major sampler_state static struct switch
  tbuffer technique technique10 technique11 typedef uniform using var varying attribute while`);

const TYPE = new RegExp(
  "^(void|matrix|vector|array|[fiu](16|32)|[biud]?(vec|mat)\\d(x\\d)?[fiuh]?|[iu]?(sampler|image)(\\d|Cube)\\w*" +
    "|(bool|u?int|half|float|double|min1\\d(float|u?int))(\\d(x\\d)?)?|sampler(CUBE)?|Sampler\\w*State" +
    "|(RW)?Texture(\\d|Cube)\\w*|texture(_\\w+|\\dd\\w*)|(RW|Append|Consume)?(Structured|ByteAddress)?Buffer)$",
);

const cLike: StreamParser<unknown> = clike({
  name: "shader",
  keywords: KEYWORDS,
  types: (word: string) => TYPE.test(word),
  blockKeywords: setOf("case cbuffer do else for if struct switch while"),
  atoms: setOf("true false"),
  hooks: {
    "#": (stream: { match(pattern: RegExp): unknown }) => (stream.match(/^#?\s*\w*/), "meta"),
  },
});

/** Listings of bytecode and of SPIR-V, and the IR. */
const listing = simpleMode({
  start: [
    { regex: /(\/\/|;).*/, token: "comment" },
    { regex: /"(?:[^\\"]|\\.)*"?/, token: "string" },
    { regex: /\s*[a-z][\w.]*/, sol: true, token: "keyword" },
    { regex: /Op[A-Z]\w*/, token: "keyword" },
    { regex: /%\w+|(?:r|v|o|cb|t|s|u)\d+\b/, token: "typeName" },
    { regex: /[A-Za-z_]\w*/, token: null },
    { regex: /0x[\da-f]+|\d[\d.]*(?:e[-+]?\d+)?/i, token: "number" },
  ],
});

export const LANGUAGES = {
  shader: StreamLanguage.define(cLike),
  listing: StreamLanguage.define(listing),
  json: StreamLanguage.define(json),
};

export type Language = keyof typeof LANGUAGES;

export function languageOf(file: string): Language {
  if (file.endsWith(".json")) return "json";
  return /\.(spv|spvasm|dxbc|ir)$/.test(file) ? "listing" : "shader";
}
