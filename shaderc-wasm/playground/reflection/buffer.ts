// One buffer: the picture of its bytes, and the table of its members.

import type { Member } from "shaderc-wasm";
import { counted, element } from "../dom.js";
import { type Run, runsOf } from "./layout.js";
import { hueOf, pictureOf } from "./picture.js";
import { typeName } from "./shape.js";
import { type Cell, tableOf } from "./table.js";

export interface Buffer {
  name: string;
  size?: number | null;
  members: Member[];
}

export function bufferSection(buffer: Buffer, remark = ""): HTMLElement {
  const repeated = elementOf(buffer);
  const { members, size } = repeated ?? { members: buffer.members, size: buffer.size ?? 0 };
  const runs = runsOf(members, size);
  const bytes = counted(runs.at(-1)?.end ?? 0, "byte") + (repeated ? " in each element" : "");
  const facts = [bytes, paddingOf(runs), remark].filter(Boolean).join(", ");
  const rows = members.flatMap((member, owner) => rowsOf(member, { base: 0, depth: 0, owner }));
  const table = tableOf(
    `Members of ${buffer.name}`,
    ["Member", "Type", "Offset", "Size", "Registers"],
    rows,
  );
  return element(
    "section",
    { className: "buffer" },
    element(
      "h3",
      {},
      element("code", {}, buffer.name),
      " ",
      element("span", { className: "muted" }, facts),
    ),
    pictureOf(buffer.name, runs),
    table,
  );
}

/** A buffer that is only an array without a length is shown by one element. */
function elementOf({ members }: Buffer): { members: Member[]; size: number } | undefined {
  const [only] = members;
  const [outer, ...inner] = only?.type.array ?? [];
  if (!only || members.length > 1 || only.offset > 0 || outer?.length.value !== 0) return undefined;
  const size = outer.stride ?? 0;
  const isStruct = only.type.base === "struct" && inner.length === 0;
  return {
    members: isStruct ? only.members : [{ ...only, size, type: { ...only.type, array: inner } }],
    size,
  };
}

/** It cannot be summed where a part is not drawn in full. */
function paddingOf(runs: Run[]): string {
  if (runs.some((run) => run.isSummary)) return "";
  const padding = runs.filter((run) => run.owner === undefined);
  const bytes = padding.reduce((sum, { start, end }) => sum + end - start, 0);
  return bytes === 0 ? "no padding" : `${bytes} of them padding`;
}

function rowsOf(member: Member, parent: { base: number; depth: number; owner: number }): Cell[][] {
  const { depth, owner } = parent;
  const offset = parent.base + member.offset;
  const name = element("span", { className: `member ${hueOf(owner)}` }, member.name);
  name.style.marginLeft = `${depth}em`;
  if (member.used === false) name.append(element("span", { className: "muted" }, " unused"));
  const registers = member.registers?.map(({ class: file, index, count }) =>
    count > 1 ? `${file}${index}–${file}${index + count - 1}` : `${file}${index}`,
  );
  const inner = member.members.flatMap((inner) =>
    rowsOf(inner, { base: offset, depth: depth + 1, owner }),
  );
  return [[name, typeName(member.type), offset, member.size, registers?.join(", ")], ...inner];
}
