// The scalars, vectors and matrices of a constant buffer, and where each number goes.

import type { Member, Resource, Type } from "shaderc-wasm";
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

export function fieldsOf(buffer: Resource): Field[] {
  return buffer.members.flatMap((member) => {
    const top = {
      member,
      defaults: (member.default ?? []).values(),
      end: member.offset + member.size,
    };
    return within(top, member, 0, "");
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
