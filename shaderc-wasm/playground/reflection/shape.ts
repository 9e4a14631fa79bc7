// How the numbers of a type lie in a buffer, and what the type is called.

import type { Type } from "shaderc-wasm";

export function scalarBytes(type: Type): number {
  return type.base === "bool" || type.bits === 0 ? 4 : type.bits / 8;
}

/** The bytes from the start of a scalar, vector or matrix to one of its numbers. */
export function offsetOf(type: Type, row: number, column: number): number {
  const [bytes, stride] = [scalarBytes(type), type.matrix_stride ?? 0];
  return type.row_major ? row * stride + column * bytes : column * stride + row * bytes;
}

/** The elements of an array with all its dimensions run together, or one for what is no array. */
export interface Elements {
  /** 0 for an array whose length the host chooses. */
  count: number;
  offsetOf: (index: number) => number;
  /** Such as `[1][2]`. */
  suffixOf: (index: number) => string;
}

export function elementsOf({ array = [] }: Type): Elements {
  const indices = (index: number) =>
    array.reduceRight<number[]>((inner, { length }) => {
      const own = length.value === 0 ? index : index % length.value;
      index = Math.floor(index / Math.max(length.value, 1));
      return [own, ...inner];
    }, []);
  return {
    count: array.reduce((count, { length }) => count * length.value, 1),
    offsetOf: (index) =>
      indices(index).reduce((sum, own, at) => sum + own * (array[at]?.stride ?? 0), 0),
    suffixOf: (index) =>
      indices(index)
        .map((own) => `[${own}]`)
        .join(""),
  };
}

export function typeName(type: Type): string {
  const { base, bits, rows, columns, array = [] } = type;
  const scalar = bits === 32 || bits === 0 || base === "bool" ? base : `${base}${bits}_t`;
  const shape = columns > 1 ? `${rows}x${columns}` : rows > 1 ? String(rows) : "";
  const lengths = array.map(({ length }) => `[${length.value || ""}]`).join("");
  return (type.row_major ? "row_major " : "") + (type.name ?? scalar + shape) + lengths;
}
