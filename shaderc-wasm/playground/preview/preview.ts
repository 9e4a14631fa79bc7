// The preview pane: the canvas, and the controls for the uniforms of what it draws.

import type { Drawable } from "../compiler/outcome.js";
import { byId, element, messageOf } from "../dom.js";
import type { State } from "../state.js";
import { Clock } from "./clock.js";
import { controlFor, row } from "./controls.js";
import type { Field } from "./fields.js";
import { Program } from "./program.js";
import { Textures } from "./textures.js";
import { Values } from "./values.js";

const MOST_CONTROLS = 64;
const CONTEXT: WebGLContextAttributes = {
  alpha: false,
  antialias: false,
  depth: false,
  preserveDrawingBuffer: true,
};

export class Preview {
  readonly #canvas = byId("canvas", HTMLCanvasElement);
  readonly #gl = this.#canvas.getContext("webgl2", CONTEXT);
  readonly #onChange: (uniforms: State["uniforms"]) => void;
  readonly #clock = new Clock(this.#canvas, (seconds) => {
    this.#values.seconds = seconds;
    this.#draw();
  });
  #values = new Values([0, 0], {});
  #textures: Textures | undefined;
  #program: Program | undefined;

  constructor(onChange: (uniforms: State["uniforms"]) => void) {
    this.#onChange = onChange;
    // The shader may be what the browser stopped, so it is not drawn again until it changes.
    this.#canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault();
      this.#textures = undefined;
      this.show("The browser stopped WebGL. Change the shader to try again.");
    });
  }

  /** Starts on another shader. */
  open(uniforms: State["uniforms"]): void {
    this.#values = new Values([this.#canvas.width, this.#canvas.height], uniforms);
    this.show("There is nothing to draw until the shader compiles.");
  }

  /** Draws, or shows the reason why it cannot. */
  show(drawable: Drawable | string): void {
    this.#program?.delete();
    const made = typeof drawable === "string" ? drawable : this.#link(drawable);
    this.#program = typeof made === "string" ? undefined : made;
    const note = typeof made === "string" ? made : "";
    Object.assign(byId("preview-note", HTMLElement), { textContent: note, hidden: !note });
    byId("preview", HTMLElement).hidden = !this.#program;
    this.#showControls();
    this.#draw();
  }

  #link(drawable: Drawable): Program | string {
    const gl = this.#gl;
    if (!gl) return "This browser has no WebGL 2, which the preview needs.";
    try {
      for (const extension of gl.getSupportedExtensions() ?? []) {
        if (/shader_|_variables|_distance|_depth$/.test(extension)) gl.getExtension(extension);
      }
      // Direct3D's front faces are clockwise, as the square is.
      gl.frontFace(gl.CW);
      return new Program(gl, drawable, (this.#textures ??= new Textures(gl)));
    } catch (error) {
      return `The preview cannot draw this shader: ${messageOf(error)}.`;
    }
  }

  #draw(): void {
    this.#program?.draw(this.#values);
  }

  #showControls(): void {
    const used = this.#program?.fields.filter(({ isUsed }) => isUsed) ?? [];
    const fields = [...new Map(used.map((field) => [field.path, field])).values()];
    const time = fields.find(({ role }) => role === "time");
    const others = fields.filter(({ role }) => role !== "time");
    this.#clock.setNeeded(time !== undefined);

    const rows = others.slice(0, MOST_CONTROLS).map((field) => this.#controlFor(field));
    if (time) rows.unshift(row(time.path, this.#clock.button, this.#clock.reading));
    const remark = (text: string) => rows.push(element("p", { className: "muted" }, text));
    if (fields.length === 0) remark("This shader reads no uniforms.");
    if (others.length > MOST_CONTROLS)
      remark(`${others.length - MOST_CONTROLS} more keep their first values.`);
    if (others.length > 0)
      rows.push(element("button", { id: "reset", onclick: () => this.#reset() }, "Reset"));
    byId("controls", HTMLElement).replaceChildren(...rows);
  }

  #controlFor(field: Field): HTMLElement {
    return controlFor(field, this.#values.of(field), (numbers) => {
      this.#values.set(field, numbers);
      this.#onChange(this.#values.toState());
      this.#draw();
    });
  }

  #reset(): void {
    this.#values.reset();
    this.#onChange({});
    this.#showControls();
    this.#draw();
    byId("reset", HTMLButtonElement).focus();
  }
}
