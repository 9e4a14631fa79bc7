import { type Input, toBytes } from "./input.js";

/** What an `#include` asks for. */
export interface IncludeRequest {
  /** The name as written, without its quotes or angle brackets. */
  name: string;
  /** Whether it stood in angle brackets. */
  isSystem: boolean;
  /** The names of the open files, from the one with the directive out to the main file. */
  includers: string[];
}

/** A file that was found. Diagnostics show its `name`, and `#pragma once` tells files apart by it. */
export interface IncludedFile {
  name: string;
  contents: Input;
}

/** Gives a file, or the text of one that is named as written, or nothing if there is none. */
export type Include = (request: IncludeRequest) => IncludedFile | string | null | undefined;

/** Stands between the module and a user's callback, for one call. */
export class Includer {
  /** What the callback threw, if anything. */
  thrown: unknown;
  readonly #include: Include | undefined;
  readonly #namedAsWritten = new Map<string, string>();

  constructor(include: Include | undefined) {
    this.#include = include;
  }

  /** The module's one way in. It gives a file or says why not, and never throws. */
  open(name: string, isSystem: boolean, includers: string[]): Opened {
    if (!this.#include) return { refusal: "there is no `include` callback in the options" };
    try {
      return this.#judge(name, this.#include({ name, isSystem, includers }));
    } catch (error) {
      this.thrown = error;
      return { refusal: error instanceof Error ? error.message : "the `include` callback threw" };
    }
  }

  #judge(name: string, answer: unknown): Opened {
    if (answer === undefined || answer === null) return { refusal: "there is no such file" };
    if (answer instanceof Promise) {
      return { refusal: "the `include` callback gave a promise, and must answer at once" };
    }
    if (typeof answer !== "string") {
      const file = answer as Partial<IncludedFile>;
      return typeof file.name === "string" && file.contents !== undefined
        ? { name: file.name, contents: toBytes(file.contents) }
        : { refusal: "the `include` callback must give text, or a `name` and `contents`" };
    }
    // `#pragma once` would pass over the second file.
    if ((this.#namedAsWritten.get(name) ?? answer) !== answer) {
      return { refusal: "another file has this name; give each its own `name` and `contents`" };
    }
    this.#namedAsWritten.set(name, answer);
    return { name, contents: toBytes(answer) };
  }
}

type Opened = { name: string; contents: Uint8Array } | { refusal: string };
