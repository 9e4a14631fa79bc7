// Editing, settings, files and links.

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { deflateSync } from "node:zlib";
import { expect } from "@playwright/test";
import { targets } from "shaderc-wasm";
import { PACKAGE, read, shaderc } from "./support/command.js";
import { Playground, test } from "./support/playground.js";

const PLANET = "shaderc-wasm/playground/examples/planet.hlsl";
const LIT = read("examples/lit.hlsl");

test("the settings give what the command gives", async ({ playground, page }) => {
  const expectOutput = async (flags: string) => {
    await playground.settled();
    expect(await playground.copied()).toBe(shaderc(`compile ${PLANET} ${flags}`).toString());
  };
  await expectOutput("-T ps_5_0 -E shade --target wgsl");
  await page.getByLabel("Defines").fill('NO_HAZE "UNUSED=1 + 1"');
  await page.getByRole("radio", { name: "GLSL", exact: true }).check();
  await page.getByLabel("Version").selectOption("3.30");
  await page.getByLabel("Flags").fill("--optimize-ir");
  await expectOutput("-T ps_5_0 -E shade --target glsl330 -DNO_HAZE --optimize-ir");

  await expect(page.getByLabel("Entry point").getByRole("option")).toHaveText(["shade", "cover"]);
  await page.getByLabel("Entry point").selectOption("cover");
  await expect(page.getByLabel("Profile")).toHaveValue("vs_5_0");
  await expectOutput("-T vs_5_0 -E cover --target glsl330 --optimize-ir");
  await page.getByLabel("Profile").selectOption("ps_4_0");
  await expect(page.getByLabel("Entry point")).toHaveValue("shade");
  await page.getByLabel("Profile").selectOption("cs_5_0");
  await expect(playground.messages).toContainText(["numthreads"]);
});

test("a choice returns when the source allows it again", async ({ playground, page }) => {
  const [entry, profile] = [page.getByLabel("Entry point"), page.getByLabel("Profile")];
  const others = "float4 a() : COLOR { return 1; } float4 vs() : POSITION { return 0; }";
  await playground.write(`${others} float4 b() : COLOR { return 0; }`);
  await profile.selectOption("ps_1_4");
  await playground.settled();
  await entry.selectOption("vs");
  await expect(profile).toHaveValue("vs_5_0");
  await entry.selectOption("b");
  await expect(profile).toHaveValue("ps_1_4");
  await playground.write(others);
  await expect(entry).toHaveValue("a");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(entry).toHaveValue("b");
});

test("the pickers win over flags", async ({ playground, page }) => {
  const [output, colour] = [await playground.copied(), await playground.colourAt()];
  await page.getByLabel("Flags").fill("--target msl -E cover /Tvs_4_0");
  await playground.settled();
  expect([await playground.copied(), await playground.colourAt()]).toEqual([output, colour]);
});

test("every target of the library can be chosen", async ({ playground, page }) => {
  let offered = 0;
  for (const radio of await page.getByRole("radio").all()) {
    await radio.check();
    await playground.settled();
    await expect(page.getByRole("status")).toContainText("bytes");
    offered += await page.locator("#version option").count();
  }
  expect(offered).toBe(targets().length);
});

test("each example compiles, and Back returns to what was typed", async ({ playground, page }) => {
  await playground.write("float4 mine() : SV_Target { return 0.125; }");
  const examples = [
    ["Direct3D 9", "ripples.hlsl", "#version 100"],
    ["Compute", "particles.hlsl", "OpEntryPoint GLCompute"],
    ["Effect", "print.fx", "InkColour"],
    ["Bytecode", "kaleidoscope.dxbc", "metal::"],
  ] as const;
  for (const [name, file, text] of examples) {
    await playground.example(name, file);
    expect(await playground.copied()).toContain(text);
    await expect(playground.messages).toHaveCount(0);
    await expect(page.locator("canvas")).toBeVisible({ visible: name !== "Compute" });
  }
  await page.evaluate((steps) => history.go(-steps), examples.length);
  await expect(playground.output).toContainText("0.125");
});

test("an error is underlined and listed, and a click goes to it", async ({ playground, page }) => {
  await playground.write(
    `float4 main() : SV_Target {\n  /* 🎨 */ return tint;\n}${"\n".repeat(80)}`,
  );
  await expect(playground.messages).toHaveText(["error2:18`tint` is not declared"]);
  await expect(page.getByRole("status")).toHaveText("1 error");
  await expect(page.getByRole("button", { name: "Save" })).toBeDisabled();
  await playground.messages.getByRole("button").click();
  await expect(page.locator(".cm-lintRange-error")).toHaveText("tint");
  await expect(page.locator(".cm-lintRange-error")).toBeInViewport();
  await page.keyboard.type("0.75");
  await expect(playground.output).toContainText("0.75");
  await expect(playground.messages).toHaveCount(0);
});

test("an error after #line is underlined where it stands", async ({ playground, page }) => {
  await playground.write(
    'float4 f() {\n#line 1\n return tint; }\n#line 1 "gen.hlsl"\nfloat4 main() : SV_Target { return glow; }',
  );
  await expect(playground.messages).toContainText(["1:9", "gen.hlsl:1:36"]);
  await expect(page.locator(".cm-lintRange-error")).toHaveText(["tint", "glow"]);
  await playground.messages.getByRole("button", { name: "glow" }).click();
  await page.keyboard.type("0.75");
  await expect(playground.source).toContainText("return 0.75;");
});

test("bytecode and SPIR-V are opened or dropped, and the output is saved", async ({
  playground,
  page,
}) => {
  const bytecode = shaderc("asm examples/squares.asm");
  const spirv = shaderc("compile -", bytecode);
  await playground.open({ "squares.cso": bytecode });
  await expect(playground.source).toContainText("dcl_thread_group 64, 1, 1");
  await expect(page.getByLabel("Profile")).toHaveValue("cs_5_0");
  await page.getByRole("radio", { name: "SPIR-V" }).check();
  await playground.settled();
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save" }).click();
  const saved = await saving;
  expect([saved.suggestedFilename(), read(await saved.path())]).toEqual(["squares.spv", spirv]);

  await playground.drop("squares.spv", spirv);
  await expect(playground.source).toContainText("OpCapability Shader");
  expect(JSON.parse(await playground.copied())).toEqual(
    JSON.parse(shaderc("reflect --json -", spirv).toString()),
  );
  await playground.open({ "edited.cso": Buffer.from(bytecode).fill(1, 4, 20) });
  await expect(playground.messages).toContainText(["checksum"]);
  await page.getByLabel("Flags").fill("--no-checksum");
  await expect(playground.source).toContainText("dcl_thread_group 64, 1, 1");
  await expect(playground.messages).toHaveCount(0);
  await playground.drop("cut.cso", bytecode.subarray(0, 40));
  await expect(playground.messages).toHaveCount(1);
  await playground.drop("picture.png", Buffer.from("\x89PNG", "latin1"));
  await expect(page.getByRole("alert")).toContainText("picture.png: this is a PNG image");
});

test("source is opened as it was saved, with the files that it includes", async ({
  playground,
  page,
}) => {
  const shader = Buffer.from('\ufeff// Grüße\r\n#include "lib\\Lit.hlsli"\r\n', "utf16le");
  await playground.open({ "wide.hlsl": shader });
  await expect(playground.source).toContainText("Grüße");
  await expect(playground.messages).toContainText(["drop it on the page"]);
  await playground.drop("lit.hlsli", LIT);
  await expect(page.getByLabel("Entry point")).toHaveValue("shade");
  await playground.drop("lit.hlsli", "float x = y;");
  await expect(playground.messages).toContainText(["lit.hlsli:1:11"]);
  await expect(page.locator(".cm-lintRange-error")).toContainText("Lit.hlsli");
  await playground.open({ "glow.fx": read("examples/glow.fx") });
  await expect(page.getByLabel("Profile")).toHaveValue("fx_2_0");
  await expect(page.locator("#module option")).toHaveCount(5);
});

test("a file that is included replaces neither the source nor its undo history", async ({
  playground,
}) => {
  const [common, body] = ["static float k = 0.375;", "float4 main() : SV_Target { return k; }"];
  await playground.write(`#define FILE "lib/Common.hlsl"\n#include FILE\n${body}`);
  await playground.drop("common.hlsl", common);
  await expect(playground.output).toContainText("0.375");
  await playground.source.press("ControlOrMeta+z");
  await expect(playground.source).toContainText("cbuffer Scene");
  await playground.open({ "k.hlsl": common, "m.hlsl": `#include "k.hlsl"\n${body}` }, "m.hlsl");
  await expect(playground.output).toContainText("0.375");
});

test("a link holds the state", async ({ playground, page, context }) => {
  await playground.example("Bytecode", "kaleidoscope.dxbc");
  await page.getByRole("radio", { name: "SPIR-V" }).check();
  await page.getByLabel("Flags").fill("--shift b=7");
  await playground.settled();
  await page.getByLabel("wedges", { exact: true }).fill("3");
  const [output, colour] = [await playground.copied(), await playground.colourAt(0.8, 0.3)];
  const link = await playground.copied("Copy link");

  const other = new Playground(await context.newPage());
  await other.page.goto(link);
  await other.settled();
  expect([await other.copied(), await other.colourAt(0.8, 0.3)]).toEqual([output, colour]);
  await expect(other.page.getByLabel("wedges", { exact: true })).toHaveValue("3");

  const bomb = deflateSync(JSON.stringify({ text: " ".repeat(20 << 20) })).toString("base64url");
  for (const damaged of [link.slice(0, -30), link.replace(/:[^:]*$/, `:${bomb}`)]) {
    await other.page.evaluate(() => document.querySelector("[role=alert]")?.replaceChildren());
    await other.page.goto(damaged);
    await expect(other.page.getByRole("alert")).toContainText("damaged");
    await expect(other.source).toContainText("cbuffer Scene");
  }
});

test("a reload or Back keeps the last key, and a shader too large for the address is told of", async ({
  playground,
  page,
}) => {
  await playground.example("Compute", "particles.hlsl");
  await playground.source.pressSequentially("/*back*/");
  await page.goBack();
  await expect(playground.source).toContainText("cbuffer Scene");
  await page.goForward();
  await expect(playground.source).toContainText("/*back*/");
  await playground.source.pressSequentially("/*reload*/");
  await page.reload();
  await expect(playground.source).toContainText("/*reload*/");

  await playground.open({
    "large.hlsl": `// large\n// ${randomBytes(800_000).toString("base64")}`,
  });
  await expect(page.getByRole("alert")).toContainText("too large for the page's address");
});

test("names and messages from the input stay text", async ({ playground, page }) => {
  const markup = "<img src=x>";
  await playground.open({
    [`${markup}.hlsl`]: `#line 1 "${markup}"\n#error ${markup}`,
    [`${markup}.h`]: "",
  });
  await expect(playground.messages).toContainText([`${markup}:1:`]);
  const spirv = shaderc(
    "compile - -T ps_5_0",
    Buffer.from("float placeholder; float4 main() : SV_Target { return placeholder; }"),
  );
  spirv.write(markup, spirv.indexOf("placeholder"));
  await playground.open({ "named.spv": spirv });
  await expect(page.locator(".picture")).toContainText(markup);
  await expect(page.locator("img[src]")).toHaveCount(0);
});

test("the keyboard reaches every control and leaves the editors", async ({ playground, page }) => {
  const focused = () =>
    page.evaluate(() => {
      const { id, ariaLabel, textContent, localName } = document.activeElement ?? document.body;
      return id || (ariaLabel ?? (textContent || localName));
    });
  const stops: string[] = [];
  while (stops.at(-1) !== "reset" && stops.length < 50) {
    await page.keyboard.press("Tab");
    stops.push(await focused());
    if (stops.at(-1) === "input") await page.keyboard.press("ArrowLeft");
    await playground.settled();
  }
  const wanted = [
    "open",
    "share",
    "Effect",
    "entry",
    "profile",
    "defines",
    "Source",
    "version",
    "flags",
    "copy",
    "save",
    "Output",
    "Play",
    "sun.z",
    "reset",
  ];
  expect(stops.filter((stop) => wanted.includes(stop))).toEqual(wanted);
  await expect(playground.output).toContainText("#version 300 es");
});

test("it fits a phone, and follows the system's colours", async ({ playground, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await playground.example("Effect", "print.fx");
  const outside = await page
    .locator("button, select, input, canvas, .picture")
    .evaluateAll((all) =>
      all
        .filter((control) => control.getBoundingClientRect().right > innerWidth)
        .map(({ id, localName }) => id || localName),
    );
  expect(outside).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await expect(playground.source).toHaveCSS("color", "rgb(27, 31, 42)");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(playground.source).toHaveCSS("color", "rgb(227, 230, 238)");
});

test("the script's server gives the page", async ({ page }) => {
  const server = spawn("node", ["playground/bundle.js", "--serve", "0"], { cwd: PACKAGE });
  try {
    const said = String(await once(server.stdout, "data"));
    await page.goto(/http:\/\/127\.0\.0\.1:\d+/.exec(said)?.[0] ?? said);
    await expect(new Playground(page).output).toContainText("struct Scene");
  } finally {
    server.kill();
  }
});
