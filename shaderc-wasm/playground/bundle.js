// Writes the page into site/. With `--serve PORT` it then serves it, bundled again at each reload.

import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { context } from "esbuild";

const { serve } = parseArgs({ options: { serve: { type: "string" } } }).values;
const bundler = await context({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: [
    "playground/index.html",
    "playground/styles/page.css",
    "playground/main.ts",
    "playground/compiler/worker.ts",
    "dist/core/core_bg.wasm",
  ],
  entryNames: "[name]",
  loader: { ".html": "copy", ".wasm": "copy", ".hlsl": "text", ".fx": "text" },
  outdir: "site",
  format: "esm",
  bundle: true,
  minify: true,
});

await bundler.rebuild();
if (serve === undefined) {
  await bundler.dispose();
} else {
  const { port } = await bundler.serve({
    host: "127.0.0.1",
    port: Number(serve),
    servedir: "site",
  });
  console.log(`The playground is at http://127.0.0.1:${String(port)}/`);
}
