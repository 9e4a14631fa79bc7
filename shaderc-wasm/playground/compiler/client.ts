// The page's side of the worker.

import type { Methods, Reply, Request } from "./worker.js";

interface Waiting {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
}

export class Compiler {
  readonly #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  readonly #waiting = new Map<number, Waiting>();
  #nextId = 0;

  constructor() {
    this.#worker.onmessage = ({ data: reply }: MessageEvent<Reply>) => {
      const waiting = this.#waiting.get(reply.id);
      this.#waiting.delete(reply.id);
      if ("failure" in reply) waiting?.reject(new Error(reply.failure));
      else waiting?.resolve(reply.result);
    };
    this.#worker.onerror = () => {
      for (const { reject } of this.#waiting.values())
        reject(new Error("its worker did not start"));
      this.#waiting.clear();
    };
  }

  call<Name extends keyof Methods>(
    method: Name,
    ...parameters: Parameters<Methods[Name]>
  ): Promise<ReturnType<Methods[Name]>> {
    const request: Request = { id: this.#nextId++, method, parameters };
    return new Promise((resolve, reject) => {
      this.#waiting.set(request.id, { resolve: resolve as Waiting["resolve"], reject });
      this.#worker.postMessage(request);
    });
  }
}
