// A short message at the foot of the page.

import { byId } from "../dom.js";

const notice = byId("notice", HTMLElement);
let timer: number | undefined;

export function tell(text: string, kind: "news" | "trouble" = "news"): void {
  notice.textContent = text;
  notice.className = kind;
  clearTimeout(timer);
  timer = window.setTimeout(() => notice.replaceChildren(), kind === "news" ? 2500 : 10_000);
}

export async function copy(text: string, what: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    tell(`Copied the ${what}.`);
  } catch {
    tell(`The browser did not let the page copy the ${what}.`, "trouble");
  }
}
