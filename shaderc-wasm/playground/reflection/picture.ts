// Draws a buffer's runs in rows of 16 bytes, which is one register of Direct3D.

import { counted, element } from "../dom.js";
import type { Run } from "./layout.js";

const ROW = 16;
const HUES = 8;
/** A run with more whole rows than this gets a single, taller one. */
const MOST_ROWS = 2;
const MOST_RUNS = 1500;

export function hueOf(owner: number): string {
  return `hue-${owner % HUES}`;
}

export function pictureOf(name: string, runs: Run[]): HTMLElement {
  const picture = element("div", { className: "picture", role: "img" });
  picture.ariaLabel = `The bytes of ${name}, which the table beside this lists`;
  const ticks = [0, 4, 8, 12].map((byte) => element("span", { className: "tick" }, `+${byte}`));
  picture.append(element("span"), ...ticks);
  for (const run of runs.slice(0, MOST_RUNS)) picture.append(...cellsOf(run));
  if (runs.length > MOST_RUNS) picture.append(element("span", { className: "rest" }, "and so on"));
  return picture;
}

function cellsOf(run: Run): HTMLElement[] {
  const cells: HTMLElement[] = [];
  for (let at = run.start; at < run.end;) {
    const column = at % ROW;
    if (column === 0) cells.push(element("span", { className: "offset" }, String(at)));
    const wholeRows = column === 0 ? Math.floor((run.end - at) / ROW) : 0;
    const isFolded = wholeRows > MOST_ROWS;
    const bytes = isFolded ? wholeRows * ROW : Math.min(ROW - column, run.end - at);
    const cell = cellOf(run, isFolded ? `${run.label} (${counted(bytes, "byte")})` : run.label);
    cell.classList.toggle("folded", isFolded);
    cell.style.gridColumn = `span ${Math.min(bytes, ROW)}`;
    cells.push(cell);
    at += bytes;
  }
  return cells;
}

function cellOf({ start, end, label, owner, isSummary }: Run, text: string): HTMLElement {
  const kind = owner === undefined ? "padding" : hueOf(owner);
  const className = `cell ${kind}${isSummary ? " summary" : ""}`;
  return element("span", { className, title: `${label}: bytes ${start} to ${end - 1}` }, text);
}
