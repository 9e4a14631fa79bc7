// The state as the fragment of a link, which browsers send to no server: JSON, deflated, in base 64.

import { BLANK, type State, type TextFile } from "./state.js";

const PREFIX = "#1:";
/** Deflate can expand a link a thousand times. */
const MOST_BYTES = 16 << 20;
/** Firefox takes no longer address. */
const MOST_CHARACTERS = 1_000_000;
const TEXTS = [
  "name",
  "entry",
  "profile",
  "wantedEntry",
  "wantedProfile",
  "defines",
  "flags",
  "target",
  "output",
] as const;

/** Gives nothing if the state is too large for a link. */
export async function toFragment(state: State): Promise<string | undefined> {
  if (state.input.length > MOST_BYTES) return undefined;
  const json = new Blob([toJson(state)]);
  if (json.size > MOST_BYTES) return undefined;
  const deflated = new Response(json.stream().pipeThrough(new CompressionStream("deflate")));
  const fragment = PREFIX + toBase64(new Uint8Array(await deflated.arrayBuffer()));
  return fragment.length > MOST_CHARACTERS ? undefined : fragment;
}

/** Throws if the link is damaged. */
export async function fromFragment(fragment: string): Promise<State> {
  if (!fragment.startsWith(PREFIX)) throw new Error("it is of an unknown version");
  const stream = new Blob([fromBase64(fragment.slice(PREFIX.length))]).stream();
  const inflated = stream.pipeThrough(new DecompressionStream("deflate")).pipeThrough(capped());
  return fromJson(await new Response(inflated).text());
}

function capped(): TransformStream<Uint8Array, Uint8Array> {
  let total = 0;
  return new TransformStream({
    transform(chunk, controller) {
      total += chunk.length;
      if (total > MOST_BYTES) throw new Error("it holds too much");
      controller.enqueue(chunk);
    },
  });
}

export function toJson({ input, ...rest }: State): string {
  const stored = typeof input === "string" ? { text: input } : { bytes: toBase64(input) };
  return JSON.stringify({ ...rest, ...stored });
}

/** Anyone can write a link, so each value is taken only if it has its type. */
export function fromJson(json: string): State {
  const stored = JSON.parse(json) as Record<string, unknown>;
  const state = { ...BLANK, keepsStage: stored.keepsStage === true };
  for (const key of TEXTS) {
    if (typeof stored[key] === "string") state[key] = stored[key];
  }
  if (typeof stored.text === "string") state.input = stored.text;
  else if (typeof stored.bytes === "string") state.input = fromBase64(stored.bytes);
  else throw new Error("it holds no shader");

  if (Array.isArray(stored.includes)) state.includes = stored.includes.filter(isTextFile);
  const uniforms = Object.entries(stored.uniforms ?? {}).filter(
    ([, numbers]) => Array.isArray(numbers) && numbers.every(Number.isFinite),
  );
  return { ...state, uniforms: Object.fromEntries(uniforms) };
}

function isTextFile(file: Partial<TextFile> | null): file is TextFile {
  return typeof file?.name === "string" && typeof file.text === "string";
}

function toBase64(bytes: Uint8Array): string {
  const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const bytes = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(bytes, (letter) => letter.charCodeAt(0));
}
