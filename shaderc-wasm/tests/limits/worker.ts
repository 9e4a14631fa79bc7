// Runs trials in a browser's worker, whose stack is smaller than the page's.

import init from "shaderc-wasm";
import { type GROUPS, run } from "./trials.js";

onmessage = async ({ data }: MessageEvent<keyof typeof GROUPS>) => {
  await init("core_bg.wasm");
  postMessage(run(data));
};
