// Makes input of any depth.

import { assemble } from "shaderc-wasm";

/** `text` again and again, with `@` for the count so far and `$` for one more. */
export function counted(count: number, text: string): string {
  const numbered = (at: number) => text.replaceAll("@", String(at)).replaceAll("$", String(at + 1));
  return Array.from({ length: count }, (_, at) => numbered(at)).join("");
}

export function nested(depth: number, open: string, inner: string, close: string): string {
  return open.repeat(depth) + inner + close.repeat(depth);
}

export function source(globals: string, body: string): string {
  return `float a; int n; int list[2]; Texture2D t; float f(float x) { return x; }\n${globals}
    float main() : SV_Target { float b = 0; ${body}; return b; }`;
}

export function bytecode(code: string, subroutines = ""): Uint8Array {
  return assemble(`cs_5_0\ndcl_uav_raw u0\ndcl_input vThreadID.x\ndcl_temps 1
    dcl_indexableTemp x0[4], 4\ndcl_thread_group 1, 1, 1
    mov r0.x, vThreadID.x\n${code}\nstore_raw u0.x, l(0), r0.x\nret\n${subroutines}`);
}

/** Bytecode whose `RDEF` chunk has a variable of structs within structs. Its checksum is wrong. */
export function bytecodeWithStructs(depth: number): Uint8Array {
  const [binding, buffer, variable, name, types] = [28, 60, 84, 108, 112];
  const words = [1, buffer, 1, binding, 0xffff0400, 0, name];
  words.push(name, 0, 0, 0, 0, 0, 1, 0);
  words.push(name, 1, variable, 16, 0, 0);
  words.push(name, 0, 4, 2, types, 0);
  words.push("s".charCodeAt(0));
  for (let level = 0; level < depth; level++) {
    const at = types + 28 * level;
    // A struct of one member, and then that member.
    words.push(5, 0x10001, 0x10000, at + 16, name, at + 28, 0);
  }
  words.push(3 << 16, 0x10001, 0, 0);

  const program = assemble(
    "ps_4_0\ndcl_constantbuffer CB0[1], immediateIndexed\ndcl_output o0.x\nmov o0.x, cb0[0].x\nret",
  );
  const [magic = 0, , , , , version = 0, size = 0, count = 0, ...rest] = new Uint32Array(
    program.buffer,
  );
  const offsets = [...rest.slice(0, count), size].map((offset) => offset + 4);
  const chunks = [...rest.slice(count), 0x46454452, 4 * words.length, ...words];
  const header = [magic, 0, 0, 0, 0, version, size + 12 + 4 * words.length, count + 1];
  return new Uint8Array(new Uint32Array([...header, ...offsets, ...chunks]).buffer);
}

/** SPIR-V whose push constants are structs within structs. */
export function spirvWithStructs(depth: number): Uint8Array {
  const op = (opcode: number, ...operands: number[]) => [
    ((operands.length + 1) << 16) | opcode,
    ...operands,
  ];
  const levels = Array.from({ length: depth }, (_, level) => level + 2);
  const [outermost, pointer, variable, pushConstant] = [depth + 1, depth + 2, depth + 3, 9];
  const instructions = [
    op(17, 1), // OpCapability Shader
    op(14, 0, 1), // OpMemoryModel Logical GLSL450
    ...levels.map((id) => op(72, id, 0, 35, 0)), // OpMemberDecorate Offset 0
    op(22, 1, 32), // OpTypeFloat
    ...levels.map((id) => op(30, id, id - 1)), // OpTypeStruct
    op(32, pointer, pushConstant, outermost), // OpTypePointer
    op(59, pointer, variable, pushConstant), // OpVariable
  ];
  const words = [0x07230203, 0x10000, 0, variable + 1, 0, ...instructions.flat()];
  return new Uint8Array(new Uint32Array(words).buffer);
}
