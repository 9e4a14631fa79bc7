// The list of errors and warnings under the source.

import type { Message } from "../compiler/outcome.js";
import { byId, element } from "../dom.js";

const list = byId("messages", HTMLUListElement);

export function showMessages(all: Message[], file: string, goTo: (to: Message) => void): void {
  const errorsFirst = all.toSorted((a, b) => a.severity.localeCompare(b.severity));
  const items = errorsFirst.map((diagnostic) => {
    const { severity, message, line, column } = diagnostic;
    const elsewhere = diagnostic.file === file ? "" : `${diagnostic.file ?? ""}:`;
    const parts = [
      element("b", { className: severity }, severity),
      element(
        "span",
        { className: "muted" },
        line === null ? "" : `${elsewhere}${line}:${column ?? 1}`,
      ),
      element("span", {}, message),
    ];
    const row = diagnostic.place
      ? element("button", { onclick: () => goTo(diagnostic) }, ...parts)
      : element("div", {}, ...parts);
    return element("li", {}, row);
  });
  list.replaceChildren(...items);
  list.hidden = items.length === 0;
}
