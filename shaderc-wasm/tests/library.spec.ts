// The package's functions in Node, held against the command.

import { expect, test } from "@playwright/test";
import init, * as library from "shaderc-wasm";
import { compile, type Include, type Options, ShaderError } from "shaderc-wasm";
import { read, shaderc } from "./support/command.js";

const LIT = read("examples/lit.hlsl");
const SHADE = { name: "examples/lit.hlsl", profile: "ps_5_0", entry: "shade" };
const SHADE_LINE = "examples/lit.hlsl -T ps_5_0 -E shade";
const PIXEL = { profile: "ps_5_0", target: "glsl450" };

const json = (bytes: Buffer): unknown => JSON.parse(bytes.toString());

function failure(run: () => unknown): ShaderError {
  try {
    run();
  } catch (error) {
    if (error instanceof ShaderError) return error;
    throw error;
  }
  throw new Error("it did not fail");
}

test("every target gives the command's bytes", async () => {
  await init();
  expect(library.targets()).toEqual(
    expect.arrayContaining(["spirv", "dxbc", "essl100", "glsl460", "wgsl", "msl"]),
  );
  for (const target of library.targets()) {
    const expected = shaderc(`compile ${SHADE_LINE} --target ${target}`);
    const { code, text } = compile(LIT, { ...SHADE, target });
    expect(Buffer.from(code).equals(expected), target).toBe(true);
    expect(code.buffer.byteLength).toBe(code.length);
    expect(text).toBe(["spirv", "dxbc"].includes(target) ? undefined : expected.toString());
  }
});

test("bytecode is assembled, listed and translated as by the command", () => {
  for (const file of ["examples/squares.asm", "examples/water.asm"]) {
    const bytecode = library.assemble(read(file));
    expect(Buffer.from(bytecode)).toEqual(shaderc(`asm ${file}`));
    expect(library.disassemble(bytecode)).toBe(shaderc("dis -", bytecode).toString());
    expect(library.disassemble(bytecode, { lossless: true })).toBe(
      shaderc("dis --lossless -", bytecode).toString(),
    );
    const { code } = compile(bytecode);
    expect(Buffer.from(code)).toEqual(shaderc("compile -", bytecode));
    expect(library.disassemble(code)).toBe(shaderc("dis -", code).toString());
  }
  const damaged = library.assemble(read("examples/squares.asm")).fill(0, 4, 8);
  expect(failure(() => library.disassemble(damaged)).message).toContain("checksum");
  expect(library.disassemble(damaged, { checksum: false })).toContain("cs_5_0");
});

test("reflection is the command's JSON", () => {
  const { code, reflection } = compile(LIT, { ...SHADE, reflect: true });
  expect(reflection).toEqual(json(shaderc(`reflect --json ${SHADE_LINE}`)));
  expect(library.reflect(LIT, SHADE)).toEqual(reflection);
  expect(library.reflect(new Uint32Array(code.buffer))).toEqual(
    json(shaderc("reflect --json -", code)),
  );
  expect(compile(LIT, SHADE)).not.toHaveProperty("reflection");
});

test("pipelines and effects give the command's files", () => {
  const folder = test.info().outputPath();
  shaderc(
    `compile examples/lit.hlsl --stage vs_4_0:place --stage ps_4_0:shade --target essl300 -o ${folder}`,
  );
  const stages = [
    { input: LIT, profile: "ps_4_0", entry: "shade" },
    { input: LIT, profile: "vs_4_0", entry: "place" },
  ];
  const pipeline = library.compilePipeline(stages, { target: "essl300" });
  const files = ["lit.frag", "lit.vert"].map((file) => read(folder, file).toString());
  expect(pipeline.stages.map(({ text }) => text)).toEqual(files);
  expect(pipeline.reflection.conflicts).toEqual([]);

  shaderc(`compile examples/glow.fx -T fx_2_0 -o ${folder}`);
  const effect = library.compileEffect(read("examples/glow.fx"), {
    name: "glow.fx",
    profile: "fx_2_0",
  });
  expect(effect.reflection).toEqual(json(read(folder, "glow.effect.json")));
  const modules = effect.reflection.modules.map(({ file }) => read(folder, file));
  expect(effect.modules.map(({ code }) => Buffer.from(code))).toEqual(modules);
});

test("defines and flags reach the compiler", () => {
  const defines = { A: 2, B: "x = y", ON: true, OFF: false };
  const { text } = compile("A B ON OFF C", { defines, flags: ["/D", "C=3", "-P"] });
  expect(text).toContain("2 x = y 1 OFF 3");
  const { code } = compile(LIT, { ...SHADE, flags: ["--shift", "b=16", "/Zpr", "-g"] });
  expect(Buffer.from(code)).toEqual(shaderc(`compile ${SHADE_LINE} --shift b=16 /Zpr -g`));
});

test("source is read however it was saved or is held", () => {
  const { code } = compile(LIT, SHADE);
  const text = LIT.toString();
  const within = Buffer.concat([Buffer.from("@@@"), LIT, Buffer.from("@")]).subarray(3, -1);
  const wide = Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  for (const input of [text, `\ufeff${text}`, within, wide, new Uint8Array(LIT).buffer]) {
    expect(compile(input, SHADE).code).toEqual(code);
  }
  expect(library.identify(wide)).toEqual({ kind: "source", text: text.replaceAll("\n", "\r\n") });
  expect(library.identify(code)).toEqual({ kind: "spirv" });
  expect(failure(() => library.identify(Buffer.from("\x89PNG", "latin1"))).message).toContain(
    "PNG",
  );
});

test("errors and warnings are objects", () => {
  const source =
    "float4 main() : SV_Target {\n  /* 🎨 */ float3 rgb = float4(1, 2, 3, 4); return tint;\n}";
  const error = failure(() => compile(source, { ...PIXEL, name: "a.hlsl" }));
  expect(error.message).toContain("a.hlsl:2:51: error: `tint` is not declared");
  expect(error.diagnostics).toMatchObject([
    { severity: "warning", line: 2 },
    {
      severity: "error",
      message: "`tint` is not declared",
      file: "a.hlsl",
      line: 2,
      column: 51,
      length: 4,
      notes: [],
    },
  ]);
  const mended = source.replace("tint", "1");
  expect(compile(mended, PIXEL).warnings).toMatchObject([{ severity: "warning", file: "<input>" }]);
  expect(failure(() => compile(mended, { ...PIXEL, flags: ["/WX"] })).message).toContain(
    "truncated",
  );
});

test("a wrong call is refused, and leaves the compiler usable", () => {
  const refusals: [Options, string][] = [
    [{}, "needs a profile"],
    [{ profile: "ps_9_9" }, "ps_9_9"],
    [{ ...SHADE, target: "vhdl" }, "vhdl"],
    [{ ...SHADE, flags: ["-o", "lit.spv"] }, "-o"],
    [{ ...SHADE, flags: ["-I", "include"] }, "`include` callback"],
    [{ profile: "fx_2_0" }, "effect"],
  ];
  for (const [options, message] of refusals) {
    expect(failure(() => compile(LIT, options)).message).toContain(message);
  }
  const mistyped = [
    { entryPoint: "shade" },
    { profile: 5 },
    { flags: "-g" },
    { flags: [1] },
    { defines: ["A"] },
    { defines: { A: null } },
    { defines: new Map() },
    null,
  ];
  for (const options of mistyped) expect(() => compile(LIT, options as Options)).toThrow(TypeError);
  for (const input of [undefined, 5, [1], {}])
    expect(() => compile(input as never)).toThrow(TypeError);
  expect(compile(LIT, SHADE).code.length).toBeGreaterThan(0);
});

const INCLUDER = '#include "a.h"\nfloat4 main() : SV_Target { return GREY; }';

test("includes come from the callback", () => {
  const requests: unknown[] = [];
  const include: Include = (request) => {
    requests.push(request);
    if (request.name === "a.h") return "#include <b.h>\n#include <B.H>";
    return {
      name: "lib/b.h",
      contents: Buffer.from("\ufeff#pragma once\nstatic const float GREY = 0.25;", "utf16le"),
    };
  };
  const { text, includedFiles } = compile(INCLUDER, { ...PIXEL, name: "main.hlsl", include });
  expect(text).toContain("0.25");
  expect(includedFiles).toEqual(["a.h", "lib/b.h"]);
  expect(requests.slice(0, 2)).toEqual([
    { name: "a.h", isSystem: false, includers: ["main.hlsl"] },
    { name: "b.h", isSystem: true, includers: ["a.h", "main.hlsl"] },
  ]);
});

test("a callback that fails is an error at the directive", () => {
  const thrown = new Error("the archive is closed");
  const throwing = () => {
    throw thrown;
  };
  const callbacks: [unknown, string][] = [
    [undefined, "no `include` callback"],
    [() => undefined, "no such file"],
    [throwing, "the archive is closed"],
    [() => Promise.resolve(""), "must answer at once"],
    [() => LIT, "must give text"],
    [() => compile(LIT, SHADE).text, "from its own callback"],
    [
      ({ includers }: { includers: string[] }) =>
        `#pragma once\n#include "a.h" // ${includers.length}`,
      "another file has this name",
    ],
  ];
  for (const [include, message] of callbacks) {
    const [first] = failure(() => compile(INCLUDER, { ...PIXEL, include } as Options)).diagnostics;
    expect(first?.message).toContain(message);
    expect(first?.line).not.toBeNull();
  }
  expect(failure(() => compile(INCLUDER, { ...PIXEL, include: throwing })).cause).toBe(thrown);
});

test("entry points are listed with their stages", () => {
  expect(library.entryPoints(LIT)).toEqual([
    { name: "place", stage: "vs" },
    { name: "shade", stage: "ps" },
  ]);
  const source = "#if CLEAR\n[numthreads(1, 1, 1)] void clear() { undeclared; }\n#endif";
  expect(library.entryPoints(source, { defines: { CLEAR: true } })).toEqual([
    { name: "clear", stage: "cs" },
  ]);
  expect(failure(() => library.entryPoints("void main( {")).diagnostics[0]?.line).toBe(1);
});
