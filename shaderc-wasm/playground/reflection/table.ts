import { element } from "../dom.js";

export type Cell = Node | string | number | null | undefined;

const MOST_ROWS = 400;

/** A table without the columns that are empty in every row. Numbers are set to the right. */
export function tableOf(label: string, headings: string[], rows: Cell[][]): HTMLElement {
  const shown = rows.slice(0, MOST_ROWS);
  const columns = headings.flatMap((heading, at) => {
    const cells = shown.map((row) => row[at] ?? "").filter((cell) => cell !== "");
    const className = cells.every((cell) => typeof cell === "number") ? "number" : "";
    return cells.length > 0 ? [{ heading, at, className }] : [];
  });
  const head = columns.map(({ heading, className }) =>
    element("th", { scope: "col", className }, heading),
  );
  const body = shown.map((row) => {
    const cells = columns.map(({ at, className }) => {
      const cell = row[at] ?? "";
      return element("td", { className }, cell instanceof Node ? cell : String(cell));
    });
    return element("tr", {}, ...cells);
  });
  if (rows.length > shown.length) {
    const rest = `and ${rows.length - shown.length} more`;
    body.push(element("tr", {}, element("td", { colSpan: columns.length }, rest)));
  }
  const parts = [element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body)];
  return element("div", { className: "table" }, element("table", { ariaLabel: label }, ...parts));
}

/** A table under its title, or nothing if it has no rows. */
export function sectionOf(title: string, headings: string[], rows: Cell[][]): HTMLElement[] {
  if (rows.length === 0) return [];
  return [element("section", {}, element("h3", {}, title), tableOf(title, headings, rows))];
}
