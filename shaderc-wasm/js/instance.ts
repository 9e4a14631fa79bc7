// The one instance of the WebAssembly module: loading it, calling it, and replacing it after a trap.

import load, { __wbg_reset_state as startAfresh, initSync } from "./core/core.js";
import { type Diagnostic, ShaderError } from "./diagnostics.js";
import { type Include, Includer } from "./includes.js";

/** Where the WebAssembly module is, or its bytes. */
export type ModuleSource = string | URL | Response | ArrayBuffer | Uint8Array;

/** JSON, and then the code of each module that it describes. */
export type Answer = [string, ...Uint8Array<ArrayBuffer>[]];

let state: "absent" | "idle" | "busy" = "absent";
/** A trap leaves the instance halfway through its work. */
let isBroken = false;
let loading: Promise<void> | undefined;

/** Loads the compiler. Await it once before any other call; in Node it has nothing to do. */
export async function init(source?: ModuleSource): Promise<void> {
  if (state !== "absent") return;
  loading ??= load({ module_or_path: source ?? new URL("./core/core_bg.wasm", import.meta.url) })
    .then(() => void (state = "idle"))
    .finally(() => (loading = undefined));
  await loading;
}

export function initFromBytes(module: Uint8Array<ArrayBuffer>): void {
  initSync({ module });
  state = "idle";
}

/** Runs one function of the module, which fails by throwing its diagnostics as JSON. */
export function call<T>(run: (includer: Includer) => T, include?: Include): T {
  if (state === "absent") throw new Error("the compiler is not loaded; await init() first");
  if (state === "busy") throw new Error("the compiler cannot be called from its own callback");
  const includer = new Includer(include);
  state = "busy";
  try {
    // Not straight after the trap, when there may be no stack to do it with.
    if (isBroken) startAfresh();
    isBroken = false;
    return run(includer);
  } catch (thrown) {
    isBroken = typeof thrown !== "string";
    if (typeof thrown !== "string") throw trapError(thrown);
    const failure = JSON.parse(thrown) as { message: string; diagnostics: Diagnostic[] };
    const options = includer.thrown === undefined ? {} : { cause: includer.thrown };
    throw new ShaderError(failure.message, failure.diagnostics, options);
  } finally {
    state = "idle";
  }
}

/** The engine ran out of stack or memory, or the compiler has a bug. */
function trapError(cause: unknown): ShaderError {
  const message = `the JavaScript engine stopped the compiler (${String(cause)})`;
  const nowhere = { file: null, line: null, column: null, length: null, notes: [] };
  return new ShaderError(`error: ${message}`, [{ severity: "error", message, ...nowhere }], {
    cause,
  });
}
