// The package as a new user gets it: packed, and installed in an empty folder.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { compile, compileEffect, compilePipeline, reflect, targets } from "shaderc-wasm";
import { PACKAGE, read, shaderc } from "./support/command.js";
import { serving } from "./support/server.js";

let folder: string;
let archive: string;

const run = (program: string, ...words: string[]) =>
  execFileSync(program, words, { cwd: folder, env: { ...process.env, FORCE_COLOR: "0" } });
const write = (name: string, text: string) => writeFileSync(join(folder, name), text);

/** The first block of code in a language. */
function exampleIn(document: string, language: string): string {
  return read(document).toString().split(`\`\`\`${language}\n`)[1]?.split("```")[0] ?? "";
}

test.beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "shaderc-wasm-"));
  // The scripts would build it again.
  run("npm", "pack", "--silent", "--ignore-scripts", PACKAGE);
  archive = join(folder, readdirSync(folder).join());
  write("package.json", '{ "type": "module" }');
  run("npm", "install", "--silent", "--offline", archive);
});

test.afterAll(() => rmSync(folder, { recursive: true }));

test("it compiles the example of the project's README to the command's bytes", () => {
  write("lit.hlsl", read("examples/lit.hlsl").toString());
  write("lit.js", exampleIn("docs/javascript.md", "js"));
  run("node", "lit.js");
  expect(read(folder, "lit.spv")).toEqual(shaderc("compile examples/lit.hlsl -T ps_5_0 -E shade"));
});

test("the example of its own README prints what the command does", () => {
  const example = exampleIn("shaderc-wasm/README.md", "js");
  const source = Buffer.from(example.split("`")[1] ?? "");
  const glsl = shaderc("compile - -T ps_5_0 --target essl300", source).toString();
  const listing = shaderc("dis -", shaderc("compile - -T ps_5_0", source)).toString();
  write("example.js", example);
  expect(run("node", "example.js").toString()).toBe(`${glsl}\n${listing}\n256\n`);
});

test("it loads in a plain page", async ({ page }) => {
  write("index.html", exampleIn("docs/javascript.md", "html"));
  await serving(folder, async (origin) => {
    await page.goto(origin);
    await expect(page.locator("body")).toContainText("#version 300 es");
    const early = page.evaluate(async (url) => {
      const unloaded = (await import(`${url}/instance.js?again`)) as {
        call(run: () => void): void;
      };
      unloaded.call(() => undefined);
    }, "./node_modules/shaderc-wasm/dist");
    await expect(early).rejects.toThrow("await init() first");
  });
});

test("its types describe every key of real results", () => {
  const stage = { input: read("examples/lit.hlsl"), profile: "vs_5_0", entry: "place" };
  const samples = {
    Reflection: [...reflections()],
    PipelineReflection: ["spirv", "wgsl"].map(
      (target) => compilePipeline([stage], { target }).reflection,
    ),
    EffectReflection: [compileEffect(read("examples/glow.fx"), { profile: "fx_2_0" }).reflection],
  };
  const typed = Object.entries(samples).map(
    ([type, values]) =>
      `export const all${type}s: shaderc.${type}[] = ${JSON.stringify(values, null, 1)};`,
  );
  write("typed.ts", ['import type * as shaderc from "shaderc-wasm";', ...typed].join("\n"));
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "typed.ts"];
  const checked = spawnSync(join(PACKAGE, "node_modules/.bin/tsc"), flags, {
    cwd: folder,
    encoding: "utf8",
  });
  expect(checked).toMatchObject({ stdout: "", status: 0 });
});

function* reflections() {
  const source = `[[vk::constant_id(3)]] const int taps = 4;
    struct Light { row_major float3x2 turn; uint kinds[2]; }; Light light; float gain : GAIN = 2;
    Texture2D unused; Texture2D maps[2]; SamplerState smooth; RWTexture2D<float> heat;
    AppendStructuredBuffer<float> list;
    [RootSignature("RootFlags(DENY_HULL_SHADER_ROOT_ACCESS), RootConstants(num32BitConstants = 20, b0), CBV(b1), DescriptorTable(SRV(t0, numDescriptors = 4), UAV(u1, numDescriptors = 2)), StaticSampler(s0)")]
    float4 main(nointerpolation float2 uv : UV, centroid float z : Z) : SV_Target {
      list.Append(z); heat[uv] = taps; return maps[1].Sample(smooth, uv) * light.turn._11 * gain; }`;
  yield reflect(source, { profile: "ps_5_1" });
  yield reflect(source, { profile: "ps_5_1", target: "glsl450", flags: ["--loose-uniforms"] });
  yield reflect(compile(source, { profile: "ps_5_1" }).code);
  for (const target of targets()) {
    yield reflect(read("examples/lit.hlsl"), { profile: "ps_5_0", entry: "shade", target });
  }
  const particles = read("shaderc-wasm/playground/examples/particles.hlsl");
  for (const target of ["spirv", "wgsl", "msl"])
    yield reflect(particles, { profile: "cs_5_0", entry: "advance", target });
}

test("it is under 1.5 MB gzipped", { tag: "@optimised" }, () => {
  const { size } = statSync(archive);
  console.log(`The archive has ${size} bytes.`);
  expect(size).toBeLessThan(1_500_000);
});
