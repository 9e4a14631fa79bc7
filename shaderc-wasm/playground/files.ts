// Files on their way in and out.

import type { Compiler } from "./compiler/client.js";
import { byId, element, messageOf } from "./dom.js";
import { firstProfile } from "./profiles.js";
import { BLANK, type State, type TextFile } from "./state.js";

/** The compiler's own limit for source. */
const MOST_BYTES = 64 << 20;
const HEADER = /\.(hlsli|fxh|h|inc|cginc|ush)$/i;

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

/** The first file that is no header is the shader, and the others are for it to include. */
export async function openFiles(files: File[], state: State, compiler: Compiler): Promise<State> {
  const main = files.find((file) => !HEADER.test(file.name));
  const added: TextFile[] = [];
  for (const file of files.filter((file) => file !== main)) {
    const text = await read(file, compiler);
    if (typeof text !== "string") throw new Error(`${file.name}: open one shader at a time`);
    added.push({ name: file.name, text });
  }
  const kept = state.includes.filter((old) => !added.some(({ name }) => name === old.name));
  const includes = [...kept, ...added];
  if (!main) return { ...state, includes };

  const input = await read(main, compiler);
  const profile = typeof input === "string" ? firstProfile(input) : BLANK.profile;
  return { ...BLANK, name: main.name, input, profile, includes, target: state.target };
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
