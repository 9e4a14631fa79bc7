// The native command, which the package must agree with.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
export const WORKSPACE = resolve(PACKAGE, "..");

const { SHADERC, CARGO_TARGET_DIR = "target" } = process.env;
const COMMAND = SHADERC
  ? resolve(WORKSPACE, SHADERC)
  : resolve(WORKSPACE, CARGO_TARGET_DIR, "debug/shaderc");

/** Runs it in the workspace, with words that are parted by spaces, and gives what it prints. */
export function shaderc(line: string, input?: Uint8Array): Buffer {
  return execFileSync(COMMAND, line.split(" "), { cwd: WORKSPACE, input, stdio: "pipe" });
}

/** Reads a file by its path in the workspace. */
export function read(...path: string[]): Buffer {
  return readFileSync(resolve(WORKSPACE, ...path));
}
