// The square that the preview draws, and what each semantic holds at its corners.

import type { GlslVarying } from "shaderc-wasm";

/** Texture coordinates, as a strip of two triangles. Direct3D has 0, 0 at the top left. */
const CORNERS = [
  [0, 0],
  [1, 0],
  [0, 1],
  [1, 1],
] as const;

export const VERTICES = CORNERS.length;

/** The name of the attribute that gives the position in a vertex shader made here. */
const POSITION = "corner_position";

export type Attribute = Pick<GlslVarying, "name" | "semantic" | "base">;

function valueOf(semantic: string, u: number, v: number): number[] {
  const [x, y] = [2 * u - 1, 1 - 2 * v];
  // Whole words count, such as the last of WORLD_POS1, and no part of EXPOSURE.
  const words = semantic.toUpperCase().split(/[\d_]+/);
  const says = (word: RegExp) => words.some((other) => word.test(other));
  if (says(/^(WORLD|VIEW|[VW])?POS(ITIONT?)?$/)) return [x, y, 0.5, 1];
  if (says(/^(COLOR|BLENDWEIGHTS?)$/)) return [1, 1, 1, 1];
  if (says(/^NORMAL$/)) return [x, y, -1, 0];
  if (says(/^TANGENT$/)) return [1, 0, 0, 1];
  if (says(/^(BINORMAL|BITANGENT)$/)) return [0, -1, 0, 0];
  return [u, v, 0, 1];
}

/** Four numbers for each corner. Integers cannot be interpolated, and are 0. */
export function dataOf({ semantic, base }: Attribute): Float32Array {
  if (base !== "float") return new Float32Array(4 * VERTICES);
  return new Float32Array(CORNERS.flatMap(([u, v]) => valueOf(semantic, u, v)));
}

/** A vertex shader that passes an attribute to each input of a pixel shader. */
export function vertexShaderFor(inputs: GlslVarying[]): { text: string; attributes: Attribute[] } {
  const attributes: Attribute[] = [{ name: POSITION, semantic: "POSITION", base: "float" }];
  const declarations = [`in vec4 ${POSITION};`];
  if (inputs.some(({ interpolation }) => interpolation === "noperspective")) {
    declarations.unshift("#extension GL_NV_shader_noperspective_interpolation : require");
  }
  // Direct3D's depth of 0..w is -w..w here.
  const statements = [
    `gl_Position = ${POSITION};`,
    "gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;",
  ];
  inputs.forEach(({ name, semantic, base, interpolation, sampling }, at) => {
    const type = base === "int" ? "ivec4" : base === "uint" ? "uvec4" : "vec4";
    const qualifiers = `${interpolation} ${sampling === "centroid" ? "centroid " : ""}`;
    attributes.push({ name: `corner_${at}`, semantic, base });
    declarations.push(`in ${type} corner_${at};`, `${qualifiers}out ${type} ${name};`);
    statements.push(`${name} = corner_${at};`);
  });
  const lines = ["#version 300 es", ...declarations, "void main() {", ...statements, "}"];
  return { text: lines.join("\n"), attributes };
}
