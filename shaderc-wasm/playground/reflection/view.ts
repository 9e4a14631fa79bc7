// The reflection pane: buffers, resources, and the inputs and outputs of each entry point.

import type { EntryPoint, Reflection, Register, Resource, Variable } from "shaderc-wasm";
import { byId } from "../dom.js";
import { bufferSection } from "./buffer.js";
import { typeName } from "./shape.js";
import { type Cell, sectionOf } from "./table.js";
import { targetSections } from "./target.js";

const MOST_BUFFERS = 64;

export function showReflection(reflection: Reflection | undefined): void {
  byId("reflection", HTMLElement).replaceChildren(...(reflection ? sectionsOf(reflection) : []));
}

function sectionsOf(reflection: Reflection): HTMLElement[] {
  const { resources, push_constants, specialization_constants, direct3d } = reflection;
  const buffers = [
    ...resources.map((buffer) => ({ buffer, remark: "" })),
    ...push_constants.map((buffer) => ({ buffer, remark: "as push constants" })),
    ...(direct3d?.unused_resources ?? []).map((buffer) => ({ buffer, remark: "unused" })),
  ].filter(({ buffer }) => buffer.members.length > 0);
  const undrawn = buffers.slice(MOST_BUFFERS).map(({ buffer }) => [buffer.name, buffer.size]);
  const constants = specialization_constants.map(({ name, type, constant_id }) => [
    name,
    typeName(type),
    constant_id,
  ]);
  return [
    ...buffers.slice(0, MOST_BUFFERS).map(({ buffer, remark }) => bufferSection(buffer, remark)),
    ...sectionOf("More buffers", ["Name", "Size"], undrawn),
    ...resourceSection(reflection),
    ...targetSections(reflection),
    ...sectionOf("Specialization constants", ["Name", "Type", "ID"], constants),
    ...reflection.entry_points.flatMap(entrySections),
  ];
}

function resourceSection({ resources, direct3d, glsl, webgpu, metal }: Reflection): HTMLElement[] {
  const isForVulkan = !(glsl ?? webgpu ?? metal);
  const used = resources.map((resource) => {
    const { name, register, set, binding } = resource;
    return [
      name,
      resourceType(resource),
      registerName(register),
      ...(isForVulkan ? [set, binding] : []),
    ];
  });
  const unused = (direct3d?.unused_resources ?? []).map(({ name, user_type, register }) => [
    `${name} (unused)`,
    user_type,
    registerName(register),
  ]);
  const headings = ["Name", "Type", "Register", "Vulkan set", "Binding"];
  return sectionOf("Resources", headings, [...used, ...unused]);
}

function resourceType({ user_type, kind, array = [] }: Resource): string {
  return (
    (user_type ?? kind.replaceAll("_", " ")) + array.map(({ value }) => `[${value || ""}]`).join("")
  );
}

function registerName(register: Register | null | undefined): string {
  if (!register) return "";
  return `${register.class}${register.index}${register.space ? `, space${register.space}` : ""}`;
}

function entrySections({
  name,
  stage,
  workgroup_size,
  inputs,
  outputs,
}: EntryPoint): HTMLElement[] {
  const rowsOf =
    (side: string) =>
    (variable: Variable): Cell[][] => {
      const { semantic, type, location, builtin, members } = variable;
      const own = [side, semantic ?? variable.name, typeName(type), location, builtin];
      return members ? members.flatMap(rowsOf(side)) : [own];
    };
  const rows = [...inputs.flatMap(rowsOf("in")), ...outputs.flatMap(rowsOf("out"))];
  const group = workgroup_size
    ? `, ${workgroup_size.map(({ value }) => value).join(" × ")} threads`
    : "";
  const title = `Inputs and outputs of ${name} (${stage.replaceAll("_", " ")}${group})`;
  return sectionOf(title, ["Side", "Name", "Type", "Location", "Built-in"], rows);
}
