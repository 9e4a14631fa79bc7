// The playground as its tests drive it. Each of them also fails on an error in the console, and on a
// request for anything but the page's own files.

import { join } from "node:path";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { PACKAGE } from "./command.js";
import { serving } from "./server.js";

const OWN_FILES = ["/", "/page.css", "/main.js", "/worker.js", "/core_bg.wasm"];

export class Playground {
  readonly source: Locator;
  readonly output: Locator;
  readonly messages: Locator;

  constructor(readonly page: Page) {
    this.source = page.getByRole("textbox", { name: "Source" });
    this.output = page.getByRole("textbox", { name: "Output" });
    this.messages = page.getByRole("list", { name: "Messages" }).getByRole("listitem");
  }

  async settled(): Promise<void> {
    await expect(this.page.locator("main")).toHaveAttribute("aria-busy", "false");
  }

  /** Puts text in the place of the source, as pasting does. */
  async write(text: string): Promise<void> {
    await this.source.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
    await this.settled();
  }

  async example(name: string, file: string): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
    await this.#opened(file);
  }

  async open(
    files: Record<string, Buffer | string>,
    shader = Object.keys(files)[0],
  ): Promise<void> {
    const chooser = this.page.waitForEvent("filechooser");
    await this.page.getByRole("button", { name: "Open a file" }).click();
    await (await chooser).setFiles(Object.entries(files).map(toPayload));
    await this.#opened(shader ?? "");
  }

  async drop(name: string, contents: Buffer | string): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      ({ name, bytes }) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
      },
      { name, bytes: [...Buffer.from(contents)] },
    );
    await this.source.dispatchEvent("drop", { dataTransfer });
  }

  /** The whole output, of which the editor draws only a part. */
  async copied(button = "Copy"): Promise<string> {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.page.getByRole("button", { name: button, exact: true }).click();
    const clipboard = () => this.page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(clipboard).not.toBe("");
    return clipboard();
  }

  /** Red, green and blue in the preview, at fractions of its size from the top left. */
  async colourAt(x = 0.5, y = 0.5): Promise<number[]> {
    return this.page.locator("canvas").evaluate(
      (canvas: HTMLCanvasElement, at) => {
        const copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy?.drawImage(
          canvas,
          -Math.floor(at.x * canvas.width),
          -Math.floor(at.y * canvas.height),
        );
        return [...(copy?.getImageData(0, 0, 1, 1).data.slice(0, 3) ?? [])];
      },
      { x, y },
    );
  }

  async #opened(file: string): Promise<void> {
    await expect(this.page.locator("#source-name")).toContainText(file);
    await this.settled();
  }
}

function toPayload([name, contents]: [string, Buffer | string]) {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) };
}

export const test = base.extend<{ playground: Playground }>({
  playground: ({ page, context }, use) =>
    serving(join(PACKAGE, "site"), async (origin) => {
      const faults: string[] = [];
      context.on("weberror", (error) => faults.push(error.error().message));
      context.on("console", (message) => {
        const isFault = message.type() === "error" || message.text().includes("INVALID_");
        if (isFault) faults.push(message.text());
      });
      context.on("request", (request) => {
        const address = request.url().replace(/#.*/, "");
        if (!OWN_FILES.some((file) => address === origin + file)) faults.push(address);
      });
      await page.goto(origin);
      const playground = new Playground(page);
      await playground.settled();
      await use(playground);
      expect(faults).toEqual([]);
    }),
});
