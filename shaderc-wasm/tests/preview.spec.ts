// What the preview draws, and the pictures of buffers.

import { expect, type Page } from "@playwright/test";
import { test } from "./support/playground.js";

const number = (page: Page, name: string) => page.getByLabel(name, { exact: true });

test("the preview has Direct3D's coordinates", async ({ playground }) => {
  await playground.write(`float2 resolution;
    float4 main(float4 at : SV_Position, float2 uv : TEXCOORD0, bool front : SV_IsFrontFace) : SV_Target {
      return float4(uv > 0.5, front && at.y < resolution.y / 2, 1); }`);
  expect(await playground.colourAt(0.9, 0.1)).toEqual([255, 0, 255]);
  expect(await playground.colourAt(0.1, 0.9)).toEqual([0, 255, 0]);
});

test("the preview has Direct3D's range of depth", async ({ playground }) => {
  const pixel =
    "float4 ps(float4 at : SV_Position) : SV_Target { return float4(at.z * 0.8, 1, 0, 1); }";
  await playground.write(pixel);
  expect(await playground.colourAt()).toEqual([102, 255, 0]);
  await playground.open({
    "depth.fx": `${pixel}
      float4 vs(float4 at : POSITION) : SV_Position { return float4(at.xy, at.x < 0 ? -0.75 : 0.25, 1); }
      technique11 T { pass P {
        SetVertexShader(CompileShader(vs_5_0, vs())); SetPixelShader(CompileShader(ps_5_0, ps())); } }`,
  });
  expect(await playground.colourAt(0.999)).toEqual([51, 255, 0]);
  expect(await playground.colourAt(0.5), "a depth below 0 is clipped").toEqual([0, 0, 0]);
});

test("inputs are fed by their whole semantic, however they are interpolated", async ({
  playground,
}) => {
  await playground.write(`float4 main(noperspective float2 uv : TEXCOORD0, float2 other : EXPOSURE,
    float3 at : WORLD_POS) : SV_Target { return float4(uv.y > 0.5, other.y > 0.5, at.y < 0, 1); }`);
  expect(await playground.colourAt(0.5, 0.9)).toEqual([255, 255, 255]);
});

test("each constant buffer has its own controls, as push constants too", async ({
  playground,
  page,
}) => {
  await playground.open({
    "buffers.hlsl": `struct A { float v; }; ConstantBuffer<A> a, b[2];
      float4 main() : SV_Target { return float4(a.v, b[0].v, b[1].v, 1); }`,
  });
  await number(page, "a.v").fill("0.2");
  await number(page, "b[1].v").fill("0.4");
  expect(await playground.colourAt()).toEqual([51, 255, 102]);
  await page.getByLabel("Flags").fill("--push-constants b0");
  await playground.settled();
  expect(await playground.colourAt()).toEqual([51, 255, 102]);
});

test("controls set the bytes that the shader reads", async ({ playground, page }) => {
  await playground.write(`struct Light { float3 colour; int steps; };
    cbuffer Scene { float gap; row_major float2x3 rows; float3x2 columns; Light lights[2]; bool lit = false; };
    float4 main() : SV_Target {
      return float4(rows[1][2] + lit * 0.2, columns[2][0] - lights[1].steps * 0.2, lights[1].colour.b, 1); }`);
  expect(await playground.colourAt()).toEqual([0, 0, 255]);
  await number(page, "rows[1][2]").fill("0.4");
  await number(page, "columns[2][0]").fill("0.2");
  await page.getByLabel("Colour for lights[1].colour").fill("#000033");
  await number(page, "lights[1].steps").fill("-3");
  await number(page, "lit").check();
  expect(await playground.colourAt()).toEqual([153, 204, 51]);
  await expect(number(page, "gap")).toHaveCount(0);
  await page.getByRole("button", { name: "Reset" }).click();
  expect(await playground.colourAt()).toEqual([0, 0, 255]);
});

test("Direct3D 9's registers get their defaults, and keep a value through an edit", async ({
  playground,
  page,
}) => {
  const source = `int rounds = 2; int level = 3; float2x2 turn = { 0, 0.2, 0.4, 0 };
    float4 main() : COLOR { float sum = 0; for (int i = 0; i < rounds; i++) sum += 0.2;
      return float4(sum, level * 0.2, turn[1][0], 1); }`;
  await playground.open({ "old.hlsl": source });
  await expect(page.getByLabel("Profile")).toHaveValue("ps_3_0");
  expect(await playground.colourAt()).toEqual([102, 153, 102]);
  await page.getByLabel("Slider for rounds").fill("4");
  await playground.write(source.replace("level * 0.2", "0"));
  expect(await playground.colourAt()).toEqual([204, 0, 102]);
});

test("each kind of texture has the test picture, the right way up", async ({ playground }) => {
  const colourOf = async (kind: string, at: string) => {
    await playground.write(
      `${kind} t; SamplerState s; float4 main() : SV_Target { return t.SampleLevel(s, ${at}, 0); }`,
    );
    return playground.colourAt();
  };
  const [red = 0, green = 0] = await colourOf("Texture2D", "float2(0.01, 0.01)");
  expect(red - green, "tile A1 is a light red").toBeGreaterThan(40);
  const tile = await colourOf("Texture2D", "float2(0.14, 0.01)");
  expect(tile).not.toEqual([0, 0, 0]);
  expect(await colourOf("Texture2DArray", "float3(0.14, 0.01, 1)")).toEqual(tile);
  expect(await colourOf("Texture3D", "float3(0.14, 0.01, 0.5)")).toEqual(tile);
  expect(await colourOf("TextureCube", "float3(-0.72, 0.98, 1)")).toEqual(tile);
});

test("time runs when it is played", async ({ playground, page }) => {
  await playground.write("float time; float4 main() : SV_Target { return time > 0.05; }");
  expect(await playground.colourAt()).toEqual([0, 0, 0]);
  await page.getByRole("button", { name: "Play" }).click();
  await expect.poll(() => playground.colourAt()).toEqual([255, 255, 255]);
});

test("a pass of an effect is drawn with its own vertex shader", async ({ playground, page }) => {
  await playground.example("Effect", "print.fx");
  await page.locator("#module").selectOption("Duotone › Plain · ps_3_0");
  await expect(number(page, "Dots")).toHaveCount(0);
  expect(await playground.colourAt(0.1, 0.5)).not.toEqual([0, 0, 0]);
  await number(page, "Transform[3][0]").fill("1");
  expect(await playground.colourAt(0.1, 0.5)).toEqual([0, 0, 0]);
});

test("what WebGL cannot draw is said, and still compiles", async ({ playground, page }) => {
  await page.getByRole("radio", { name: "SPIR-V" }).check();
  await playground.write(
    "StructuredBuffer<float4> list; float4 main() : SV_Target { return list[0]; }",
  );
  await expect(page.locator("#preview-note")).toContainText("WebGL 2 cannot run this shader");
  await playground.write("Texture2D<uint> ids; float4 main() : SV_Target { return ids.Load(0); }");
  await expect(page.locator("#preview-note")).toContainText("`ids` needs integers");
  await playground.write("float4 main() : SV_Target1 { return 1; }");
  await expect(page.locator("#preview-note")).toContainText("target 0, which is not written");
  await playground.write("uint4 main() : SV_Target { return 1; }");
  await expect(page.locator("#preview-note")).toContainText("target 0 gets integers");
  await expect(page.getByRole("status")).toContainText("bytes");
});

test("a buffer's picture shows its members and padding", async ({ playground, page }) => {
  await page.getByRole("radio", { name: "SPIR-V" }).check();
  await playground.write(`struct Pair { float2 a; };
    cbuffer Packed { float3 v; float2x2 m; float tail; Pair pairs[2]; float4 many[100]; };
    StructuredBuffer<float3> points;
    float4 main() : SV_Target { return tail + points[0].x; }`);
  const cells = (buffer: string) =>
    page
      .getByRole("img", { name: `The bytes of ${buffer}` })
      .locator(".cell")
      .evaluateAll((all) => all.map((cell) => (cell as HTMLElement).title.replace(": bytes", "")));
  // The offsets are fxc's.
  expect(await cells("Packed")).toEqual([
    "v 0 to 11",
    "padding 12 to 15",
    "m 16 to 23",
    "padding 24 to 31",
    "m 32 to 39",
    "tail 40 to 43",
    "padding 44 to 47",
    "pairs[0].a 48 to 55",
    "padding 56 to 63",
    "pairs[1].a 64 to 71",
    "padding 72 to 79",
    "many[0] 80 to 95",
    "many[1] 96 to 111",
    "many[2] to [98] 112 to 1663",
    "many[99] 1664 to 1679",
  ]);
  expect(await cells("points")).toEqual(["$Element 0 to 11"]);
  const rows = page.getByRole("table", { name: "Resources" }).getByRole("row");
  await expect(rows.filter({ hasText: "Packed" }).getByRole("cell")).toHaveText([
    "Packed",
    "cbuffer",
    "b0",
    "0",
    "256",
  ]);
});
