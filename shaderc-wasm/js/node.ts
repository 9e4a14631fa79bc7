// What Node imports. It has no `fetch` for files, and can load the module before it is called.

import { readFileSync } from "node:fs";
import { initFromBytes } from "./instance.js";

initFromBytes(readFileSync(new URL("./core/core_bg.wasm", import.meta.url)));

export * from "./index.js";
export { default } from "./index.js";
