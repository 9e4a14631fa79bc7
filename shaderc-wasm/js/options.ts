import type { Include } from "./includes.js";

/** The settings of a call. Each is optional, but HLSL needs a `profile`. */
export interface Options {
  /** The input's name, for diagnostics, debug information and the files of an effect. */
  name?: string | undefined;
  /** The stage and shader model of HLSL, such as `ps_5_0`. Bytecode knows its own. */
  profile?: string | undefined;
  /** The entry point of HLSL, if it is not `main`. */
  entry?: string | undefined;
  /** One of `targets()`, if it is not `spirv`. */
  target?: string | undefined;
  /** Macros. `true` is 1, and `false` leaves one undefined. */
  defines?: Readonly<Record<string, string | number | boolean>> | undefined;
  /** Any other flags of the command, a word each, such as `["--shift", "b=16", "/Zpr"]`. */
  flags?: readonly string[] | undefined;
  /** Finds the files that `#include` names. Without it nothing can be included. */
  include?: Include | undefined;
  /** Whether the result has a `reflection`. */
  reflect?: boolean | undefined;
}

const TYPES: Record<keyof Options, string> = {
  name: "string",
  profile: "string",
  entry: "string",
  target: "string",
  defines: "object",
  flags: "array",
  include: "function",
  reflect: "boolean",
};

/** Refuses what the types forbid, since a misspelt option would otherwise be ignored. */
export function checkShape(value: object, types: Record<string, string>, what: string): void {
  if (typeOf(value) !== "object") throw new TypeError(`${what} must be a plain object`);
  for (const [key, held] of Object.entries(value)) {
    if (!Object.hasOwn(types, key)) {
      throw new TypeError(`\`${key}\` in ${what} is not one of ${Object.keys(types).join(", ")}`);
    }
    if (held !== undefined && types[key] !== "any" && typeOf(held) !== types[key]) {
      throw new TypeError(`\`${key}\` in ${what} must be of type ${String(types[key])}`);
    }
  }
}

function typeOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1).toLowerCase().replace("async", "");
}

/** The options as the words of a command line, which the library parses. */
export function toWords(options: Options): string[] {
  checkShape(options, TYPES, "the options");
  const { profile, entry, target, defines = {}, flags = [] } = options;
  if (flags.some((flag) => typeof flag !== "string")) {
    throw new TypeError("`flags` must hold only strings");
  }
  const named = Object.entries({ profile, entry, target }).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}=${value}`],
  );
  return [...named, ...Object.entries(defines).flatMap(toDefinition), ...flags];
}

function toDefinition([name, value]: [string, unknown]): string[] {
  if (typeof value === "boolean") return value ? [`--define=${name}=1`] : [];
  if (typeof value === "string" || typeof value === "number") return [`--define=${name}=${value}`];
  throw new TypeError(`the macro \`${name}\` must be a string, a number or a boolean`);
}
