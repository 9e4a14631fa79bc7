// The time that a shader is given, and the button that stops it.

import { element } from "../dom.js";

export class Clock {
  readonly button = element("button", { onclick: () => this.#setRunning(!this.#isRunning) });
  readonly reading = element("span", { className: "muted" }, "0.0 s");
  readonly #tick: (seconds: number) => void;
  #isRunning = false;
  /** Whether the shader reads the time, and whether its picture is on the screen. */
  #isNeeded = false;
  #isVisible = true;
  #seconds = 0;
  #frame = 0;

  constructor(picture: Element, tick: (seconds: number) => void) {
    this.#tick = tick;
    this.#setRunning(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    new IntersectionObserver((changes) => {
      this.#isVisible = changes.at(-1)?.isIntersecting ?? true;
      this.#schedule();
    }).observe(picture);
  }

  setNeeded(isNeeded: boolean): void {
    this.#isNeeded = isNeeded;
    this.#schedule();
  }

  #setRunning(isRunning: boolean): void {
    this.#isRunning = isRunning;
    this.button.textContent = isRunning ? "Pause" : "Play";
    this.#schedule();
  }

  #schedule(last?: number): void {
    cancelAnimationFrame(this.#frame);
    if (!this.#isRunning || !this.#isNeeded || !this.#isVisible) return;
    this.#frame = requestAnimationFrame((now) => {
      this.#seconds += (now - (last ?? now)) / 1000;
      this.reading.textContent = `${this.#seconds.toFixed(1)} s`;
      this.#tick(this.#seconds);
      this.#schedule(now);
    });
  }
}
