// The inputs for one uniform, chosen by its type.

import { element } from "../dom.js";
import type { Field } from "./fields.js";

type Change = (numbers: number[]) => void;

export function controlFor(field: Field, numbers: number[], change: Change): HTMLElement {
  const held = [...numbers];
  const inputs = held.map((_, at) => {
    const input = laneInput(field, at, held[at] ?? 0);
    input.addEventListener("input", () => {
      const value = input.type === "checkbox" ? Number(input.checked) : input.valueAsNumber;
      if (!Number.isFinite(value)) return;
      held[at] = isWhole(field) ? Math.trunc(value) : value;
      change([...held]);
    });
    return input;
  });
  const lanes = element("div", { className: "lanes" }, ...inputs);
  lanes.style.setProperty(
    "--lanes",
    String(field.type.columns > 1 ? field.type.columns : field.type.rows),
  );

  const [first] = inputs;
  const extras = [];
  if (field.role === "colour") extras.push(colourPicker(field, inputs));
  else if (inputs.length === 1 && first?.type === "number") extras.push(slider(field, first));
  return row(field.path, ...extras, lanes);
}

export function row(name: string, ...controls: HTMLElement[]): HTMLElement {
  const label = element("code", { title: name }, name);
  return element("div", { className: "control" }, label, element("div", {}, ...controls));
}

/** By the name, since Direct3D 9 holds an `int` or a `bool` as a float. */
function declaredAs({ type }: Field): string {
  return type.base === "float"
    ? (/^(bool|u?int)[\dx]*$/.exec(type.name ?? "")?.[1] ?? "float")
    : type.base;
}

function isWhole(field: Field): boolean {
  return declaredAs(field) !== "float";
}

function laneInput(field: Field, at: number, value: number): HTMLInputElement {
  const { rows, columns } = field.type;
  const lane =
    columns > 1 ? `[${Math.floor(at / columns)}][${at % columns}]` : `.${"xyzw".charAt(at)}`;
  const ariaLabel = rows * columns === 1 ? field.path : field.path + lane;
  if (declaredAs(field) === "bool")
    return element("input", { type: "checkbox", checked: value !== 0, ariaLabel });
  const text = String(isWhole(field) ? value : Number(value.toPrecision(6)));
  return element("input", {
    type: "number",
    step: isWhole(field) ? "1" : "any",
    value: text,
    ariaLabel,
  });
}

function setFrom(input: HTMLInputElement | undefined, value: string): void {
  if (!input) return;
  input.value = value;
  input.dispatchEvent(new Event("input"));
}

/** It reaches to twice the first value. The number beside it has no bounds. */
function slider(field: Field, number: HTMLInputElement): HTMLInputElement {
  const initial = field.initial[0] ?? 0;
  const reach = Math.max(Math.abs(initial) * 2, isWhole(field) ? 10 : 0) || 1;
  const end = Number(reach.toPrecision(3));
  const range = element("input", {
    type: "range",
    min: String(initial < 0 ? -end : 0),
    max: String(end),
    step: String(isWhole(field) ? 1 : Number((end / 100).toPrecision(3))),
    value: number.value,
    ariaLabel: `Slider for ${field.path}`,
  });
  range.oninput = () => setFrom(number, range.value);
  number.addEventListener("input", () => (range.value = number.value));
  return range;
}

function colourPicker({ path }: Field, lanes: HTMLInputElement[]): HTMLInputElement {
  const picker = element("input", { type: "color", ariaLabel: `Colour for ${path}` });
  const channels = lanes.slice(0, 3);
  const toHex = ({ valueAsNumber }: HTMLInputElement) =>
    Math.round(Math.min(Math.max(valueAsNumber || 0, 0), 1) * 255)
      .toString(16)
      .padStart(2, "0");
  const follow = () => (picker.value = `#${channels.map(toHex).join("")}`);
  follow();
  for (const channel of channels)
    channel.addEventListener("input", (event) => event.isTrusted && follow());
  picker.oninput = () => {
    picker.value
      .match(/\w\w/g)
      ?.forEach((hex, at) => setFrom(channels[at], (parseInt(hex, 16) / 255).toFixed(3)));
  };
  return picker;
}
