import type { Compiler } from "./compiler/client.js";
import kaleidoscope from "./examples/kaleidoscope.hlsl";
import particles from "./examples/particles.hlsl";
import planet from "./examples/planet.hlsl";
import print from "./examples/print.fx";
import ripples from "./examples/ripples.hlsl";
import { BLANK, type State } from "./state.js";

export interface Example extends Pick<State, "name" | "profile" | "target"> {
  label: string;
  source: string;
}

const MODERN = { label: "Modern", name: "planet.hlsl", source: planet, profile: "ps_5_0" };

export const EXAMPLES: [Example, ...Example[]] = [
  { ...MODERN, target: "wgsl" },
  {
    label: "Direct3D 9",
    name: "ripples.hlsl",
    source: ripples,
    profile: "ps_3_0",
    target: "essl100",
  },
  {
    label: "Compute",
    name: "particles.hlsl",
    source: particles,
    profile: "cs_5_0",
    target: "spirv",
  },
  { label: "Effect", name: "print.fx", source: print, profile: "fx_2_0", target: "glsl330" },
  {
    label: "Bytecode",
    name: "kaleidoscope.dxbc",
    source: kaleidoscope,
    profile: "ps_5_0",
    target: "msl",
  },
];

export async function stateOf(example: Example, compiler: Compiler): Promise<State> {
  const { name, source, profile, target } = example;
  const input = name.endsWith(".dxbc")
    ? await compiler.call("toBytecode", source, profile)
    : source;
  return { ...BLANK, name, input, profile, target };
}
