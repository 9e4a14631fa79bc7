import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { build } from "esbuild";
import { compile, ShaderError } from "shaderc-wasm";
import { nested, source } from "./limits/inputs.js";
import { run } from "./limits/trials.js";
import { PACKAGE } from "./support/command.js";
import { serving } from "./support/server.js";

for (const group of ["source", "binaries", "long"] as const) {
  // A worker has less stack than Node, so it is the one that is tried at every change.
  const details = { tag: group === "long" ? ["@optimised"] : [] };

  test(`the limits hold in Node: ${group}`, { tag: "@optimised" }, () => {
    expect(run(group)).toEqual([]);
  });

  test(`the limits hold in a worker of Chromium: ${group}`, details, async ({ page }) => {
    const outdir = test.info().outputPath();
    await build({
      entryPoints: [join(PACKAGE, "tests/limits/worker.ts")],
      outdir,
      bundle: true,
      format: "esm",
    });
    copyFileSync(join(PACKAGE, "dist/core/core_bg.wasm"), join(outdir, "core_bg.wasm"));
    writeFileSync(join(outdir, "index.html"), "");
    await serving(outdir, async (origin) => {
      await page.goto(origin);
      const faults = page.evaluate((group) => {
        const worker = new Worker("worker.js", { type: "module" });
        worker.postMessage(group);
        return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
      }, group);
      expect(await faults).toEqual([]);
    });
  });
}

test("source past the limit of size is refused", () => {
  expect(() => compile(new Uint8Array(65 << 20).fill(32), { profile: "ps_5_0" })).toThrow(
    "limit of 67108864 bytes",
  );
});

test("a caller that leaves no stack gets an error, and then a compiler that works", () => {
  const [deep, options] = [source("", `b = ${nested(90, "f(", "a", ")")}`), { profile: "ps_5_0" }];
  const { code } = compile(deep, options);
  const outcomes = new Set<string>();
  // Each level tries on the way back up, until there is room enough.
  const descend = (level: number): boolean => {
    try {
      if (descend(level + 1)) return true;
    } catch {
      return false;
    }
    if (level % 16 !== 0) return false;
    try {
      outcomes.add(Buffer.from(compile(deep, options).code).equals(code) ? "right" : "wrong");
      return true;
    } catch (error) {
      if (error instanceof ShaderError) outcomes.add(error.message);
      return false;
    }
  };
  descend(0);
  expect([...outcomes]).toEqual([
    expect.stringContaining("the JavaScript engine stopped the compiler (RangeError"),
    "right",
  ]);
  expect(compile(deep, options).code).toEqual(code);
});
