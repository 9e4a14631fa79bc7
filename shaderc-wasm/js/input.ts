/** HLSL as text, or the bytes of a file. What they hold is told by their start. */
export type Input = string | ArrayBufferView | ArrayBuffer;

export function toBytes(input: Input): Uint8Array {
  if (typeof input === "string") return new TextEncoder().encode(input);
  if (ArrayBuffer.isView(input)) {
    return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  }
  // Not `instanceof`, which is false for a buffer from another frame.
  if (Object.prototype.toString.call(input) === "[object ArrayBuffer]")
    return new Uint8Array(input);
  throw new TypeError("the input must be a string, a typed array or an ArrayBuffer");
}
