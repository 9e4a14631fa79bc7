// Cuts a buffer into runs of bytes: those of its members, and the padding between them.

import type { Member, Type } from "shaderc-wasm";
import { elementsOf, offsetOf, scalarBytes } from "./shape.js";

export interface Run {
  start: number;
  end: number;
  label: string;
  /** The position of the top-level member that it is part of. Padding has none. */
  owner?: number;
  /** It stands for elements that are not drawn one by one, with any padding of theirs. */
  isSummary?: true;
}

/** A longer array is drawn by its first two elements and its last. */
const MOST_ELEMENTS = 4;
const MOST_RUNS = 600;

/** The runs in the order of memory, which cover the buffer without gaps or overlaps. */
export function runsOf(members: Member[], size: number): Run[] {
  const found: Run[] = [];
  members.forEach((member, owner) => collect(found, member, { base: 0, prefix: "", owner }));
  found.sort((a, b) => a.start - b.start);

  const runs: Run[] = [];
  let end = 0;
  for (const run of found) {
    if (run.end <= end) continue;
    if (run.start > end) runs.push({ start: end, end: run.start, label: "padding" });
    runs.push({ ...run, start: Math.max(run.start, end) });
    end = run.end;
  }
  return size > end ? [...runs, { start: end, end: size, label: "padding" }] : runs;
}

interface Parent {
  base: number;
  prefix: string;
  owner: number;
}

function collect(found: Run[], member: Member, { base, prefix, owner }: Parent): void {
  const [start, path] = [base + member.offset, prefix + member.name];
  // Direct3D 9 gives registers only to the part of a uniform that is read.
  const limit = member.size === 0 ? Infinity : start + member.size;
  if (found.length > MOST_RUNS) {
    found.push({ start, end: start + member.size, label: path, owner, isSummary: true });
    return;
  }
  const elements = elementsOf(member.type);
  const last = elements.count - 1;
  const drawn =
    elements.count > MOST_ELEMENTS ? [0, 1, last] : [...Array(elements.count || 1).keys()];
  const first = found.length;
  for (const index of drawn) {
    const [at, label] = [start + elements.offsetOf(index), path + elements.suffixOf(index)];
    if (member.type.base === "struct") {
      for (const inner of member.members)
        collect(found, inner, { base: at, prefix: `${label}.`, owner });
    } else {
      found.push(...vectorsOf(member.type, at).map((bytes) => ({ ...bytes, label, owner })));
    }
  }
  if (elements.count > MOST_ELEMENTS) {
    const label = `${path}${elements.suffixOf(2)} to ${elements.suffixOf(last - 1)}`;
    const bytes = { start: start + elements.offsetOf(2), end: start + elements.offsetOf(last) };
    found.push({ ...bytes, label, owner, isSummary: true });
  }
  for (const run of found.slice(first)) run.end = Math.min(run.end, limit);
  found.push(...found.splice(first).filter((run) => run.start < run.end));
}

/** A matrix has a run for each of its rows or columns, whichever lie together. */
function vectorsOf(type: Type, at: number): { start: number; end: number }[] {
  const [count, lanes] = type.row_major ? [type.rows, type.columns] : [type.columns, type.rows];
  return Array.from({ length: Math.min(count, 4) }, (_, vector) => {
    const start = at + (type.row_major ? offsetOf(type, vector, 0) : offsetOf(type, 0, vector));
    return { start, end: start + lanes * scalarBytes(type) };
  });
}
