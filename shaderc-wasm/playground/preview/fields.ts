// The scalars, vectors and matrices of a constant buffer, and where each number goes.

import type { GlslBlock, Member, Reflection, Type } from "shaderc-wasm";
import { elementsOf, offsetOf } from "../reflection/shape.js";

export interface Field {
  /** Such as `lights[1].colour`. Fields of one path, in different stages or buffers, share a value. */
  path: string;
  type: Type;
  /** Of each number, row by row. Direct3D 9 has no place for those that are not read. */
  offsets: (number | undefined)[];
  initial: number[];
  role: Role;
  isUsed: boolean;
}

/** What the preview takes a uniform for, by its name or semantic. */
export type Role = "time" | "resolution" | "colour" | "plain";

/** The fields of a block, or of the element of an array of blocks that has this `suffix`. */
export function fieldsOf(block: GlslBlock, suffix: string, reflection: Reflection): Field[] {
  const { resources, push_constants } = reflection;
  const buffers = [...resources.filter(({ kind }) => kind === "uniform_buffer"), ...push_constants];
  const buffer = buffers.find(({ name }) => name === block.resource.name);
  if (!buffer) throw new Error(`it does not know what \`${block.resource.name}\` holds`);

  // The members of a `cbuffer` are global names, but those of a `ConstantBuffer<T>` are not.
  const names = new Set(buffer.members.map(({ name }) => name));
  const isQualified =
    suffix !== "" ||
    ("user_type" in buffer && buffer.user_type?.startsWith("ConstantBuffer") === true) ||
    buffers.some((other) => other !== buffer && other.members.some(({ name }) => names.has(name)));
  const prefix = isQualified ? `${buffer.name}${suffix}.` : "";
  return buffer.members.flatMap((member) => {
    const top = {
      member,
      defaults: (member.default ?? []).values(),
      end: member.offset + member.size,
    };
    return within(top, member, 0, prefix);
  });
}

interface TopMember {
  member: Member;
  /** The numbers of its initializer that no field has taken yet. */
  defaults: Iterator<number | null, undefined>;
  end: number;
}

function within(top: TopMember, member: Member, base: number, prefix: string): Field[] {
  const { type } = member;
  const elements = elementsOf(type);
  const fields: Field[][] = [];
  for (let index = 0; index < elements.count; index++) {
    const start = base + member.offset + elements.offsetOf(index);
    if (start >= top.end) break;
    const path = prefix + member.name + elements.suffixOf(index);
    if (type.base === "struct")
      fields.push(member.members.flatMap((inner) => within(top, inner, start, `${path}.`)));
    else fields.push([fieldAt(top, member, start, path)]);
  }
  return fields.flat();
}

function fieldAt(top: TopMember, member: Member, start: number, path: string): Field {
  const { type } = member;
  const [offsets, initial]: [Field["offsets"], number[]] = [[], []];
  for (let row = 0; row < type.rows; row++) {
    for (let column = 0; column < type.columns; column++) {
      const offset = start + offsetOf(type, row, column);
      offsets.push(offset < top.end ? offset : undefined);
      // Ones and the identity show more of a shader than zeros do.
      initial.push(top.defaults.next().value ?? Number(type.columns === 1 || row === column));
    }
  }
  return { path, type, offsets, initial, role: roleOf(member), isUsed: top.member.used ?? true };
}

function roleOf({ name, semantic = "", type }: Member): Role {
  if (type.base !== "float" || type.columns > 1) return "plain";
  const says = (words: RegExp) => words.test(name) || words.test(semantic);
  if (type.rows === 1 && says(/^(g_?f?|[iuf_]_?)?(elapsed_?|global_?)?time$/i)) return "time";
  if (type.rows === 2 && says(/resolution$|(screen|viewport)_?(pixel)?size$/i)) return "resolution";
  return type.rows >= 3 && says(/colou?r|tint|albedo|diffuse/i) ? "colour" : "plain";
}

/** Writes a field's numbers as Direct3D holds them. */
export function store(view: DataView, { type, offsets }: Field, numbers: number[]): void {
  offsets.forEach((offset, at) => {
    if (offset === undefined || offset + 4 > view.byteLength) return;
    if (type.base === "float") view.setFloat32(offset, numbers[at] ?? 0, true);
    else view.setUint32(offset, numbers[at] ?? 0, true);
  });
}
