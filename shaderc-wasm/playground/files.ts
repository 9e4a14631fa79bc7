// Files on their way in and out.

import type { Compiler } from "./compiler/client.js";
import { byId, element, messageOf } from "./dom.js";
import { firstProfile } from "./profiles.js";
import { BLANK, fileKey, type State, type TextFile } from "./state.js";

/** The compiler's own limit for source. */
const MOST_BYTES = 64 << 20;
const HEADER = /\.(hlsli|fxh|h|inc|cginc|ush)$/i;
const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*["<]([^">\r\n]+)/gm;

type Opened = Pick<State, "name" | "input">;

/** Calls `take` with the files that the user chooses, or drops anywhere on the page. */
export function watchForFiles(take: (files: File[]) => void): void {
  const chooser = byId("chooser", HTMLInputElement);
  byId("open", HTMLButtonElement).onclick = () => chooser.click();
  chooser.onchange = () => {
    take([...(chooser.files ?? [])]);
    chooser.value = "";
  };
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // The editor would insert the file's text.
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") take([...event.dataTransfer.files]);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, onDrag, { capture: true });
  }
}

/**
 * The first file that is no header and that nothing includes is the shader, and the others are for it
 * to include. Without such a file, only the includes change.
 */
export async function openFiles(
  files: File[],
  state: State,
  compiler: Compiler,
): Promise<State | Pick<State, "includes">> {
  const opened: Opened[] = [];
  for (const file of files) opened.push({ name: file.name, input: await read(file, compiler) });
  const included = new Set([
    ...(await compiler.call("askedFor", state)),
    ...opened.flatMap(namedBy),
  ]);
  const main = opened.find(({ name }) => !HEADER.test(name) && !included.has(fileKey(name)));

  const added = opened.filter((file) => file !== main).map(asInclude);
  const kept = state.includes.filter(
    (old) => !added.some(({ name }) => fileKey(name) === fileKey(old.name)),
  );
  const includes = [...kept, ...added];
  if (!main) return { includes };
  const profile = typeof main.input === "string" ? firstProfile(main.input) : BLANK.profile;
  return { ...BLANK, ...main, profile, includes, target: state.target };
}

/** The keys of the other files that its `#include` lines name, since its defines are not yet known. */
function namedBy({ name, input }: Opened): string[] {
  if (typeof input !== "string") return [];
  const keys = Array.from(input.matchAll(INCLUDE), ([, path = ""]) => fileKey(path));
  return keys.filter((key) => key !== fileKey(name));
}

function asInclude({ name, input }: Opened): TextFile {
  if (typeof input !== "string") throw new Error(`${name}: open one shader at a time`);
  return { name, text: input };
}

async function read(file: File, compiler: Compiler): Promise<string | Uint8Array> {
  if (file.size > MOST_BYTES) throw new Error(`${file.name}: it is past the limit of 64 MiB`);
  if (file.size === 0) return "";
  try {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const contents = await compiler.call("identify", bytes);
    return contents.kind === "source" ? contents.text : bytes;
  } catch (error) {
    throw new Error(`${file.name}: ${messageOf(error).replace(/^error: /, "")}`, { cause: error });
  }
}

export function saveFile(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
