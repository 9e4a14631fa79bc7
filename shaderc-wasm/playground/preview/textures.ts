// The test picture, as each kind of texture that a shader may sample.

import type { GlslSampler } from "shaderc-wasm";

const SIZE = 512;
const TILES = 8;
const LAYERS = 4;

export const LEVELS = Math.log2(SIZE) + 1;

/** Numbered tiles, so that any stretch, turn or mirror shows. Tile A1 is at 0, 0. */
function drawPicture(): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement("canvas"), { width: SIZE, height: SIZE });
  const context = canvas.getContext("2d");
  if (!context) return canvas;
  const side = SIZE / TILES;
  Object.assign(context, {
    font: `600 ${side * 0.36}px sans-serif`,
    textAlign: "center",
    textBaseline: "middle",
  });
  for (let row = 0; row < TILES; row++) {
    for (let column = 0; column < TILES; column++) {
      const isLight = (row + column) % 2 === 0;
      const hue = (25 + ((row + column) * 360) / TILES) % 360;
      context.fillStyle = `oklch(${isLight ? "0.86 0.11" : "0.62 0.15"} ${hue})`;
      context.fillRect(column * side, row * side, side, side);
      context.fillStyle = isLight ? "#0009" : "#fffd";
      context.fillText(
        `${"ABCDEFGH".charAt(row)}${column + 1}`,
        (column + 0.5) * side,
        (row + 0.52) * side,
      );
    }
  }
  return canvas;
}

export class Textures {
  readonly #gl: WebGL2RenderingContext;
  readonly #picture = drawPicture();
  readonly #made = new Map<number, WebGLTexture>();

  constructor(gl: WebGL2RenderingContext) {
    this.#gl = gl;
  }

  /** Binds the picture to the active unit. Throws if the sampler reads no colours. */
  bind({ texture: { name }, image, shadow }: GlslSampler): void {
    const gl = this.#gl;
    if (shadow || image.texel !== "float") {
      throw new Error(
        `its test picture has colours, and \`${name}\` needs ${shadow ? "depths" : "integers"}`,
      );
    }
    const flat = image.arrayed ? gl.TEXTURE_2D_ARRAY : gl.TEXTURE_2D;
    const target = { Cube: gl.TEXTURE_CUBE_MAP, "3D": gl.TEXTURE_3D }[image.dimension] ?? flat;
    gl.bindTexture(target, this.#made.get(target) ?? this.#make(target));
  }

  #make(target: number): WebGLTexture {
    const gl = this.#gl;
    const texture = gl.createTexture();
    gl.bindTexture(target, texture);
    if (target === gl.TEXTURE_3D || target === gl.TEXTURE_2D_ARRAY) {
      gl.texStorage3D(target, LEVELS, gl.RGBA8, SIZE, SIZE, LAYERS);
      for (let layer = 0; layer < LAYERS; layer++) {
        gl.texSubImage3D(
          target,
          0,
          0,
          0,
          layer,
          SIZE,
          SIZE,
          1,
          gl.RGBA,
          gl.UNSIGNED_BYTE,
          this.#picture,
        );
      }
    } else {
      const faces = [0, 1, 2, 3, 4, 5].map((face) => gl.TEXTURE_CUBE_MAP_POSITIVE_X + face);
      for (const face of target === gl.TEXTURE_2D ? [target] : faces) {
        gl.texImage2D(face, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, this.#picture);
      }
    }
    gl.generateMipmap(target);
    gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    this.#made.set(target, texture);
    return texture;
  }
}
