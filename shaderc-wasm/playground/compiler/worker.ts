// The compiler's thread, which answers the calls of `client.ts`.

import init, { compile, identify, targets } from "shaderc-wasm";
import { messageOf } from "../dom.js";
import { build } from "./build.js";
import { askedFor } from "./includes.js";

const METHODS = {
  askedFor,
  build,
  identify,
  targets,
  toBytecode: (source: string, profile: string) =>
    compile(source, { profile, target: "dxbc" }).code,
};

export type Methods = typeof METHODS;

export interface Request {
  id: number;
  method: keyof Methods;
  parameters: unknown[];
}

export type Reply = { id: number; result: unknown } | { id: number; failure: string };

async function answer({ id, method, parameters }: Request): Promise<Reply> {
  try {
    await init(new URL("core_bg.wasm", import.meta.url));
    return { id, result: Reflect.apply(METHODS[method], undefined, parameters) };
  } catch (error) {
    return { id, failure: messageOf(error) };
  }
}

onmessage = async ({ data }: MessageEvent<Request>) => postMessage(await answer(data));
